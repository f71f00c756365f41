// Where a PersistentVolume can be mounted.
#pragma once

#include "compiler/cluster/snapshot.h"

namespace tronc {

// Whether the volume can be mounted on some nodes only.
bool IsPinned(const Node& volume);
// By its node affinity and its zone labels.
bool CanMount(const Node& volume, const ClusterNode& node);

}  // namespace tronc
