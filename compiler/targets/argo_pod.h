// The pod that Argo's controller makes of a step, as in its workflow/controller/workflowpod.go.
// It has two containers of Argo's own: `init`, which runs first, and `wait`, beside the action.
#pragma once

#include "compiler/targets/target.h"

namespace tronc {

// The pod as admission and the scheduler will see it.
Node PredictArgoPod(const CompiledAction& action, Arena& arena);

// The part of a `podSpecPatch` that makes Argo's containers what the prediction says.
Node ExecutorPatch(const CompiledAction& action, Arena& arena);
// The same for a step that only talks to the API server, in a job that has this action. There the
// executor is `main`.
Node StateStepPatch(const CompiledAction& action, Arena& arena);

// Reports what a patch has put in the pod that Argo would lose, or could not work with.
void CheckPatchesSuitArgo(const CompiledAction& action, const Target& target, Findings& findings);

}  // namespace tronc
