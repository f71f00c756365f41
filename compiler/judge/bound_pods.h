// What the scheduler does not see, so that the pod is bound to a node and cannot start there.
#pragma once

#include "compiler/fit/matcher.h"

namespace tronc {

void CheckBoundPod(const Node& pod, const Fit& fit, const Matcher& matcher, Findings& findings);

}  // namespace tronc
