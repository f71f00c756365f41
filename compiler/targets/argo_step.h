#pragma once

#include "compiler/targets/argo_values.h"

namespace tronc {

// The template of a workflow that runs one action's pod. Its `podSpecPatch` is still a map.
Node BuildArgoStep(const CompiledAction& action, const Node& name, RunValues& values,
                   const Emission& emission);

// Reports each `{{` in the value, at any depth, which Argo would read as the start of a tag.
void ReportBraces(const Node& value, Findings& findings);

}  // namespace tronc
