#include "compiler/fit/node_template.h"

#include <algorithm>

#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/type_facts.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

void Confine(NodeTemplate& candidate, string_view key, const ValueSet& values, Origin origin) {
  NodeTemplate::Label& label = candidate.labels[key];
  label = {label.values.Intersect(values), label.origin.Or(origin)};
}

void ListTypes(NodeTemplate& candidate, std::vector<const InstanceType*> types) {
  std::erase_if(types, [&](const InstanceType* type) {
    return type == nullptr || std::ranges::any_of(candidate.labels, [&](const auto& label) {
             const TypeLabel fact =
                 IsTypeLabel(label.first) ? LabelOfType(*type, label.first) : TypeLabel();
             return fact.known && !label.second.values.Contains(fact.value);
           });
  });
  candidate.types = std::move(types);
}

bool IsTooSmallForAutoMode(const InstanceType* type) {
  const string_view size = type->name.substr(type->name.find('.') + 1);
  return type->vcpus == 1 || size == "nano" || size == "micro" || size == "small";
}

NodeTemplate TemplateOfFaultyPool(const Pool& pool, const SystemConfig& system) {
  NodeTemplate candidate{
      .doubt = Reason{Reason::Kind::kFaultyPool, "the pool " + Quote(pool.name.text())}};
  Confine(candidate, system.pool_label.text(), ValueSet::Only({pool.name.text()}), {});
  return candidate;
}

NodeTemplate TemplateOfElsewhere(const SystemConfig& system) {
  std::vector<Node> names;
  for (const Pool& pool : system.pools) names.push_back(pool.name);
  NodeTemplate candidate{.doubt = Reason{Reason::Kind::kUndescribed}};
  Confine(candidate, system.pool_label.text(),
          ValueSet::Of({.op = Operator::kNotIn, .values = Node::List(names)}), {});
  return candidate;
}

void ProvideLabels(NodeTemplate& candidate, const ClusterSnapshot& snapshot) {
  auto& provided = candidate.provided;
  const auto fix = [&](string_view key, const std::vector<string_view>& values) {
    if (!values.empty()) provided[key] = {ValueSet::Only(values), {values.begin(), values.end()}};
  };
  provided[kCapacityTypeLabel] = {ValueSet::Only({"on-demand", "spot", "reserved"}),
                                  {"on-demand", "spot"}};
  provided[kOsLabel] = {ValueSet::Only({"linux", "windows"}), {"linux"}};
  if (const string_view os = OsOfNodeClass(candidate.node_class); !os.empty()) fix(kOsLabel, {os});
  if (candidate.node_pool->provider == Provider::kAws)
    fix("karpenter.k8s.aws/instance-tenancy", {"default", "dedicated"});
  if (candidate.node_pool->provider == Provider::kAutoMode) {
    fix(kOsLabel, {"linux"});
    fix("eks.amazonaws.com/compute-type", {"auto"});
  }
  for (const string_view key : {kZoneLabel, kZoneIdLabel, kRegionLabel}) {
    std::set<string_view>& proven = provided[key].proven;
    for (const ClusterNode& node : snapshot.nodes) {
      if (node.labels[kNodePoolLabel].text() == candidate.node_pool->name.text() &&
          node.labels[key].has_value())
        proven.insert(node.labels[key].text());
    }
  }
  for (const auto& [key, field] :
       {std::pair(kZoneLabel, "zone"), std::pair(kZoneIdLabel, "zoneID")}) {
    std::vector<string_view> values;
    for (const Node& subnet : candidate.node_class["status"]["subnets"].items()) {
      if (!subnet[field].empty()) values.push_back(subnet[field].text());
    }
    fix(key, values);
  }
  for (auto& [key, label] : candidate.labels) {
    if (const auto found = provided.find(key); found != provided.end())
      label.values = label.values.Intersect(found->second.all);
  }
}

