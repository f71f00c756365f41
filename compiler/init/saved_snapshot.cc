#include "compiler/init/saved_snapshot.h"

#include <set>

#include "compiler/cluster/passing_taints.h"
#include "compiler/fit/karpenter_labels.h"

namespace tronc {
namespace {

Node SavedNodePool(const Node& pool, const Node& spec, Arena& arena) {
  return arena.Map({{"apiVersion", pool["apiVersion"]},
                    {"kind", "NodePool"},
                    {"metadata", arena.Map({{"name", pool["metadata"]["name"]}})},
                    {"spec", spec}});
}

Node SavedNode(const ClusterNode& node, Arena& arena) {
  const Node taints = arena.ListOf(node.taints, [&](const Taint& taint) {
    return IsPassingTaint(taint) ? Node() : taint.ToNode(arena);
  });
  return arena.Map({{"kind", "Node"},
                    {"metadata", arena.Map({{"name", node.name}, {"labels", node.labels}})},
                    {"spec", arena.Map({{"taints", taints.UnlessEmpty()}}).UnlessEmpty()},
                    {"status", arena.Map({{"allocatable", node.allocatable}})}});
}

}  // namespace

Node LastingSnapshot(const ClusterSnapshot& snapshot, Arena& arena) {
  std::vector<Node> items;
  std::set<string_view> makers;
  for (const NodePool& pool : snapshot.node_pools) {
    items.push_back(SavedNodePool(pool.object, pool.object["spec"], arena));
    makers.insert(pool.name.text());
  }
  for (const Node& pool : snapshot.foreign_node_pools)
    items.push_back(SavedNodePool(pool, {}, arena));
  for (const ClusterNode& node : snapshot.nodes) {
    if (!makers.contains(node.labels[kNodePoolLabel].text()))
      items.push_back(SavedNode(node, arena));
  }
  return arena.Map({{"kind", "List"}, {"items", arena.List(items)}});
}

}  // namespace tronc
