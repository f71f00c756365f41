#pragma once

#include <vector>

#include "compiler/graph/job_graph.h"

namespace tronc {

// Reports the chosen actions that wait for each other's run of the same date. A cycle that passes
// through an earlier date, as with {shortdate-1}, is sound.
void CheckTriggerCycles(const JobGraph& graph, const std::vector<bool>& chosen, Findings& findings);

}  // namespace tronc