// Follows the filter in Provisioner.NewScheduler. Readiness can come back, so it proves nothing.
void JudgeState(NodeTemplate& candidate) {
  const Node& object = candidate.node_pool->object;
  using enum Reason::Kind;
  const auto idle = [&](Origin origin, Reason::Kind why, string_view what = "") {
    candidate.idle = {origin, {why, candidate.name, std::string(what)}};
  };
  if (candidate.node_pool->provider == Provider::kOther)
    candidate.doubt = {kOtherCloud, candidate.name};
  for (const Node& condition : object["status"]["conditions"].items()) {
    if (condition["type"].text() == "Ready" && condition["status"].text() != "True")
      candidate.doubt = {kNotReady, candidate.name};
  }
  if (const Node& replicas = object["spec"]["replicas"]; replicas.is_int()) {
    candidate.doubt = {kFixedReplicas, candidate.name};
    if (replicas.integer() == 0) idle(replicas.origin(), kNoReplicas);
  }
  if (const Node& deleted = object["metadata"]["deletionTimestamp"]; deleted.has_value())
    idle(deleted.origin(), kBeingDeleted);
  for (const string_view key : {"cpu", "memory", "nodes"}) {
    const Node& limit = candidate.node_pool->limits[key];
    if (Quantity::FromNode(limit) == Quantity()) idle(limit.origin(), kZeroLimit);
  }
  for (const auto& [key, label] : candidate.labels) {
    if (!label.values.empty()) continue;
    // A label of the template that contradicts a requirement does not always stop Karpenter.
    const bool is_label = object["spec"]["template"]["metadata"]["labels"][key].has_value();
    if (is_label && !IsWellKnownLabel(candidate.node_pool->provider, key)) {
      candidate.doubt = {kUnmodelled, candidate.name,
                         absl::StrCat("the label and the requirement for ", key)};
    } else {
      idle(label.origin, kNoValue, key);
    }
  }
  for (const Taint& taint : candidate.node_pool->startup_taints) {
    if (std::ranges::any_of(candidate.taints,
                            [&](const Taint& other) { return taint.SameSlot(other); }))
      idle(taint.origin, kInvalidNodePool, "a taint that is also a startup taint");
  }
  for (const Node& test : object["spec"]["template"]["spec"]["requirements"].items()) {
    const string_view key = NormalizedLabel(test["key"].text());
    const Provider provider = candidate.node_pool->provider;
    if (key == "karpenter.k8s.aws/ec2nodeclass") idle(test.origin(), kInvalidNodePool, key);
    if (test["minValues"].is_int() && !IsWellKnownLabel(provider, key) &&
        !MayBeWellKnownLabel(provider, key))
      idle(test["minValues"].origin(), kNoSuchValues, key);
  }
}

NodeTemplate TemplateInCluster(const NodePool& node_pool, const SystemConfig& system,
                               const ClusterSnapshot& snapshot) {
  NodeTemplate candidate = TemplateOfNodePool(node_pool, system);
  candidate.node_class = FindNodeClass(node_pool, snapshot);
  candidate.disk = AllocatableDisk(candidate.node_class, node_pool.provider);
  ProvideLabels(candidate, snapshot);
  JudgeState(candidate);
  candidate.knows_daemons = snapshot.objects.Lists("DaemonSet");
  candidate.daemons = DaemonsOfNodePool(candidate, snapshot);
  candidate.offers = MakeOffers(candidate, snapshot);
  return candidate;
}

}  // namespace

Verdict AllowsLabel(const InstanceType& type, const Requirement& requirement) {
  const string_view key = NormalizedLabel(requirement.key.text());
  if (!IsTypeLabel(key)) return Verdict::kPossible;
  const TypeLabel label = LabelOfType(type, key);
  if (!label.known) return Verdict::kUnknown;
  return requirement.Matches(label.value) ? Verdict::kPossible : Verdict::kImpossible;
}

Verdict AllowsLabel(const NodeTemplate& candidate, const Requirement& requirement) {
  const string_view key = candidate.node_pool != nullptr ? NormalizedLabel(requirement.key.text())
                                                         : requirement.key.text();
  const ValueSet wanted = ValueSet::Of(requirement);
  const auto among = [&](const ValueSet& values) {
    return values.Intersect(wanted).empty() ? Verdict::kImpossible : Verdict::kPossible;
  };
  if (const auto label = candidate.labels.find(key); label != candidate.labels.end())
    return among(label->second.values);
  if (const auto label = candidate.provided.find(key); label != candidate.provided.end())
    return among(label->second.all);
  if (!IsTypeLabel(key) || candidate.types.empty())
    return wanted.Contains(std::nullopt) ? Verdict::kPossible : Verdict::kUnknown;
  Verdict best = Verdict::kImpossible;
  for (const InstanceType* type : candidate.types)
    best = std::max(best, AllowsLabel(*type, requirement));
  return best;
}

