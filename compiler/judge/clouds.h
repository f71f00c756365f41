// What GKE and AKS do for a pod, which no object of the cluster shows.
#pragma once

#include <optional>

#include "compiler/fit/matcher.h"

namespace tronc {

// GKE taints its Arm nodes, and gives the toleration to a pod that selects that architecture.
void AddGkeToleration(PodView& pod, const ClusterSnapshot& snapshot);

// A pool, or a kind of machine, that the pod asks for and that no Node has. Its pool may be at
// zero.
std::optional<Reason> FindPoolAtZero(const PodView& pod, const ClusterSnapshot& snapshot);

}  // namespace tronc
