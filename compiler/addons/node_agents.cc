// One DaemonSet of the user's agent for each group of nodes, sized for that group.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "compiler/addons/agent_overhead.h"
#include "compiler/addons/daemon_set.h"
#include "compiler/addons/template.h"
#include "compiler/cluster/passing_taints.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr string_view kAgentYaml =
#include "compiler/addons/node_agents.yaml.inc"
    ;

struct NodeGroup {
  // The least of any node, so that the agent fits on all of them.
  std::map<string_view, Quantity> allocatable;
  std::vector<Taint> taints;
};

// By the value of the label. Nothing stands for the nodes that lack it.
using NodeGroups = std::map<std::optional<string_view>, NodeGroup>;

NodeGroups GroupNodes(const ClusterSnapshot& snapshot, string_view label) {
  NodeGroups groups;
  for (const ClusterNode& node : snapshot.nodes) {
    if (node.labels[kOsLabel].text() != "linux") continue;
    const Node& value = node.labels[label];
    NodeGroup& group = groups[value.absent() ? std::nullopt : std::optional(value.text())];
    for (const string_view resource : {"cpu", "memory"}) {
      const std::optional<Quantity> amount = Quantity::FromNode(node.allocatable[resource]);
      if (!amount) continue;
      Quantity& least = group.allocatable.try_emplace(resource, *amount).first->second;
      least = std::min(least, *amount);
    }
    for (const Taint& taint : node.taints) {
      const auto same = [&](const Taint& other) { return other.SameSlot(taint); };
      // An agent that tolerated a node's removal would be started again each time it was evicted.
      if (IsPassingTaint(taint) || std::ranges::any_of(group.taints, same)) continue;
      group.taints.push_back({taint.key, "", taint.effect});
    }
  }
  return groups;
}

struct AgentBounds {
  string_view resource;
  string_view least_key;
  const char* least;
  string_view most_key;
  const char* most;
};

constexpr std::array<AgentBounds, 2> kAgentBounds = {{
    {"cpu", "min_cpu", "100m", "max_cpu", "2000m"},
    {"memory", "min_memory", "180Mi", "max_memory", "4Gi"},
}};

Quantity SettingOr(const Node& settings, string_view key, const char* otherwise) {
  return Quantity::FromNode(settings[key].Or(otherwise)).value_or(Quantity());
}

bool HasOrderedBounds(const Node& settings, Findings& findings) {
  bool in_order = true;
  const auto report = [&](string_view low, string_view high) {
    in_order = false;
    findings
        .Report(Rule::kConflictingKeys, settings.KeyOrigin(low).Or(settings.KeyOrigin(high)), low,
                " is above ", high)
        .Help("lower ", low, ", or raise ", high);
  };
  for (const AgentBounds& bounds : kAgentBounds) {
    if (SettingOr(settings, bounds.least_key, bounds.least) >
        SettingOr(settings, bounds.most_key, bounds.most)) {
      report(bounds.least_key, bounds.most_key);
    }
  }
  if (settings["request_percent"].Or(2).integer() > settings["limit_percent"].Or(5).integer())
    report("request_percent", "limit_percent");
  return in_order;
}

Node Share(const NodeGroup& group, int64_t percent, const Node& settings, Arena& arena) {
  std::vector<Entry> amounts;
  for (const AgentBounds& bounds : kAgentBounds) {
    const auto found = group.allocatable.find(bounds.resource);
    const double whole = found != group.allocatable.end() ? found->second.ToDouble() : 0;
    const bool cpu = bounds.resource == "cpu";
    const int64_t units =
        std::llround(std::min(cpu ? whole * 1000 : whole / (1 << 20), 1e15)) * percent / 100;
    const Quantity share = std::clamp(cpu ? Quantity::Milli(units) : Quantity::Mebibytes(units),
                                      SettingOr(settings, bounds.least_key, bounds.least),
                                      SettingOr(settings, bounds.most_key, bounds.most));
    amounts.push_back({bounds.resource, arena.Text(DescribeAmount(bounds.resource, share))});
  }
  return arena.Map(amounts);
}

Node AgentSpec(const NodeGroup& group, const Node& label, std::optional<string_view> value,
               const Template& yaml, const Rendering& rendering) {
  Arena& arena = rendering.arena;
  const Node& settings = rendering.settings;
  const Node env = arena.ListOf(settings["env"].entries(), [&](const Entry& one) {
    return yaml.Fill("variable", {{"name", one.key}, {"value", one.value}});
  });
  return yaml.Fill(
      "pod",
      {{"service_account", settings["service_account"]},
       {"label", label},
       {"value", value ? Node(*value) : Node()},
       {"affinity", value ? Node() : yaml.Fill("without_label", {{"label", label}})},
       {"tolerations", TolerateAll(group.taints, {settings["tolerations"]}, arena)},
       {"image", settings["image"]},
       {"args", settings["args"]},
       {"env", env.UnlessEmpty()},
       {"requests", Share(group, settings["request_percent"].Or(2).integer(), settings, arena)},
       {"limits", Share(group, settings["limit_percent"].Or(5).integer(), settings, arena)}});
}

}  // namespace

void RenderNodeAgents(const Rendering& rendering) {
  const Node& settings = rendering.settings;
  if (!HasOrderedBounds(settings, rendering.findings)) return;
  const Node label = settings["group_label"].Or(kInstanceTypeLabel);
  const string_view stem = settings["name"].Or("node-agent").text();
  const string_view fallback = settings["fallback_group"].Or("default").text();
  const Template yaml(kAgentYaml, rendering.arena);
  std::vector<AgentPod> agents;
  for (const auto& [value, group] : GroupNodes(rendering.snapshot, label.text())) {
    if (!value && fallback.empty()) continue;
    // The `=` forces a hash into the name of every real group, which keeps each apart from the
    // others and from the fallback.
    const std::string name =
        ToDnsLabel(value ? absl::StrCat(stem, "=", *value) : absl::StrCat(stem, "-", fallback));
    const std::string which = value ? absl::StrCat("where ", label.text(), " is ", Quote(*value))
                                    : absl::StrCat("without ", label.text());
    agents.push_back({value, AgentSpec(group, label, value, yaml, rendering)});
    AddDaemonSet(rendering.arena.Text(name), settings["namespace"].Or("kube-system"),
                 agents.back().spec,
                 absl::StrCat("For the Linux nodes ", which, ", sized from the smallest of them."),
                 rendering);
  }
  CheckAgentOverhead(agents, label, rendering);
}

}  // namespace tronc
