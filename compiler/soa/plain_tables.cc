// The keys of the `kubernetes` profile, as changes to PaaSTA's.
#include <algorithm>
#include <array>

#include "compiler/soa/config.h"
#include "schema/kube/names.h"
#include "schema/kube/pod_patch.h"

namespace tronc {
namespace {

using ActionKeys = Table<ActionConfig, KeyTraits>;
using JobKeys = Table<JobConfig, KeyTraits>;

// They still work, for a tree that came from PaaSTA.
constexpr auto kPaastaKeys = std::to_array<string_view>(
    {"node", "all_nodes", "service", "deploy_group", "docker_url", "ssm_secrets", "uses_bulkdata",
     "secret_volumes", "iam_role_provider", "on_upstream_rerun", "force_spark_resource_configs"});

// Kubernetes adds 11 characters to name each Job.
constexpr Pattern kScheduleName{
    R"(^[a-z0-9]([-a-z0-9.]{0,50}[a-z0-9])?$)",
    [](string_view text) {
      const auto is_inner = [](char c) { return c == '-' || c == '.'; };
      const auto is_allowed = [&](char c) {
        return is_inner(c) || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
      };
      return !text.empty() && text.size() <= 52 && !is_inner(text.front()) &&
             !is_inner(text.back()) && std::ranges::all_of(text, is_allowed);
    },
    "at most 52 lower-case letters, digits, and inner hyphens and dots"};

// Adds the row, or puts it in place of the one of its key.
template <typename Row>
void SetRow(std::vector<Row>& rows, Row row) {
  const auto found = std::ranges::find(rows, row.key, &Row::key);
  (found != rows.end() ? *found : rows.emplace_back()) = std::move(row);
}

template <typename Row>
void Reword(std::vector<Row>& rows, string_view key, string_view description) {
  std::ranges::find(rows, key, &Row::key)->description = description;
}

ActionKeys MakeActionTable() {
  using namespace shapes;
  using A = ActionConfig;
  std::vector<ActionKeys::Row> rows(ActionTable().rows().begin(), ActionTable().rows().end());
  const auto for_pods = [](Feature feature) {
    return KeyTraits{.executors = {Executor::kKubernetes, Executor::kSpark},
                     .feature = feature,
                     .shown = Shown::kInPod};
  };
  const auto amounts = [] { return MapOf(String() | Number()); };
  SetRow(rows, {&A::command, "command", String() | Strings(),
                "A string is run by `/bin/sh -c`, and in it `{{` is a brace. A list gets no shell. "
                "Variables such as `{shortdate-1}` are filled in.",
                "the image's entry point"});
  SetRow(rows, {&A::args, "args", Strings(),
                "Arguments for a `command` that is a list, or for the entry point.", kNoDefault,
                for_pods(Feature::kPodPatch)});
  SetRow(
      rows,
      {&A::resources, "resources",
       Object({{"requests", amounts()}, {"limits", amounts()}, {"claims", ListOf(MapOf(Any()))}}),
       "As in a container. It replaces `cpus`, `mem` and `disk`.", kNoDefault,
       for_pods(Feature::kPodPatch).Placing()});
  SetRow(rows, {&A::env_from, "env_from",
                ListOf(Object({{"secret", String()},
                               {"config_map", String()},
                               {"prefix", String()},
                               {"optional", Bool()}})),
                "Secrets and ConfigMaps whose keys all become variables.", kNoDefault,
                for_pods(Feature::kPodPatch)});
  SetRow(rows, {&A::container_name, "container_name", String().Matching(kDnsLabel),
                "The name of the action's container. A patch may use this or `main`.", "`main`",
                for_pods(Feature::kContainerName).In(Shown::kAsItIs)});
  SetRow(rows, {&A::job_patch, "job", ObjectPatchShape(),
                "Merged into the Job, or a CronJob's `jobTemplate`.", kNoDefault,
                for_pods(Feature::kJobPatch).In(Shown::kAsItIs)});
  SetRow(rows, {&A::queue, "queue", String().Matching(kDnsSubdomain),
                "The LocalQueue of Kueue in which it waits.", "its pool's",
                for_pods(Feature::kPodPatch)});
  Reword(rows, "cpus", "CPU cores, or an amount such as `500m`, as request and limit.");
  Reword(rows, "mem", "Memory in MiB, or an amount such as `128Gi`, as request and limit.");
  Reword(rows, "max_runtime", "The action is stopped after this long.");
  Reword(rows, "executor", "`spark` runs a Spark driver's pod.");
  Reword(rows, "image", "The container image, in full.");
  Reword(rows, "env",
         "Environment variables. Dates are filled in, and a mapping names a key of a Secret or "
         "ConfigMap.");
  ActionKeys::Row& disk = *std::ranges::find(rows, "disk", &ActionKeys::Row::key);
  // Kubernetes sets no such limit, and one evicts a pod that writes more.
  disk.otherwise = kNoDefault;
  disk.description = "Ephemeral storage in MiB, or an amount such as `20Gi`.";
  return ActionKeys(std::move(rows));
}

JobKeys MakeJobTable() {
  using namespace shapes;
  using J = JobConfig;
  std::vector<JobKeys::Row> rows(JobTable().rows().begin(), JobTable().rows().end());
  constexpr KeyTraits kInActions{.shown = Shown::kInActions};
  const auto action = [] { return Shape(ActionTable(kKubernetesProfile).shape()).Deferred(); };
  SetRow(rows, {&J::schedule, "schedule", String() | MapOf(Any()),
                "As in a CronJob, such as `0 4 * * *` or `@daily`. Or `daily 04:00 MWF`, `every "
                "monday at 04:00`, "
                "or `cron` and five fields.",
                "only by hand"});
  SetRow(rows, {&J::written_actions, "actions", MapOf(action()), "The job's actions, by name.",
                "one, named `run`", kInActions});
  SetRow(rows, {&J::cleanup_action, "cleanup_action", action(), "Runs last, whatever the outcome.",
                kNoDefault, kInActions});
  SetRow(rows, {&J::object_name, "name", String().Matching(kScheduleName),
                "The name of the CronJob or CronWorkflow.", "the job's id, with a hash"});
  SetRow(rows, {&J::kube_namespace, "namespace", String().Matching(kDnsLabel),
                "Where the job runs.", "the tree's"});
  SetRow(rows, {&J::cronjob_patch, "cronjob", ObjectPatchShape(), "Merged into the CronJob.",
                kNoDefault, Needs(Feature::kCronJobPatch)});
  Reword(rows, "queueing",
         "If the previous run is still going, `true` queues the new run and `false` drops it. "
         "Unless it is set, only the last run that waited starts.");
  Reword(rows, "monitoring", "Its `team` and `runbook` go on the job's objects.");
  std::ranges::find(rows, "cost_owner", &JobKeys::Row::key)->otherwise = kNoDefault;
  std::ranges::find(rows, "time_zone", &JobKeys::Row::key)->otherwise = "UTC";
  // Each action checks these, once it has them.
  for (const ActionKeys::Row& row : ActionTable(kKubernetesProfile).rows()) {
    if (std::ranges::count(rows, row.key, &JobKeys::Row::key) == 0)
      rows.push_back({nullptr, row.key, Any(), row.description, kNoDefault, kInActions});
  }
  return JobKeys(std::move(rows));
}

void DropPaastaKeys(Shape& shape) {
  std::erase_if(shape.fields, [](const Field& field) {
    return field.ignored || std::ranges::count(kPaastaKeys, field.key) > 0;
  });
}

}  // namespace

const ActionKeys& ActionTable(const Profile& profile) {
  if (profile.paasta) return ActionTable();
  static const ActionKeys kTable = MakeActionTable();
  return kTable;
}

const JobKeys& JobTable(const Profile& profile) {
  if (profile.paasta) return JobTable();
  static const JobKeys kTable = MakeJobTable();
  return kTable;
}

bool IsActionDefault(string_view key) {
  const JobKeys::Row* row = JobTable(kKubernetesProfile).FindRow(key);
  return row != nullptr && row->member == nullptr && !row->ignored;
}

Shape OfferedActionShape(const Profile& profile) {
  Shape shape = ActionTable(profile).shape();
  if (profile.paasta) return shape;
  DropPaastaKeys(shape);
  std::erase_if(shape.fields, [](const Field& field) { return field.key == "namespace"; });
  for (Field& field : shape.fields) {
    // An amount with a unit has become a number by the time that the table sees it.
    if (field.key == "cpus" || field.key == "mem" || field.key == "disk")
      field.shape.kinds |= Shape::kString;
    if (field.key == "executor") field = {field.key, shapes::OneOf({"spark"}), field.description};
  }
  return shape;
}

Shape OfferedJobShape(const Profile& profile) {
  Shape shape = JobTable(profile).shape();
  if (profile.paasta) return shape;
  const Shape action = OfferedActionShape(profile);
  DropPaastaKeys(shape);
  std::erase_if(shape.fields, [&](const Field& field) {
    return IsActionDefault(field.key) && action.FindField(field.key) == nullptr;
  });
  for (Field& field : shape.fields) {
    if (IsActionDefault(field.key)) field = *action.FindField(field.key);
    if (field.key == "actions") field.shape = shapes::MapOf(Shape(action).Deferred());
    if (field.key == "cleanup_action") field.shape = Shape(action).Deferred();
    // In an overlay, null removes a key.
    field.shape.kinds |= Shape::kNull;
  }
  return shape;
}

}  // namespace tronc
