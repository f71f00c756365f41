// Follows isDaemonPodCompatible in Karpenter's scheduler. Before 1.14 it holds each DaemonSet
// against a NodePool's own taints and requirements alone, and adds up all that pass. From 1.14 it
// does so for each instance type, which separates only the labels that the type decides.
#include "compiler/addons/agent_overhead.h"

#include <algorithm>

#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/node_template.h"
#include "compiler/fit/type_facts.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// A label that the NodePool does not mention may be anything if it is well known, and else is
// absent.
bool MayHaveLabel(const NodeTemplate& node_pool, string_view key,
                  std::optional<string_view> value) {
  const auto label = node_pool.labels.find(key);
  if (label != node_pool.labels.end()) return label->second.values.Contains(value);
  return !value || IsWellKnownLabel(node_pool.node_pool->provider, key);
}

bool IsCounted(const AgentPod& agent, string_view label, const NodeTemplate& node_pool) {
  if (!MayHaveLabel(node_pool, kOsLabel, "linux") || !MayHaveLabel(node_pool, label, agent.group))
    return false;
  const PodView pod = PodView::FromSpec(agent.spec, /*daemon=*/true);
  return std::ranges::all_of(node_pool.taints, [&](const Taint& taint) {
    return !taint.rejects() || Tolerates(pod.tolerations, taint);
  });
}

struct AgentOverhead {
  const NodePool* node_pool = nullptr;
  std::vector<Node> requests;  // Of each agent that is counted.

  // "300m cpu and 540Mi memory", with the agents' amounts put together by `combine`.
  template <typename Combine>
  std::string Describe(Combine combine) const {
    const auto amount = [&](string_view resource) {
      Quantity total;
      for (const Node& one : requests)
        total = combine(total, Quantity::FromNode(one[resource]).value_or(Quantity()));
      return absl::StrCat(DescribeAmount(resource, total), " ", resource);
    };
    return absl::StrCat(amount("cpu"), " and ", amount("memory"));
  }
};

}  // namespace

void CheckAgentOverhead(std::span<const AgentPod> agents, const Node& group_label,
                        const Rendering& rendering) {
  const string_view label = NormalizedLabel(group_label.text());
  AgentOverhead worst;
  int affected = 0;
  for (const NodePool& node_pool : rendering.snapshot.node_pools) {
    const NodeTemplate candidate = TemplateOfNodePool(node_pool, rendering.system);
    AgentOverhead overhead{&node_pool};
    for (const AgentPod& agent : agents) {
      if (IsCounted(agent, label, candidate))
        overhead.requests.push_back(agent.spec["containers"].items()[0]["resources"]["requests"]);
    }
    if (overhead.requests.size() > 1) ++affected;
    if (overhead.requests.size() > worst.requests.size()) worst = std::move(overhead);
  }
  if (affected == 0) return;
  const Origin where = group_label.origin().Or(rendering.system.addons.KeyOrigin("node_agents"));
  rendering.findings
      .Report(Rule::kNodeAgentsAddUp, where, "Karpenter ", IsTypeLabel(label) ? "before 1.14 " : "",
              "reserves ", worst.Describe(std::plus()), " for ", worst.requests.size(),
              " node agents on each new node of the NodePool ", Quote(worst.node_pool->name.text()))
      .Label("but each node runs only one agent, which asks for at most ",
             worst.Describe(std::ranges::max))
      .Related(worst.node_pool->name.origin(), "this NodePool allows several values of ",
               group_label.text(),
               affected > 1 ? absl::StrCat("; the agents add up in ", affected, " NodePools") : "")
      .Help(
          "set addons.node_agents.group_label to karpenter.sh/nodepool, for one agent in each "
          "NodePool");
}

}  // namespace tronc
