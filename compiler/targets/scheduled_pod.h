// A CronJob's pod, which works out as it starts which run it belongs to.
#pragma once

#include "compiler/targets/target.h"

namespace tronc {

// The action's pod as a template, with `metadata` and `spec`. Reports if it could not start.
Node BuildScheduledPod(const CompiledAction& action, const Emission& emission);

// Whether each variable of the pod stands where a script in it can reach.
bool CronJobCanFill(const CompiledAction& action);

}  // namespace tronc
