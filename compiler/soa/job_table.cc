#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/soa/config.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "schema/kube/pod_patch.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// Python's \w takes letters of any script. Here any character outside ASCII passes for one.
bool IsIdentifier(string_view text) {
  const auto inner = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c >= 0x80;
  };
  return !text.empty() && (absl::ascii_isalpha(text[0]) || text[0] == '_') &&
         std::ranges::all_of(text, inner) && (text.size() <= 255 || CountCharacters(text) <= 255);
}

// Python's $ lets a folded scalar's final line break pass.
bool IsAlertDelay(string_view text) {
  absl::ConsumeSuffix(&text, "\n");
  return text.size() > 1 && text[0] != '0' && ParseDigits(text.substr(0, text.size() - 1)) &&
         absl::StrContains("YMWDhms", text.back());
}

constexpr Pattern kAlertDelay{R"(^[1-9][0-9]*[YMWDhms]\n?$)", IsAlertDelay, "a delay such as 10m"};

}  // namespace

const Pattern kIdentifier{R"(^[A-Za-z_]([\w\-]|[^\x00-\x7F]){0,254}$)", IsIdentifier,
                          "at most 255 letters, digits, _ and -, starting with a letter or _"};
const Pattern kCostOwner = {"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$",
                            [](string_view text) { return kDnsLabel.matches(text); },
                            "at most 63 lower-case letters, digits and inner hyphens"};

const Shape& MonitoringShape() {
  using namespace shapes;
  static const Shape kShape = Object({
      {"team", String(), "The team to alert."},
      {"runbook", String()},
      {"tip", String()},
      {"project", String()},
      {"description", String()},
      {"priority", String()},
      {"issuetype", String()},
      {"page", Bool()},
      {"ticket", Bool()},
      {"check_that_every_day_has_a_successful_run", Bool()},
      {"page_for_expected_runtime", Bool()},
      {"check_oom_events", Bool()},
      {"dependencies", Strings()},
      {"irc_channels", Strings()},
      {"slack_channels", Strings()},
      {"tags", Strings()},
      {"notification_email", (String() | Bool()).OrNull()},
      {"component", String() | ListOf(Any())},
      {"realert_every", Int().AtLeast(-1)},
      {"alert_after", Int().AtLeast(0) | String().Matching(kAlertDelay)},
  });
  return kShape;
}

const Table<JobConfig, KeyTraits>& JobTable() {
  using namespace shapes;
  using J = JobConfig;
  using Keys = Table<J, KeyTraits>;
  const auto action = [] { return Shape(ActionTable().shape()).Deferred(); };
  const auto duration = [] { return String().Matching(kDuration).RefusedByTron(); };
  constexpr KeyTraits kInActions{.shown = Shown::kInActions};
  static const Keys kTable = {
      {&J::schedule, "schedule", String() | MapOf(Any()),
       "`cron 0 4 * * *`, `daily 04:00 MWF`, `every monday at 04:00`, or a mapping of `type`, "
       "`value` and `jitter`.",
       kRequired},
      {&J::written_actions, "actions", MapOf(action()), "The job's actions, by name.", kRequired,
       kInActions},
      {&J::cleanup_action, "cleanup_action", action(), "Runs last, whatever the outcome.",
       kNoDefault, kInActions},
      {&J::node, "node", String().Matching(kIdentifier), "A node or node pool of `MASTER.yaml`.",
       DefaultTo("paasta"), kInActions},
      {&J::image, "image", String().Matching(kImageReference), "The default for the job's actions.",
       kNoDefault, Needs(Feature::kImage).In(Shown::kInActions)},
      {&J::deploy_group, "deploy_group", String(), "The default for the job's actions.", kNoDefault,
       kInActions},
      {&J::cost_owner, "cost_owner", String().Matching(kCostOwner),
       "The default for the job's actions.", "from `service.yaml`", kInActions},
      {&J::monitoring, "monitoring", MonitoringShape(), "Replaces keys of `monitoring.yaml`."},
      {&J::time_zone, "time_zone", String(), "The zone of the schedule and of date variables.",
       "from `MASTER.yaml`, else UTC"},
      {&J::enabled, "enabled", Bool(), "Whether it runs on its schedule.", DefaultTo(true)},
      {&J::queueing, "queueing", Bool(),
       "If the previous run is still going, `true` queues the new run and `false` drops it.",
       DefaultTo(true), Needs(Feature::kQueueing, Feature::kNoQueueing)},
      {&J::allow_overlap, "allow_overlap", Bool(), "Whether runs may overlap.", DefaultTo(false)},
      {&J::all_nodes, "all_nodes", Bool(), "Runs once on each node of a Tron node pool.",
       DefaultTo(false), Needs(Feature::kAllNodes)},
      {&J::run_limit, "run_limit", Int().Above(0), "How many finished runs are kept.", kNoDefault,
       Needs(Feature::kRunLimit)},
      {&J::max_runtime, "max_runtime", duration(), "A run is stopped after this long."},
      {&J::expected_runtime, "expected_runtime", duration(), "A longer run raises an alert.",
       kNoDefault, Needs(Feature::kAlerts)},
      {&J::pod, "pod", PodPatchShape(), kPodPatchDescription, kNoDefault,
       Needs(Feature::kPodPatch).In(Shown::kInActions)},
      Keys::Ignored("service", String(), "set it on each action"),
      Keys::Ignored("name", String().Matching(kIdentifier)),
      Keys::Ignored("cluster", String()),
  };
  return kTable;
}

}  // namespace tronc
