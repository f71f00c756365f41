#pragma once

#include <vector>

#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

// A Workflow, a CronWorkflow, or a template of either scope.
bool IsArgoWorkflow(const Node& object);
// A template of either scope, which other workflows run or call.
bool IsArgoLibrary(const Node& object);

// The pod of each step that can be reached, with Argo's own containers. It is absent where its
// needs depend on a parameter or on another object.
std::vector<Node> PodsOfSteps(const Node& workflow, Sources& sources, Arena& arena,
                              Findings& findings);

}  // namespace tronc
