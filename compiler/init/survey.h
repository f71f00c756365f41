// Works out from Nodes and NodePools what a system config should say of them.
#pragma once

#include <map>
#include <vector>

#include "compiler/cluster/snapshot.h"

namespace tronc {

// What is true of a pool, and its declaration leaves out.
struct PoolRemarks {
  std::vector<Taint> stray_taints;  // Only some of its Nodes have them.
  bool has_devices = false;         // Some of its nodes may, though it declares no accelerator.
};

// A key is declared only where it holds for every node that the pool has or can start.
struct Survey {
  Node pool_label;  // Absent if no node has a label that is known to name a pool.
  Node node_pools;
  Node instance_type_specs;
  std::vector<string_view> outside_pools;  // The Nodes without that label.
  std::map<string_view, PoolRemarks> remarks;
};

// Reports a name, label or taint that no cluster could hold.
Survey SurveyPools(const ClusterSnapshot& snapshot, Arena& arena, Findings& findings);

}  // namespace tronc
