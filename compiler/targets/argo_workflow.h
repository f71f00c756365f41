#pragma once

#include "compiler/targets/target.h"

namespace tronc {

// The spec of a Workflow that runs the whole job: for the emission's run if the target is of one
// run, or else for any run that `guard` lets through. Emits the objects that it needs beside it.
// Absent if an action has no pod.
Node BuildWorkflowSpec(const CompiledJob& job, const Target& target, string_view guard,
                       const Emission& emission);

}  // namespace tronc
