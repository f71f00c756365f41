#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/cluster/listed_pods.h"
#include "compiler/cluster/node_pool.h"
#include "compiler/cluster/objects.h"
#include "schema/io/reader.h"
#include "schema/kube/requirement.h"
#include "schema/kube/taint.h"

namespace tronc {

// A Kubernetes Node.
struct ClusterNode {
  Node name;
  Node labels;
  Node allocatable;

  std::vector<Taint> taints;  // A cordon counts as one, whether it is listed or not.
};

inline constexpr string_view kGkePoolLabel = "cloud.google.com/gke-nodepool";
inline constexpr std::array<string_view, 3> kCloudPoolLabels = {
    kGkePoolLabel, "kubernetes.azure.com/agentpool", "agentpool"};

// What `--state` holds.
struct ClusterSnapshot {
  bool given = false;  // It says which nodes there are, even if that is none.
  // False if a file or an object had a fault. The sound objects are here, and can prove that a pod
  // fits, but not that it fits nowhere.
  bool complete = true;
  bool has_cloud_pools = false;    // Its Nodes are of GKE's or AKS's pools.
  std::vector<ClusterNode> nodes;  // Sorted by name.
  std::vector<NodePool> node_pools;
  std::vector<Node> foreign_node_pools;  // They make nodes too, by rules that tronc does not know.
  ClusterObjects objects;
  ListedPods pods;

  // Of the machines whose index is set, as in a Fit.
  std::vector<string_view> NamesOf(const std::vector<bool>& chosen) const;
};

absl::StatusOr<ClusterSnapshot> ReadSnapshot(std::span<const std::string> paths,
                                             const Reader& reader, Arena& arena,
                                             Findings& findings);

// The objects in a list of documents, with each List replaced by its items, and without the empty
// documents. An item that names no kind gets it from its list, as in a NodeList.
std::vector<Node> FlattenLists(const Node& documents, Arena& arena);

}  // namespace tronc
