#pragma once

#include <vector>

#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

// A Workflow, a CronWorkflow, or a template of either scope.
bool IsArgoWorkflow(const Node& object);

// The pod of each template that runs one, with Argo's own containers. It is absent where its needs
// depend on a parameter or on another object.
std::vector<Node> PodsOfSteps(const Node& workflow, Sources& sources, Arena& arena,
                              Findings& findings);

}  // namespace tronc
