#include "compiler/targets/argo_step.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "compiler/kube/process_rules.h"
#include "compiler/pod/patches.h"
#include "compiler/pod/restricted.h"
#include "compiler/targets/scheduled_pod.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// busybox's `date` cannot read an offset, so the shell applies it.
constexpr string_view kArgoClock = R"sh(tronc_at=
case $TRONC_SCHEDULED_TIME in ????-??-??T??:??:??*)
  tronc_offset=${TRONC_SCHEDULED_TIME#???????????????????}
  tronc_at=${TRONC_SCHEDULED_TIME%"$tronc_offset"}
  tronc_at=$(date -u -d "${tronc_at%T*} ${tronc_at#*T}" +%s)
  case $tronc_offset in [+-]??:??)
    tronc_hours=${tronc_offset%:*}
    tronc_at=$((tronc_at - ${tronc_offset%?????}60 * ((1${tronc_hours#?} - 100) * 60 + 1${tronc_offset#*:} - 100))) ;;
  esac ;;
esac
)sh";

// `argo submit --from` sets a scheduled time too. Only the controller puts it in the workflow's
// name (getChildWorkflowName).
constexpr string_view kArgoManual =
    R"sh([ "${TRONC_WORKFLOW##*-}" = "$tronc_at" ] || tronc_manual=true
)sh";

constexpr string_view kArgoStatus =
    "if [ \"$TRONC_STATUS\" = Succeeded ]; then tronc_status=SUCCESS; else tronc_status=FAILURE; "
    "fi\n";

// The fields of a pod that a template has under the same name.
constexpr std::array<string_view, 8> kTemplateFields = {
    "serviceAccountName", "schedulerName",  "nodeSelector", "affinity",
    "tolerations",        "initContainers", "volumes",      "securityContext"};

// Argo makes the first two itself. With the third, PID 1 would be the pause container, and
// `argo stop`, which signals PID 1, would never reach the job.
constexpr std::array<string_view, 3> kNeverPatched = {"containers", "restartPolicy",
                                                      "shareProcessNamespace"};

Node Variable(const char* name, const char* value, Arena& arena) {
  return arena.Map({{"name", name}, {"value", value}});
}

Node WithVariablesFirst(const Node& container, std::vector<Node> env, Arena& arena) {
  env.insert(env.end(), container["env"].items().begin(), container["env"].items().end());
  return arena.With(container, {{"env", arena.List(env)}});
}

// Kubernetes copies an unknown $(...) unread, up to the first ). One that would swallow a hidden
// brace is written so that it comes out the same without being a reference.
std::string WithoutOpenReferences(string_view text) {
  std::string plain;
  for (size_t at = text.find('$'); at < text.size() - 1 && !text.empty(); at = text.find('$')) {
    const size_t close = text[at + 1] == '(' ? text.find(')', at) : at + 1;
    const bool unclosed = close == string_view::npos;
    const string_view reference = text.substr(at, unclosed ? 2 : close + 1 - at);
    const bool swallows = unclosed || absl::StrContains(reference, "{{");
    absl::StrAppend(&plain, text.substr(0, at),
                    swallows ? absl::StrReplaceAll(reference, {{"$", "$$"}}) : reference);
    text.remove_prefix(at + reference.size());
  }
  return absl::StrCat(plain, text);
}

// Argo would take `{{` for a tag. Kubernetes puts the second brace back, once Argo has had its
// turn.
Node HideBraces(const Node& value, bool& hidden, Arena& arena) {
  if (!absl::StrContains(value.text(), "{{")) return value;
  hidden = true;
  std::string text;
  char previous = 0;
  for (const char c : WithoutOpenReferences(value.text())) {
    text += std::exchange(previous, c) == '{' && c == '{' ? "$(TRONC_BRACE)" : std::string(1, c);
  }
  return arena.Text(text).At(value.origin());
}

// Kubernetes expands variables nowhere else.
void ReportBraces(const Node& value, Findings& findings) {
  for (const Node& item : value.items()) ReportBraces(item, findings);
  for (const Entry& entry : value.entries()) ReportBraces(entry.value, findings);
  if (!absl::StrContains(value.text(), "{{")) return;
  findings
      .Report(Rule::kCannotEmit, value.origin(), "Argo would read this {{ as the start of a tag")
      .Help("remove it: tronc can escape {{ only in a command or in a variable's value");
}

Node WithoutBraces(const Node& container, Arena& arena) {
  bool hidden = false;
  const auto hide = [&](const Node& value) { return HideBraces(value, hidden, arena); };
  const auto hide_value = [&](const Node& variable) {
    return arena.With(variable, {{"value", hide(variable["value"])}});
  };
  const Node changed = arena.With(
      container, {{"command", arena.ListOf(container["command"].items(), hide).UnlessEmpty()},
                  {"args", arena.ListOf(container["args"].items(), hide).UnlessEmpty()},
                  {"env", arena.ListOf(container["env"].items(), hide_value).UnlessEmpty()}});
  return hidden ? WithVariablesFirst(changed, {Variable("TRONC_BRACE", "{", arena)}, arena)
                : container;
}

// Argo moves arguments that are this long to a file, where Kubernetes does not expand them.
void ReportOffloadedBraces(const Node& args, Findings& findings) {
  if (args.empty()) return;
  const Node& command = args.items().front();
  if (!absl::StrContains(command.text(), "$(TRONC_BRACE)") ||
      CompactJson(args).size() <= kArgumentLimit)
    return;
  findings
      .Report(Rule::kCannotEmit, command.origin(), "Argo cannot pass on {{ in a command this long")
      .Help("put the text in a file, in the image or on a volume");
}

// The pod's spec, with nothing in it that Argo would take for a tag.
Node UntaggedSpec(const Node& pod, const Emission& emission) {
  Arena& arena = emission.arena;
  Node spec = pod["spec"];
  for (const string_view key : {"initContainers", "containers"}) {
    const Node containers =
        arena.ListOf(spec[key].items(), [&](const Node& one) { return WithoutBraces(one, arena); });
    spec = arena.With(spec, {{key, containers.UnlessEmpty()}});
  }
  ReportBraces(pod["metadata"], emission.findings);
  ReportBraces(spec, emission.findings);
  for (const Node& container : spec["containers"].items())
    ReportOffloadedBraces(container["args"], emission.findings);
  return spec;
}

void ReportLostPatches(const Node& pod, const Task& task, const Target& target,
                       Findings& findings) {
  const auto report = [&](const Node& owner, string_view key, string_view why) {
    if (!IsFromPatch(owner[key], task)) return;
    findings
        .Report(Rule::kLostSetting, owner.KeyOrigin(key), "--emit ", target.name,
                " cannot express ", key)
        .Help(why, "; remove it");
  };
  const Node& spec = pod["spec"];
  if (spec["restartPolicy"].text() != "Never")
    report(spec, "restartPolicy", "Argo retries a step by `retries`");
  if (spec["shareProcessNamespace"].is_true())
    report(spec, "shareProcessNamespace", "`argo stop` would never reach the job");
  for (const string_view key : {"finalizers", "ownerReferences"})
    report(pod["metadata"], key, "a step's metadata has only labels and annotations");
}

Node PodSpecPatch(const Node& spec, Arena& arena) {
  std::vector<Entry> patch(spec.entries().begin(), spec.entries().end());
  std::erase_if(patch, [](const Entry& field) {
    return std::ranges::count(kTemplateFields, field.key.text()) > 0 ||
           std::ranges::count(kNeverPatched, field.key.text()) > 0;
  });
  return arena.Map(patch).UnlessEmpty();
}

// Argo adds two containers to every pod, and only a patch reaches them.
Node WithRestrictedHelpers(const Node& patch, Arena& arena) {
  return arena.With(patch.Or(Node::Map({})),
                    {{"initContainers", RestrictedContainers("init", arena)},
                     {"containers", RestrictedContainers("wait", arena)}});
}

bool UsesManual(const Task& task) {
  return task.parsed_command != nullptr &&
         std::ranges::count(*task.parsed_command, CommandPart::Kind::kManual, &CommandPart::kind) >
             0;
}

// `Always` counts a lost node or an evicted pod as an attempt, as Tron does.
Node RetryStrategy(const Task& task, Arena& arena) {
  if (task.retries.integer() == 0) return {};
  const std::optional<int64_t> delay = ParseDuration(task.retries_delay.text());
  return arena.Map(
      {{"limit", arena.Text(task.retries.integer())},
       {"retryPolicy", "Always"},
       {"backoff",
        delay > 0 ? arena.Map({{"duration", arena.Text(delay.value_or(0), "s")}}) : Node()}});
}

}  // namespace

Node BuildArgoStep(const CompiledAction& action, const Node& name, const Target& target,
                   const Emission& emission) {
  Arena& arena = emission.arena;
  const Task& task = action.task;
  const Findings::Scope scope(emission.findings, *task.subject, task.name.origin());
  const bool manual = !target.one_run && UsesManual(task);
  const bool status = target.one_run ? UsesCleanupStatus(task) : task.cleanup;
  const std::string clock = absl::StrCat(kArgoClock, manual ? kArgoManual : "");
  const Node pod = target.one_run ? BuildPodOfRun(action, kArgoStatus, emission)
                                  : BuildScheduledPod(action, {{}, clock, kArgoStatus}, emission);
  const Node spec = UntaggedSpec(pod, emission);
  ReportLostPatches(pod, task, target, emission.findings);
  const Node sidecars = arena.ListOf(spec["containers"].items(), [](const Node& one) {
    return IsMainContainer(one) ? Node() : one;
  });
  const Node container = WithVariablesFirst(
      MainContainer(arena.Map({{"spec", spec}})),
      {target.one_run ? Node()
                      : Variable("TRONC_SCHEDULED_TIME", "{{workflow.scheduledTime}}", arena),
       manual ? Variable("TRONC_WORKFLOW", "{{workflow.name}}", arena) : Node(),
       status ? Variable("TRONC_STATUS", "{{workflow.status}}", arena) : Node()},
      arena);

  const Node deadline = Deadline({task.max_runtime});
  const Node patch = PodSpecPatch(spec, arena);
  std::vector<Entry> step = {
      {"name", name},
      {"metadata", arena.Map({{"labels", pod["metadata"]["labels"]},
                              {"annotations", pod["metadata"]["annotations"]}})},
      {"retryStrategy", RetryStrategy(task, arena)},
      {"activeDeadlineSeconds", deadline.absent() ? deadline : arena.Text(deadline.integer())},
      {"container", container},
      {"sidecars", sidecars.UnlessEmpty()},
      {"podSpecPatch", task.restricted ? WithRestrictedHelpers(patch, arena) : patch},
  };
  for (const string_view key : kTemplateFields) SetEntry(step, {key, spec[key]});
  return arena.Map(step);
}

}  // namespace tronc
