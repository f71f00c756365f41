// Whether Kueue 0.19, with its default settings, admits a Job in an idle cluster.
#pragma once

#include "compiler/cluster/objects.h"
#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

struct Queueing {
  Node pod;              // With the selectors and tolerations of its flavors.
  bool admitted = true;  // Also if it is in no queue.
  Node queue;            // The name of the ClusterQueue that admits it.
  Node undecided;        // What has the last word, such as `the AdmissionCheck "budget"`.
};

// `job` has the `metadata` and `spec` of the pod's Job. If it is absent, the pod's own label
// counts.
Queueing AdmitToQueue(const Node& pod, const Node& job, string_view kube_namespace,
                      const ClusterObjects& cluster, Arena& arena, Findings& findings);

}  // namespace tronc
