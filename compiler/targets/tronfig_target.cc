// `--emit tronfig`: what PaaSTA hands to Tron for one service.
#include <array>

#include "compiler/targets/target.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr string_view kLeaveTron = "Tron has no field for it; use --emit job, cronjob or argo";
constexpr string_view kNotInPaasta = "PaaSTA has no such key; use --emit job, cronjob or argo";
constexpr auto kTronfigLimits = std::to_array<Limit>({
    {Feature::kDevices, Rule::kLostSetting, kLeaveTron},
    {Feature::kTolerations, Rule::kLostSetting, kLeaveTron},
    {Feature::kPreferences, Rule::kLostSetting, kLeaveTron},
    {Feature::kRuntimeClass, Rule::kLostSetting, kLeaveTron},
    {Feature::kSharedMemory, Rule::kLostSetting, kLeaveTron},
    {Feature::kPodPatch, Rule::kLostSetting, kLeaveTron},
    {Feature::kImage, Rule::kLostSetting, kNotInPaasta},
    {Feature::kEnvReference, Rule::kLostSetting, kNotInPaasta},
});

constexpr string_view kSetEmit =
    "k8s_options in MASTER.yaml says that Tron launches these jobs; if tronc does, set `emit = "
    "pod` "
    "under [defaults] in .tronc.ini";
// The pod is judged without its tolerations, so their loss is reported where it matters.
constexpr auto kTronByDefaultLimits = std::to_array<Limit>({
    {Feature::kDevices, Rule::kLostSetting, kSetEmit},
    {Feature::kPreferences, Rule::kTronCannotRun, kSetEmit},
    {Feature::kSharedMemory, Rule::kTronCannotRun, kSetEmit},
    {Feature::kPodPatch, Rule::kTronCannotRun, kSetEmit},
    {Feature::kImage, Rule::kTronCannotRun, kSetEmit},
    {Feature::kEnvReference, Rule::kTronCannotRun, kSetEmit},
});

// PaaSTA leaves these defaults to Tron. A default is the only value that has no origin.
Node IfWritten(const Node& value) { return value.origin() ? value : Node(); }

Node TronfigSecretVolumes(const Task& task, Arena& arena) {
  return arena.ListOf(task.secret_volumes, [&](const SecretVolume& volume) {
    return arena.Map({{"secret_name", volume.written["secret_name"]},
                      {"secret_volume_name", volume.secret},
                      {"container_path", volume.written["container_path"]},
                      {"default_mode", volume.written["default_mode"]},
                      {"items", volume.written["items"].Or(Node::List({}))}});
  });
}

Node TronfigSecretEnv(const Task& task, Arena& arena) {
  std::vector<Entry> variables;
  variables.reserve(task.secret_env.size());
  for (const SecretVariable& variable : task.secret_env) {
    if (variable.source == SecretVariable::Source::kConfigMap) continue;
    variables.push_back(
        {variable.name, arena.Map({{"secret_name", variable.secret}, {"key", variable.key}})});
  }
  return arena.Map(variables);
}

Node TronfigSpread(const Task& task, Arena& arena) {
  if (!task.placement.spread.is_true()) return {};
  const Node constraint = arena.Map({{"max_skew", 1},
                                     {"topology_key", kZoneLabel},
                                     {"when_unsatisfiable", "ScheduleAnyway"},
                                     {"label_selector", SpreadLabels(task, arena)}});
  return arena.List({constraint.At(task.placement.spread.origin())});
}

void AddKubernetesKeys(const Task& task, Arena& arena, std::vector<Entry>& entries) {
  const Node affinities = arena.ListOf(task.placement.affinities, [&](const Requirement& one) {
    return arena.Map({{"key", one.key}, {"operator", OperatorName(one.op)}, {"value", one.values}})
        .At(one.origin);
  });
  const Node volumes = arena.ListOf(task.host_volumes, [&](const HostVolume& volume) {
    return arena.Map({{"container_path", volume.container_path},
                      {"host_path", volume.host_path},
                      {"mode", volume.mode}});
  });
  std::vector<Entry> fields;
  fields.reserve(task.field_env.size());
  for (const auto& [name, path] : task.field_env)
    fields.push_back({name, arena.Map({{"field_path", path}})});
  entries.insert(entries.end(),
                 {
                     {"docker_image", task.image},
                     {"cpus", task.cpus},
                     {"mem", task.mem},
                     {"disk", task.disk.Or(ActionTable().FindRow("disk")->otherwise.value)},
                     {"node_selectors", BuildNodeSelector(task.placement, arena)},
                     {"node_affinities", affinities.UnlessEmpty()},
                     {"topology_spread_constraints", TronfigSpread(task, arena)},
                     {"env", Node::Map(task.env)},
                     {"secret_env", TronfigSecretEnv(task, arena)},
                     {"field_selector_env", arena.Map(fields)},
                     {"ports", task.ports},
                     {"extra_volumes", volumes},
                     {"projected_sa_volumes", task.token_volumes.UnlessEmpty()},
                     {"cap_add", task.cap_add.Or(Node::List({}))},
                     {"cap_drop", Node::List(DroppedCapabilities())},
                     {"labels", task.labels},
                     {"annotations", task.annotations},
                 });
}

