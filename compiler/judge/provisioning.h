#pragma once

#include "compiler/fit/matcher.h"

namespace tronc {

// Warns where Karpenter starts nodes for a pod, but not the ones that its author meant.
void CheckNewNodes(const Node& spec, const PodView& pod, const Fit& fit,
                   const ClusterSnapshot& snapshot, Findings& findings);

}  // namespace tronc
