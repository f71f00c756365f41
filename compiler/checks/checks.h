// The rules that look at one service, a file for each topic. None of them changes the output.
#pragma once

#include "compiler/plan/task.h"
#include "compiler/targets/target.h"
#include "compiler/workspace/discovery.h"

namespace tronc {

// tron_load.cc: what Tron checks when it loads a job, or launches an action.
void CheckJobLoads(const Service& service, const Job& job, Findings& findings);
void CheckActionLaunches(const Task& task, Findings& findings);

// For a run whose last success nobody has given.
void ReportUnknownLastSuccess(const Task& task, bool may_be_given, Findings& findings);

// ignored_keys.cc: keys that are accepted and have no effect.
void CheckIgnoredKeys(const Job& job, const Profile& profile, Findings& findings);
// plain_keys.cc: the keys of the `kubernetes` profile that cannot stand together.
void CheckPlainKeys(const Task& task, Findings& findings);
void CheckIgnoredKeys(const Action& action, const Profile& profile, Findings& findings);

// shared_actions.cc
void CheckSharedActions(const Service& service, Findings& findings);

// expansion.cc: `$$` and `$(NAME)`, which Kubernetes rewrites.
void CheckExpansion(const Task& task, const Node& pod, Findings& findings);

// gpu_use.cc: a pod that may see GPUs that it did not ask for.
void CheckGpuUse(const Task& task, const Node& pod, Findings& findings);

// image.cc: whether the action has an image.
enum class ImageNeed : uint8_t {
  kNone,         // Its lack is a skipped check.
  kIfAnyImages,  // Its lack is a fault, unless the service has no deployments.json.
  kAlways,
};
void CheckImage(const Task& task, ImageNeed need, Findings& findings);
// Its image is from deployments.json, and nothing says which registry has it.
bool LacksRegistry(const Task& task);

// object_size.cc: whether a cluster can take an object. With `applied`, kubectl may send it.
void CheckObjectSize(const Node& object, const Subject& subject, bool applied, Findings& findings);

// service_policy.cc and action_policy.cc: what `paasta validate` asks beyond a working pod.
struct PolicyContext {
  ServiceFiles& files;
  const SystemConfig& system;
  Findings& findings;
};
// PaaSTA looks at secrets, limits and other workloads only in the clusters that it knows.
inline bool IsListedCluster(const Service& service, const SystemConfig& system) {
  return system.clusters.Contains(service.cluster);
}
void CheckServicePolicy(const Service& service, const TronFile& file, const PolicyContext& context);
void CheckActionPolicy(const Task& task, const PolicyContext& context);

// other_clusters.cc: jobs whose objects would replace those of another cluster that runs in the
// same one. With `own_namespace`, the two may be kept apart.
void CheckOtherClusters(const Service& service, const TronFile& file, bool own_namespace,
                        const PolicyContext& context);

}  // namespace tronc