Node TronfigAction(const Task& task, Arena& arena) {
  constexpr size_t kMostKeys = 32;
  std::vector<Entry> entries;
  entries.reserve(kMostKeys);
  entries = {
      {"command", task.command},
      {"executor", task.executor.text() == "paasta" ? "kubernetes" : task.executor},
      {"node", task.node},
      {"requires", task.prerequisites},
      {"retries", IfWritten(task.retries)},
      {"retries_delay", task.retries_delay},
      {"expected_runtime", task.expected_runtime},
      {"triggered_by", task.triggered_by},
      {"trigger_downstreams", task.trigger_downstreams},
      {"trigger_timeout", task.trigger_timeout},
      {"on_upstream_rerun", task.on_upstream_rerun},
      {"idempotent", task.idempotent},
      {"service_account_name", task.service_account},
      {"secret_volumes", TronfigSecretVolumes(task, arena)},
  };
  if (task.on_kubernetes) AddKubernetesKeys(task, arena, entries);
  return arena.Map(entries);
}

Node TronfigJob(const CompiledJob& compiled, Arena& arena) {
  const Job& job = *compiled.job;
  std::vector<Entry> actions;
  Node cleanup;
  for (const auto& [task, pod, pods] : compiled.actions) {
    const Node action = TronfigAction(task, arena);
    if (task.cleanup) {
      cleanup = action;
    } else {
      actions.push_back({task.name, action});
    }
  }
  return arena.Map({
      {"node", job.node},
      {"schedule", job.schedule},
      {"time_zone", job.time_zone},
      {"enabled", IfWritten(job.enabled)},
      {"queueing", IfWritten(job.queueing)},
      {"allow_overlap", IfWritten(job.allow_overlap)},
      {"all_nodes", IfWritten(job.all_nodes)},
      {"run_limit", job.run_limit},
      {"max_runtime", job.max_runtime},
      {"expected_runtime", job.expected_runtime},
      {"monitoring", job.monitoring},
      {"actions", arena.Map(actions)},
      {"cleanup_action", cleanup},
  });
}

void EmitTronfig(const Emission& emission) {
  std::vector<Entry> jobs;
  bool any_action = false;
  for (const CompiledJob& job : emission.jobs) {
    jobs.push_back({job.job->name, TronfigJob(job, emission.arena)});
    any_action = any_action || !job.actions.empty();
  }
  if (!any_action) return;
  emission.objects.push_back(
      {emission.arena.Map({{"jobs", emission.arena.Map(jobs)}}), &emission.service.subject});
}

}  // namespace

std::optional<Task> AsTronLaunches(const Task& task) {
  if (task.devices.empty() && task.placement.tolerations.empty() &&
      task.placement.preferences.empty() && task.patches.empty() && task.shm_size.absent() &&
      task.runtime_class.absent() && task.scheduler_name.absent() && !task.restricted)
    return std::nullopt;
  Task bare = task;
  bare.devices.clear();
  bare.placement.tolerations.clear();
  bare.placement.preferences.clear();
  bare.patches.clear();
  bare.shm_size = bare.runtime_class = bare.scheduler_name = {};
  bare.restricted = false;
  return bare;
}

const Target kTronByDefault{.for_tron = true,
                            .limits = kTronByDefaultLimits,
                            .emit = [](const Emission& emission) { kPodTarget.emit(emission); }};

const Target kTronfigTarget{.name = "tronfig",
                            .for_tron = true,
                            .whole_jobs = true,
                            .limits = kTronfigLimits,
                            .emit = EmitTronfig};

}  // namespace tronc