NodeTemplate TemplateOfPool(const Pool& pool, const SystemConfig& system) {
  NodeTemplate candidate{.kind = NodeTemplate::Kind::kPool,
                         .name = "the pool " + Quote(pool.name.text()),
                         .pool = &pool,
                         .taints = pool.taints};
  const auto declare = [&](string_view key, const Node& values) {
    if (values.is_string() || !values.empty())
      Confine(candidate, key, ValueSet::Only(TextsOf(values)), values.origin());
  };
  declare(system.pool_label.text(), pool.name);
  declare(kArchLabel, pool.arch);
  declare(kZoneLabel, pool.zones);
  declare(kInstanceTypeLabel, pool.instance_types);
  for (const auto& [key, values] : pool.labels.entries()) declare(key.text(), values);
  if (!candidate.labels.contains(kOsLabel)) declare(kOsLabel, "linux");
  std::vector<const InstanceType*> types;
  for (const Node& name : pool.instance_types.items())
    types.push_back(system.instance_types.Find(name.text()));
  ListTypes(candidate, std::move(types));
  return candidate;
}

NodeTemplate TemplateOfNodePool(const NodePool& node_pool, const SystemConfig& system) {
  NodeTemplate candidate{.kind = NodeTemplate::Kind::kNodePool,
                         .name = "the NodePool " + Quote(node_pool.name.text()),
                         .taints = node_pool.taints,
                         .node_pool = &node_pool};
  Confine(candidate, kNodePoolLabel, ValueSet::Only({node_pool.name.text()}),
          node_pool.name.origin());
  // A new node has a host name, and it is none that a pod could have named.
  Confine(candidate, kNodeHostLabel, ValueSet::Only({"(a new name)"}), {});
  for (const Requirement& requirement : node_pool.requirements) {
    Confine(candidate, NormalizedLabel(requirement.key.text()), ValueSet::Of(requirement),
            requirement.origin);
  }
  if (node_pool.provider != Provider::kOther) ListTypes(candidate, system.instance_types.All());
  if (node_pool.provider == Provider::kAutoMode)
    std::erase_if(candidate.types, IsTooSmallForAutoMode);
  return candidate;
}

std::vector<NodeTemplate> MakeTemplates(const SystemConfig& system,
                                        const ClusterSnapshot& snapshot) {
  const string_view pool_label = system.pool_label.text();
  std::vector<NodeTemplate> templates;
  std::set<string_view> seen;
  for (const ClusterNode& cluster_node : snapshot.nodes)
    seen.insert(cluster_node.labels[pool_label].text());
  for (const NodePool& node_pool : snapshot.node_pools) {
    const NodeTemplate& candidate =
        templates.emplace_back(TemplateInCluster(node_pool, system, snapshot));
    const auto label = candidate.labels.find(pool_label);
    if (label == candidate.labels.end() || !label->second.values.finite()) continue;
    seen.insert(label->second.values.values().begin(), label->second.values.values().end());
  }
  // A pool that the snapshot does not show may be scaled to zero.
  for (const Pool& pool : system.pools) {
    if (seen.contains(pool.name.text())) continue;
    NodeTemplate& candidate = templates.emplace_back(TemplateOfPool(pool, system));
    if (!pool.valid) candidate = TemplateOfFaultyPool(pool, system);
    if (snapshot.given) candidate.doubt = {Reason::Kind::kUnseenPool, candidate.name};
  }
  if (!snapshot.given) templates.push_back(TemplateOfElsewhere(system));
  for (const Node& foreign : snapshot.foreign_node_pools)
    templates.push_back({.doubt = Reason{Reason::Kind::kForeignNodePool, "",
                                         std::string(foreign["metadata"]["name"].text())}});
  // What could not be read may be a node of any pool.
  if (!snapshot.complete) templates.push_back({.doubt = Reason{Reason::Kind::kFaultySnapshot}});
  return templates;
}

}  // namespace tronc
