// What one instance type has left for a pod, as a node of one pool or NodePool.
#pragma once

#include <map>
#include <vector>

#include "compiler/fit/node_class.h"
#include "compiler/kube/pod_view.h"
#include "system_config/system_config.h"

namespace tronc {

struct NodeTemplate;

struct TypeOffer {
  struct Taken {
    Quantity surely;
    Quantity perhaps;  // With the former.
  };

  std::map<string_view, Taken> daemons;  // By resource.
  std::vector<Node> overlays;            // The `capacity` of each NodeOverlay that may apply.
  Node exceeded_limit;                   // The key in `limits` that rules the type out.
  string_view undecided;                 // A label or limit of the NodePool that it may not meet.
};

// The pod templates that isDaemonPodCompatible holds against the NodePool.
std::vector<Node> DaemonsOfNodePool(const NodeTemplate& candidate, const ClusterSnapshot& snapshot);
// One for each of the types of a NodePool's template.
std::map<const InstanceType*, TypeOffer> MakeOffers(const NodeTemplate& candidate,
                                                    const ClusterSnapshot& snapshot);
const TypeOffer& OfferOf(const NodeTemplate& candidate, const InstanceType& type);
// Before DaemonSets.
Bounds AllocatableOf(const NodeTemplate& candidate, const InstanceType& type, string_view resource,
                     const SystemConfig& system);

}  // namespace tronc
