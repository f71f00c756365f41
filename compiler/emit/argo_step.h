#pragma once

#include "compiler/emit/target.h"

namespace tronc {

// The template of a workflow that runs one action's pod.
Node BuildArgoStep(const CompiledAction& action, const Node& name, const Emission& emission);

}  // namespace tronc
