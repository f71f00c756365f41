#pragma once

#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

// A strategic merge, except where that would lose what the pod has and the patch does not mention:
// its tolerations, its affinities, a request that a limit stood for, and the order of its
// variables.
Node MergePatch(const Node& pod, const Node& patch, Arena& arena, Findings& findings);

}  // namespace tronc
