#pragma once

#include "compiler/cluster/snapshot.h"

namespace tronc {

// A List that `--state` reads back, with only what lasts and bears on scheduling: no passing taint,
// and no Node that one of the NodePools made.
Node LastingSnapshot(const ClusterSnapshot& snapshot, Arena& arena);

}  // namespace tronc
