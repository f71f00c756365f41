#include "compiler/init/survey.h"

#include <algorithm>
#include <array>
#include <set>

#include "compiler/cluster/passing_taints.h"
#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/node_pool_roles.h"
#include "compiler/fit/type_facts.h"
#include "compiler/init/observed_types.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr auto kPoolLabels = std::to_array<string_view>({
    kNodePoolLabel,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "yelp.com/pool",
});

using TextSet = std::set<string_view>;

// The label that tells the most pools apart.
Node ChoosePoolLabel(const ClusterSnapshot& snapshot) {
  if (!snapshot.node_pools.empty()) return kNodePoolLabel;
  Node chosen;
  size_t most = 0;
  for (const string_view label : kPoolLabels) {
    TextSet pools;
    for (const ClusterNode& node : snapshot.nodes) pools.insert(node.labels[label].text());
    pools.erase("");
    if (pools.size() <= most) continue;
    chosen = label;
    most = pools.size();
  }
  return chosen;
}

bool HasSlotOf(std::span<const Taint> taints, const Taint& taint) {
  return std::ranges::any_of(taints, [&](const Taint& other) { return other.SameSlot(taint); });
}

// One pool: its Nodes, and the NodePool that makes them, if that is known.
struct PoolMembers {
  std::vector<const ClusterNode*> nodes;
  std::optional<NodeTemplate> maker;
};

class PoolSurveyor {
 public:
  PoolSurveyor(const PoolMembers& members, const InstanceTypes& types)
      : nodes_(members.nodes), maker_(members.maker), types_(types) {}

  Node Declare(PoolRemarks& remarks, Arena& arena) const {
    const std::vector<Taint> taints = Taints(remarks.stray_taints);
    const TextSet type_names = TypeNames();
    const string_view accelerator = AcceleratorName(type_names, taints);
    remarks.has_devices = accelerator.empty() && MayHaveDevices();
    const TextSet systems = Values(kOsLabel);
    const Node labels = systems.empty() || systems == TextSet{"linux"}
                            ? Node()
                            : arena.Map({{kOsLabel, arena.Strings(systems)}});
    const auto text = [&](const Taint& taint) { return arena.Text(taint.ToString()); };
    return arena.Map({{"arch", Node(Arch(type_names)).UnlessEmpty()},
                      {"accelerator", Node(accelerator).UnlessEmpty()},
                      {"taints", arena.ListOf(taints, text).UnlessEmpty()},
                      {"zones", arena.Strings(Values(kZoneLabel)).UnlessEmpty()},
                      {"instance_types", TypesDescribe(type_names, accelerator)
                                             ? arena.Strings(type_names).UnlessEmpty()
                                             : Node()},
                      {"labels", labels}});
  }

 private:
  // Empty if the NodePool sets no bounds.
  TextSet Allowed(string_view key) const {
    if (!maker_) return {};
    const auto label = maker_->labels.find(key);
    if (label == maker_->labels.end() || !label->second.values.finite()) return {};
    return {label->second.values.values().begin(), label->second.values.values().end()};
  }

  // `allowed` and what the Nodes have, which may be older than the NodePool. Empty if there may be
  // other values.
  TextSet WithNodes(string_view key, TextSet allowed) const {
    if (maker_ && allowed.empty()) return {};
    for (const ClusterNode* node : nodes_) allowed.insert(node->labels[key].text());
    return allowed.contains("") ? TextSet() : allowed;
  }

  TextSet Values(string_view key) const { return WithNodes(key, Allowed(key)); }

  TextSet TypeNames() const {
    TextSet names = Allowed(kInstanceTypeLabel);
    // The built-in table has every size of its families.
    TextSet families = Allowed(absl::StrCat(kKarpenterTypePrefix, "family"));
    families.merge(Allowed(absl::StrCat(kAutoModeTypePrefix, "family")));
    const auto built_in = [all = InstanceTypes().All()](string_view family) {
      return std::ranges::count(all, family, &InstanceType::family) > 0;
    };
    const bool bounded =
        !names.empty() || (!families.empty() && std::ranges::all_of(families, built_in));
    if (bounded && maker_->node_pool->provider != Provider::kOther) {
      // The known ones come back if they meet the NodePool's other requirements.
      std::erase_if(names, [&](string_view name) { return types_.Find(name) != nullptr; });
      for (const InstanceType* type : maker_->types) names.insert(type->name);
    }
    return WithNodes(kInstanceTypeLabel, std::move(names));
  }

  string_view Arch(const TextSet& type_names) const {
    TextSet of_types;
    for (const string_view name : type_names) of_types.insert(types_.ArchOf(name));
    TextSet all = Values(kArchLabel);
    if (all.empty() || (of_types.size() == 1 && all.contains(*of_types.begin()))) all = of_types;
    for (const string_view arch : of_types) {
      if (!arch.empty()) all.insert(arch);
    }
    for (const ClusterNode* node : nodes_) {
      if (node->labels[kArchLabel].has_value()) all.insert(node->labels[kArchLabel].text());
    }
    const bool bounded = !maker_ || !type_names.empty() || !Allowed(kArchLabel).empty();
    return bounded && all.size() == 1 && std::ranges::count(ArchShape().choices, *all.begin()) > 0
               ? *all.begin()
               : "";
  }

  TextSet MainAccelerators(std::span<const Taint> taints) const {
    TextSet kinds;
    for (const Accelerator& accelerator : kAccelerators) {
      const bool allowed = maker_->types.empty() || AllowsDevices(*maker_, accelerator.name);
      const bool reserved = std::ranges::any_of(
          taints, [&](const Taint& taint) { return AcceleratorFor(taint.key) == &accelerator; });
      if (IsMeantFor(*maker_, accelerator.name) || (reserved && allowed))
        kinds.insert(accelerator.name);
    }
    return kinds;
  }

