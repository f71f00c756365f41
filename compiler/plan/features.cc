#include "compiler/plan/features.h"

#include <algorithm>

#include "schema/tron/duration.h"

namespace tronc {
namespace {

std::optional<Feature> FeatureOf(const KeyTraits& traits, const Node& value) {
  if (value.is_false()) return traits.feature_if_false;
  const bool empty = (value.is_list() || value.is_map()) && value.empty();
  return value.has_value() && !empty ? traits.feature : std::nullopt;
}

// Whether the rest of the config leaves a key of this feature anything to do.
bool HasEffect(Feature feature, const Job& job) {
  return !job.allow_overlap.is_true() ||
         (feature != Feature::kQueueing && feature != Feature::kNoQueueing);
}

bool HasEffect(Feature feature, const Task& task) {
  switch (feature) {
    case Feature::kRetryDelay:
      return task.retries.integer() > 0;
    case Feature::kPreferences:
      return !task.placement.preferences.empty();
    case Feature::kTolerations:
    case Feature::kSharedMemory:
    case Feature::kImage:
    case Feature::kPodPatch:
      return task.has_pod;
    default:
      return true;
  }
}

template <typename Keys, typename Config, typename Owner>
std::vector<FeatureUse> UsesOfKeys(const Keys& table, const Config& config, const Owner& owner) {
  std::vector<FeatureUse> uses;
  for (const auto& row : table.rows()) {
    if (!row.traits.feature || config.written[row.key].absent()) continue;
    const std::optional<Feature> feature = FeatureOf(row.traits, config.*row.member);
    if (feature && HasEffect(*feature, owner))
      uses.push_back({*feature, config.written.KeyOrigin(row.key), row.key});
  }
  return uses;
}

}  // namespace

std::vector<FeatureUse> FindFeatureUses(const Service& service, const Job& job) {
  std::vector<FeatureUse> uses = UsesOfKeys(JobTable(*service.profile), job, job);
  // A job that has never been Tron's expects Kubernetes' own way.
  if (service.profile->paasta && job.written["queueing"].absent() && !job.allow_overlap.is_true())
    uses.push_back({Feature::kDefaultQueueing, {}, "queueing"});
  if (job.times && job.times->jitter_seconds > 0)
    uses.push_back({Feature::kJitter, job.schedule.KeyOrigin("jitter"), "jitter"});
  const auto is_lost = [](const Entry& key) { return key.key != "team" && key.key != "runbook"; };
  if (std::ranges::any_of(job.written["monitoring"].entries(), is_lost))
    uses.push_back({Feature::kAlerts, job.written.KeyOrigin("monitoring"), "monitoring"});
  return uses;
}

std::vector<FeatureUse> FindFeatureUses(const Task& task) {
  const Action& action = *task.action;
  std::vector<FeatureUse> uses = UsesOfKeys(ActionTable(*task.service->profile), action, task);
  if (task.has_pod && (action.command.is_list() || action.command.absent()))
    uses.push_back({Feature::kPodPatch, action.command.origin(), "a command without a shell"});
  for (const auto& [name, source] : action.env.entries()) {
    if (task.has_pod && source.is_map())
      uses.push_back(
          {Feature::kEnvReference, name.origin(), "a variable from a Secret or ConfigMap"});
  }
  for (const Entry& device : task.devices)
    uses.push_back({Feature::kDevices, device.key.origin(), device.key.text()});
  if (task.placement.tolerations.size() > action.tolerations.size())
    uses.push_back(
        {Feature::kTolerations, task.pool.origin(), "the tolerations for this pool's taints"});
  if (task.restricted)
    uses.push_back({Feature::kPodPatch, task.name.origin(), "pod_security: restricted"});
  if (task.runtime_class.has_value())
    uses.push_back({Feature::kRuntimeClass, task.pool.origin(), "this pool's runtime class"});
  for (const Node& patch : task.patches) {
    if (!patch.empty() && patch.origin() != action.pod.origin() &&
        patch.origin() != task.job->pod.origin())
      uses.push_back({Feature::kPodPatch, patch.origin(), "the system config's pod"});
  }
  if (action.runs_on == Executor::kSsh)
    uses.push_back({Feature::kSsh, task.executor.origin(), "an ssh action"});
  if (task.has_pod && task.max_runtime.is_string() && !ParseDuration(task.max_runtime.text()))
    uses.push_back({Feature::kOddDeadline, task.max_runtime.origin(), "this max_runtime"});
  if (task.has_pod && task.service->profile->paasta && action.runs_on != Executor::kSpark &&
      ParseDuration(task.max_runtime.text()) > 0)
    uses.push_back({Feature::kIgnoredDeadline, task.max_runtime.origin(), "max_runtime"});
  for (const CommandPart& part : VariablesOf(task)) {
    if (part.kind == CommandPart::Kind::kLastSuccess)
      uses.push_back({Feature::kLastSuccess, part.origin, part.text});
  }
  return uses;
}

}  // namespace tronc
