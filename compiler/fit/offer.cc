#include "compiler/fit/offer.h"

#include <algorithm>

#include "compiler/fit/type_facts.h"
#include "schema/kube/names.h"
#include "schema/text.h"

namespace tronc {
namespace {

void Confine(Offer& offer, string_view key, const ValueSet& values, Origin origin) {
  Offer::Label& label = offer.labels[key];
  label = {label.values.Intersect(values), label.origin.Or(origin)};
}

void ListTypes(Offer& offer, std::vector<const InstanceType*> types) {
  std::erase_if(types, [&](const InstanceType* type) {
    return type == nullptr || std::ranges::any_of(offer.labels, [&](const auto& label) {
             const TypeLabel fact =
                 IsTypeLabel(label.first) ? LabelOfType(*type, label.first) : TypeLabel();
             return fact.known && !label.second.values.Contains(fact.value);
           });
  });
  offer.types = std::move(types);
}

Offer OfferOfElsewhere(const SystemConfig& system) {
  std::vector<Node> names;
  for (const Pool& pool : system.pools) names.push_back(pool.name);
  Offer offer{.doubt = "node_pools does not describe its nodes, and there is no --nodes"};
  Confine(offer, system.pool_label.text(),
          ValueSet::Of({.op = Operator::kNotIn, .values = Node::List(names)}), {});
  return offer;
}

}  // namespace

Offer OfferOfPool(const Pool& pool, const SystemConfig& system) {
  Offer offer{.kind = Offer::Kind::kPool,
              .name = "the pool " + Quote(pool.name.text()),
              .pool = &pool,
              .taints = pool.taints};
  const auto declare = [&](string_view key, const Node& values) {
    if (values.is_string() || !values.empty())
      Confine(offer, key, ValueSet::Only(TextsOf(values)), values.origin());
  };
  declare(system.pool_label.text(), pool.name);
  declare(kArchLabel, pool.arch);
  declare(kZoneLabel, pool.zones);
  declare(kInstanceTypeLabel, pool.instance_types);
  for (const auto& [key, values] : pool.labels.entries()) declare(key.text(), values);
  if (!offer.labels.contains(kOsLabel)) declare(kOsLabel, "linux");
  std::vector<const InstanceType*> types;
  for (const Node& name : pool.instance_types.items())
    types.push_back(system.instance_types.Find(name.text()));
  ListTypes(offer, std::move(types));
  return offer;
}

Offer OfferOfProvisioner(const Provisioner& provisioner, const SystemConfig& system) {
  Offer offer{.kind = Offer::Kind::kProvisioner,
              .name = "the NodePool " + Quote(provisioner.name.text()),
              .taints = provisioner.taints};
  Confine(offer, "karpenter.sh/nodepool", ValueSet::Only({provisioner.name.text()}),
          provisioner.name.origin());
  // A new node has a host name, and it is none that a pod could have named.
  Confine(offer, "kubernetes.io/hostname", ValueSet::Only({"(a new name)"}), {});
  for (const Requirement& requirement : provisioner.requirements) {
    Confine(offer, requirement.key.text(), ValueSet::Of(requirement), requirement.origin);
  }
  ListTypes(offer, system.instance_types.All());
  return offer;
}

std::vector<Offer> MakeOffers(const SystemConfig& system, const Inventory& inventory) {
  const string_view pool_label = system.pool_label.text();
  std::vector<Offer> offers;
  std::set<string_view> seen;
  for (const Machine& machine : inventory.machines) seen.insert(machine.labels[pool_label].text());
  for (const Provisioner& provisioner : inventory.provisioners) {
    const Offer& offer = offers.emplace_back(OfferOfProvisioner(provisioner, system));
    const auto label = offer.labels.find(pool_label);
    if (label == offer.labels.end() || !label->second.values.finite()) continue;
    seen.insert(label->second.values.values().begin(), label->second.values.values().end());
  }
  // A pool that the inventory does not show may be scaled to zero.
  for (const Pool& pool : system.pools) {
    if (seen.contains(pool.name.text())) continue;
    Offer& offer = offers.emplace_back(OfferOfPool(pool, system));
    if (inventory.given) offer.doubt = offer.name + " has no Node or NodePool in the inventory";
  }
  if (!inventory.given) offers.push_back(OfferOfElsewhere(system));
  return offers;
}

}  // namespace tronc
