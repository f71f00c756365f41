// Finds the Pods, Jobs and CronJobs of a snapshot, by name or by owner.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/cluster/snapshot.h"

namespace tronc {

struct WorkloadName {
  string_view kind;  // "Pod", "Job" or "CronJob".
  std::string name;
};

// Takes kubectl's spellings, such as "pod/x", "cj/x" and "job.batch/x".
std::optional<WorkloadName> ParseWorkloadName(string_view text);

// An empty `kube_namespace` stands for any, and then only one may have the name.
absl::StatusOr<Node> FindWorkload(const WorkloadName& wanted, string_view kube_namespace,
                                  const ClusterSnapshot& snapshot, Arena& arena);

// Of a Pod or a Job: "Succeeded", "Complete" or "Failed", or empty if it has not ended.
string_view EndingOf(const Node& object);

// The pods of a Job, or of a CronJob's Jobs, that have not ended. Sorted by name.
std::vector<const ListedPod*> LivePodsOf(const Node& owner, const ListedPods& listed);

}  // namespace tronc
