// The matcher's findings about an action, as reasons that many actions can share.
#pragma once

#include <vector>

#include "compiler/diff/diff.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/targets/target.h"

namespace tronc {

// What is proved to keep its pods from running.
std::vector<Reason> FindMisfits(const CompiledAction& compiled, const ClusterContext& context);

// All that keeps it from being sure to run. Empty if nothing does.
std::vector<Reason> FindDoubts(const CompiledAction& compiled, const ClusterContext& context);

// Whether the architectures of all its images are known.
bool KnowsImages(const CompiledAction& compiled, const ClusterContext& context);

}  // namespace tronc
