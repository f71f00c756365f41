// The formats of `tronc deps`.
#pragma once

#include <string>

#include "compiler/forecast/dependency_graph.h"
#include "tools/host/console.h"

namespace tronc {

std::string DependencyTree(const DependencyGraph& graph, const Paint& paint);
std::string DependencyJson(const DependencyGraph& graph);
std::string DependencyMermaid(const DependencyGraph& graph);
std::string DependencyDot(const DependencyGraph& graph);

}  // namespace tronc
