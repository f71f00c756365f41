#pragma once

#include "compiler/diff/action_summary.h"
#include "compiler/diff/faults.h"

namespace tronc {

// A side is null if it lacks the action. Both are for a job or service that has only faults.
ActionDiff CompareAction(const Subject& subject, const ActionSummary* before,
                         const ActionSummary* after, FaultMatcher& matcher, const Diff& whole);

}  // namespace tronc
