// What an EC2NodeClass, or the NodeClass of EKS Auto Mode, says of the nodes that use it.
#pragma once

#include <optional>

#include "compiler/cluster/snapshot.h"
#include "schema/kube/quantity.h"

namespace tronc {

// How much of a resource there is. An amount between the two is unknown.
struct Bounds {
  Quantity sure;
  std::optional<Quantity> most;
};

// Absent if the snapshot lacks it.
const Node& FindNodeClass(const NodePool& node_pool, const ClusterSnapshot& snapshot);
// Empty if the class does not tell.
string_view OsOfNodeClass(const Node& node_class);
Bounds AllocatableDisk(const Node& node_class, Provider provider);
// The most that the class's kubelet settings take from the instance table's figure. Nothing if
// that is an expression.
std::optional<Quantity> ReservedByKubelet(const Node& node_class, string_view resource);

}  // namespace tronc
