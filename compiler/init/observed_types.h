// What Nodes show of their instance types.
#pragma once

#include "compiler/cluster/snapshot.h"
#include "system_config/accelerator.h"
#include "system_config/instance_types.h"

namespace tronc {

// How many of a device resource the node advertises.
int64_t Advertised(const ClusterNode& node, string_view resource);
// The kind of device that it advertises, if any.
const Accelerator* AdvertisedAccelerator(const ClusterNode& node);

// An `instance_type_specs` for the types that the built-in table lacks, or takes for smaller than
// these nodes are.
Node ObserveTypes(std::span<const ClusterNode> nodes, Arena& arena);

}  // namespace tronc
