#pragma once

#include "compiler/diff/diff.h"
#include "compiler/graph/job_graph.h"

namespace tronc {

// Gives every action its job's readiness for another target. No event passes between Tron and
// Kubernetes, so a job is blocked too if a trigger ties it to one that stays.
void JudgeDeparture(const JobGraph& graph, Diff& diff);

}  // namespace tronc
