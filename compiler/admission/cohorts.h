// How much Kueue could ever give one ClusterQueue, with what it may borrow. See potentialAvailable.
#pragma once

#include <map>
#include <vector>

#include "compiler/cluster/objects.h"
#include "schema/base/arena.h"
#include "schema/kube/quantity.h"

namespace tronc {

class Cohorts {
 public:
  explicit Cohorts(const ClusterObjects& cluster);

  // A queue below a cycle admits nothing, and Most must not be asked about it.
  bool IsBelowCycle(const Node& queue) const;
  // In the resource's own unit.
  double Most(const Node& member, string_view flavor, string_view resource) const;
  // The entry of a queue or a cohort for that flavor and resource.
  static const Node& QuotaOf(const Node& member, string_view flavor, string_view resource);

 private:
  double Total(const Node& member, string_view flavor, string_view resource) const;
  double Kept(const Node& member, string_view flavor, string_view resource) const;
  Node CohortNamed(string_view name) const;

  const ClusterObjects& cluster_;
  std::map<string_view, std::vector<Node>> children_;
  mutable Arena arena_;
};

}  // namespace tronc
