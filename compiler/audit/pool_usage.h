#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/driver/cluster_context.h"
#include "compiler/driver/project_state.h"

namespace tronc {

struct PoolUsage {
  const Pool* declared = nullptr;
  std::vector<std::string> actions;
  std::vector<string_view> nodes;
  std::vector<const NodeTemplate*> node_pools;
};

struct PoolList {
  // Every pool that is declared, that an action uses, or that a node or NodePool is in.
  std::map<std::string, PoolUsage> pools;
  std::vector<const NodeTemplate*> other_node_pools;  // They give their nodes no pool.
  Report report;  // Of the context, and of what may have hidden an action or its pool.
};

// The tree may be empty.
absl::StatusOr<PoolList> ListPools(const ProjectState& project, const ClusterContext& context);

}  // namespace tronc
