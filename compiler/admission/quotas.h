#pragma once

#include <vector>

#include "compiler/cluster/objects.h"
#include "compiler/kube/pod_totals.h"
#include "schema/base/finding.h"

namespace tronc {

// One amount that a ResourceQuota limits.
struct QuotaLine {
  string_view quota;
  string_view name;      // "requests.nvidia.com/gpu"
  string_view resource;  // "nvidia.com/gpu"
  Bound bound = Bound::kRequests;
  Quantity hard;
  Quantity used;
  Origin origin;
};

// The lines that count a pod with this spec, after admission.
std::vector<QuotaLine> QuotaLinesFor(const Node& spec, string_view kube_namespace,
                                     const ClusterObjects& cluster);

// Warns if a quota has room for one such pod, and never for all that its Job would run at once.
void CheckParallelism(const Node& spec, const Node& parallelism, string_view kube_namespace,
                      const ClusterObjects& cluster, Findings& findings);

}  // namespace tronc
