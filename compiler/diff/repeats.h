#pragma once

#include "compiler/diff/diff.h"

namespace tronc {

// Sets `repeats` on each change that tells a reader nothing which the rest of the action does not.
void MarkRepeats(const std::vector<Diagnostic>& faults, ActionDiff& action);

}  // namespace tronc
