#pragma once

#include <vector>

#include "schema/kube/taint.h"
#include "system_config/instance_types.h"

namespace tronc {

// An entry of `node_pools`: what the pool's nodes are, and what its pods need.
struct Pool {
  Node name;
  Node arch;
  Node accelerator;
  Node instance_types;
  Node zones;
  Node labels;
  Node runtime_class;
  Node queue;
  Node scheduler_name;
  Node pod_annotations;
  Node pod;
  Node written_taints;
  std::vector<Taint> taints;
  bool valid = true;  // False if it has lost a value, or contradicts itself.
};

Shape PoolsShape();

// Takes a conforming `node_pools`, and reports pools that contradict themselves.
std::vector<Pool> ReadPools(const Node& pools, const InstanceTypes& types, Findings& findings);

}  // namespace tronc
