// Why a pod of a snapshot is Pending, or why a Job or CronJob gets none.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/explain/explain.h"
#include "compiler/explain/snapshot_lookup.h"

namespace tronc {

struct WorkloadExplanation : PodExplanation {
  // The first that applies.
  enum class State : uint8_t {
    kFinished,
    kBound,
    kRefused,
    kUnschedulable,
    kSuspended,
    kGated,
    kOverQuota,
    kHasRoom,
    kNeedsNode,
    kNoRoom,
    kUnknown,
  };
  struct LivePod {
    std::string name;
    std::string node;  // Empty if it has none yet.
  };
  struct WaitingContainer {
    std::string name;
    std::string reason;
  };

  string_view kind;
  std::string name;
  std::string kube_namespace;
  std::string action;  // Empty if it came from none.
  std::string queue;   // The ClusterQueue that can admit it, if it is in one.
  State state = State::kUnknown;
  std::vector<LivePod> live_pods;       // Of a Job or CronJob.
  std::vector<Diagnostic> diagnostics;  // The faults behind the state.

  // About the pod that was judged. `pod` is empty if that is the template.
  std::string pod;
  std::string phase;  // Or else how a Job ended.
  std::string node;
  std::string scheduler;  // Empty for the default one.
  std::string scheduler_message;
  std::vector<std::string> gates;
  std::vector<WaitingContainer> waiting;
};

struct WorkloadExplanations {
  std::vector<WorkloadExplanation> workloads;
  Report report;  // About the inputs alone.
};

// An empty `kube_namespace` stands for any.
absl::StatusOr<WorkloadExplanations> ExplainWorkloads(const ClusterContext& context,
                                                      std::span<const WorkloadName> names,
                                                      string_view kube_namespace);

}  // namespace tronc