  string_view AcceleratorName(const TextSet& type_names, std::span<const Taint> taints) const {
    TextSet kinds = maker_ ? MainAccelerators(taints) : TextSet();
    // Outside AWS a type does not decide the devices, so only the built-in table counts here.
    const InstanceTypes built_in;
    const auto add_type = [&](string_view name) {
      if (const InstanceType* type = built_in.Find(name)) kinds.insert(type->accelerator);
    };
    std::ranges::for_each(type_names, add_type);
    for (const ClusterNode* node : nodes_) {
      add_type(node->labels[kInstanceTypeLabel].text());
      if (const Accelerator* kind = AdvertisedAccelerator(*node)) kinds.insert(kind->name);
    }
    kinds.erase("");
    return kinds.size() == 1 ? *kinds.begin() : "";
  }

  bool MayHaveDevices() const {
    const auto by_type = [](const InstanceType* type) { return !type->accelerator.empty(); };
    const auto by_node = [](const ClusterNode* node) {
      return AdvertisedAccelerator(*node) != nullptr;
    };
    return (maker_ && std::ranges::any_of(maker_->types, by_type)) ||
           std::ranges::any_of(nodes_, by_node);
  }

  // Whether judging by these types would be judging by the pool's real nodes.
  bool TypesDescribe(const TextSet& names, string_view accelerator) const {
    const auto agrees = [&](string_view name) {
      const InstanceType* type = types_.Find(name);
      return type != nullptr && type->accelerator == accelerator;
    };
    const auto is_typical = [&](const ClusterNode* node) {
      const Accelerator* kind = AdvertisedAccelerator(*node);
      return kind == nullptr || Advertised(*node, kind->resource) ==
                                    types_.Find(node->labels[kInstanceTypeLabel].text())->devices;
    };
    return !names.empty() && std::ranges::all_of(names, agrees) &&
           std::ranges::all_of(nodes_, is_typical);
  }

  // What a NodePool's Nodes have beyond its own taints are startup taints, or drift.
  std::vector<Taint> Taints(std::vector<Taint>& stray) const {
    std::vector<Taint> taints;
    const auto add = [](const Taint& taint, std::vector<Taint>& to) {
      if (!HasSlotOf(to, taint)) to.push_back(taint);
    };
    if (maker_) {
      for (const Taint& taint : maker_->taints) add(taint, taints);
      return taints;
    }
    std::map<std::pair<string_view, string_view>, size_t> counts;
    for (const ClusterNode* node : nodes_) {
      for (const Taint& taint : node->taints) ++counts[{taint.key, taint.effect}];
    }
    for (const ClusterNode* node : nodes_) {
      for (const Taint& taint : node->taints) {
        if (!IsPassingTaint(taint))
          add(taint, counts[{taint.key, taint.effect}] >= nodes_.size() ? taints : stray);
      }
    }
    return taints;
  }

  const std::vector<const ClusterNode*>& nodes_;
  const std::optional<NodeTemplate>& maker_;
  const InstanceTypes& types_;
};

// What is copied into the system config has to be valid there, and is better reported at its
// source.
void CheckCopiedValues(const ClusterSnapshot& snapshot, string_view pool_label,
                       Findings& findings) {
  const auto check = [&](string_view what, const Node& value, const Pattern& pattern) {
    if (!value.has_value() || pattern.matches(value.text())) return;
    findings.Report(Rule::kInvalidValue, value.origin(), "invalid ", what, " ", Quote(value.text()))
        .Help("use ", pattern.expected);
  };
  const auto check_taints = [&](std::span<const Taint> taints) {
    for (const Taint& taint : taints) {
      check("taint key", {taint.key, taint.origin}, kLabelKey);
      check("taint value", {taint.value, taint.origin}, kLabelValue);
    }
  };
  const std::array keys = {pool_label, kZoneLabel, kInstanceTypeLabel, kOsLabel};
  for (const ClusterNode& node : snapshot.nodes) {
    for (const string_view key : keys) check("label value", node.labels[key], kLabelValue);
    check_taints(node.taints);
  }
  for (const NodePool& pool : snapshot.node_pools) {
    check("NodePool name", pool.name, kLabelValue);
    for (const Requirement& requirement : pool.requirements) {
      if (std::ranges::count(keys, requirement.key.text()) == 0) continue;
      for (const Node& value : requirement.values.items()) check("label value", value, kLabelValue);
    }
    check_taints(pool.taints);
  }
}

}  // namespace

Survey SurveyPools(const ClusterSnapshot& snapshot, Arena& arena, Findings& findings) {
  Survey survey{.pool_label = ChoosePoolLabel(snapshot),
                .instance_type_specs = ObserveTypes(snapshot.nodes, arena)};
  CheckCopiedValues(snapshot, survey.pool_label.text(), findings);
  SystemConfig system;
  system.instance_types.Extend(survey.instance_type_specs, findings);

  std::map<string_view, PoolMembers> pools;
  for (const NodePool& pool : snapshot.node_pools)
    pools[pool.name.text()].maker = TemplateOfNodePool(pool, system);
  for (const ClusterNode& node : snapshot.nodes) {
    if (const Node& pool = node.labels[survey.pool_label.text()]; !pool.empty()) {
      pools[pool.text()].nodes.push_back(&node);
    } else {
      survey.outside_pools.push_back(node.name.text());
    }
  }
  std::vector<Entry> declared;
  declared.reserve(pools.size());
  for (const auto& [name, members] : pools) {
    const PoolSurveyor surveyor(members, system.instance_types);
    declared.push_back({name, surveyor.Declare(survey.remarks[name], arena)});
  }
  survey.node_pools = arena.Map(declared);
  return survey;
}

}  // namespace tronc
