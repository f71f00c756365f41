#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "schema/kube/requirement.h"
#include "system_config/pool.h"
#include "system_config/profile.h"
#include "system_config/spark.h"

namespace tronc {

// The keys of PaaSTA's system config that tronc uses, and its own, with their defaults applied.
struct SystemConfig {
  // The top of its first file. Without one, checks that need a system config are skipped.
  Origin origin;

  Node profile;
  Node kube_namespace;
  Node pod_security;
  Node argo_executor_limits;
  Node kubernetes_version;
  Node defaults;
  Node images;

  Node cluster;
  Node clusters;
  Node docker_registry;
  Node volumes;
  Node enable_tron_tsc;
  Node pool_node_affinities;
  Node default_pool;
  Node cluster_overrides;
  Node enable_cost_owner_label;
  Node token_settings;
  Node vault_cluster_map;
  Node pool_limits;

  Node spark_cluster_aliases;
  Node kube_clusters;
  Node allowed_pools;
  Node spark_run_config;
  Node spark_driver_pool;
  Node spark_kubeconfig;
  Node spark_driver_env;
  Node spark_keys;
  SparkConfig spark;  // From `spark_keys` and the site file.

  Node node_pools;
  Node pool_label;
  Node zone_labels;
  Node instance_type_specs;
  Node extended_resource_toleration;
  Node addons;
  Node pod;

  InstanceTypes instance_types;
  std::vector<Pool> pools;
  absl::flat_hash_map<string_view, size_t> pool_indexes;                  // By name.
  absl::flat_hash_map<string_view, std::vector<Requirement>> affinities;  // By pool.

  bool intact = true;  // No value of it has been reported and dropped.
  // False if a setting that places every pod was lost, and otherwise the pools that lost one.
  bool placement_intact = true;
  absl::flat_hash_set<string_view> faulty_pools;

  bool plain() const { return profile.text() == "kubernetes"; }
  const Profile& conventions() const { return plain() ? kKubernetesProfile : kPaastaProfile; }
  bool restricted() const { return pod_security.text() == "restricted"; }
  // A pod that names no pool may land in any.
  bool CanPlace(string_view pool) const {
    return placement_intact && (pool.empty() ? faulty_pools.empty() : !faulty_pools.contains(pool));
  }
  const Pool* FindPool(string_view name) const;
  string_view ComputeCluster(string_view name) const;
};

const Shape& SystemConfigShape();

// Decodes the merged system config. `found` is false if it holds nothing but `--set` values.
SystemConfig ReadSystemConfig(const Node& merged, bool found, Arena& arena, Findings& findings);

}  // namespace tronc
