#include "compiler/fit/type_offer.h"

#include <algorithm>

#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/node_index.h"
#include "compiler/fit/node_template.h"
#include "compiler/fit/type_facts.h"

namespace tronc {
namespace {

// Requirements.Compatible: whether the NodePool leaves room for such a label.
bool NodePoolAllows(const NodeTemplate& candidate, const Requirement& requirement) {
  const string_view key = requirement.key.text();
  if (key == "karpenter.sh/initialized" || key == "karpenter.sh/registered")
    return requirement.Matches("true");
  const Verdict verdict = AllowsLabel(candidate, requirement);
  if (verdict != Verdict::kUnknown) return verdict == Verdict::kPossible;
  return IsWellKnownLabel(candidate.node_pool->provider, NormalizedLabel(requirement.key.text()));
}

// With only the terms that the NodePool allows.
PodView ViewOfDaemon(const Node& daemon, const NodeTemplate& candidate) {
  PodView pod = PodView::FromSpec(daemon["spec"], /*daemon=*/true);
  std::erase_if(pod.alternatives, [&](const std::vector<Need>& needs) {
    return std::ranges::any_of(needs, [&](const Need& need) {
      return need.kind == Need::Kind::kLabel && !NodePoolAllows(candidate, need);
    });
  });
  return pod;
}

// A cluster is in one region, and nothing may have said which.
bool IsUnsureOfRegion(const Need& need, const NodeTemplate& candidate) {
  return NormalizedLabel(need.key.text()) == kRegionLabel && need.op != Operator::kExists &&
         !candidate.labels.contains(kRegionLabel);
}

void CountDaemon(const PodView& daemon, const NodeTemplate& candidate, const InstanceType& type,
                 TypeOffer& offer) {
  Verdict runs = Verdict::kImpossible;
  for (const std::vector<Need>& needs : daemon.alternatives) {
    Verdict term = Verdict::kPossible;
    for (const Need& need : needs) {
      if (need.kind == Need::Kind::kLabel)
        term = std::min(
            term, IsUnsureOfRegion(need, candidate) ? Verdict::kUnknown : AllowsLabel(type, need));
    }
    runs = std::max(runs, term);
  }
  if (runs == Verdict::kImpossible) return;
  for (const Need& need : daemon.alternatives[0]) {
    if (need.kind != Need::Kind::kResource) continue;
    TypeOffer::Taken& taken = offer.daemons[need.key.text()];
    taken.perhaps = taken.perhaps + need.amount;
    if (runs == Verdict::kPossible) taken.surely = taken.surely + need.amount;
  }
}

bool OverlayMayApply(const Node& overlay, const NodeTemplate& candidate, const InstanceType& type) {
  return std::ranges::all_of(overlay["spec"]["requirements"].items(), [&](const Node& test) {
    const std::optional<Operator> op = ParseOperator(test["operator"].text());
    if (!op) return true;
    const Requirement requirement{test["key"], *op, test["values"], test.origin()};
    return NodePoolAllows(candidate, requirement) &&
           AllowsLabel(type, requirement) != Verdict::kImpossible;
  });
}

// filterByRemainingResources compares the whole capacity. Its first guess at memory is 7.5% less
// than the nominal size.
void ApplyLimits(const NodeTemplate& candidate, const InstanceType& type, TypeOffer& offer) {
  for (const auto& [key, written] : candidate.node_pool->limits.entries()) {
    const std::optional<Quantity> limit = Quantity::FromNode(written);
    std::optional<Quantity> least = CapacityOfType(type, key.text());
    if (key.text() == "ephemeral-storage") least = candidate.disk.sure;
    if (!limit || !least) continue;
    Quantity most = *least;
    if (key.text() == "cpu") least = most = std::max(most, Quantity::Whole(type.vcpus));
    if (key.text() == "memory") most = std::max(most, Quantity::Mebibytes(type.memory_mib));
    if (*least > *limit) offer.exceeded_limit = key;
    if (most > *limit) offer.undecided = key.text();
  }
}

Bounds BoundsOfType(const NodeTemplate& candidate, const InstanceType& type, string_view resource,
                    const SystemConfig& system) {
  if (resource == "ephemeral-storage") return candidate.disk;
  if (resource == "pods") {
    // The table's figure is the least that its network interfaces allow. A site may raise it.
    const Node& chosen = candidate.node_class["spec"]["kubelet"]["maxPods"];
    const Quantity slots = Quantity::Whole(chosen.is_int()     ? chosen.integer()
                                           : type.max_pods > 0 ? type.max_pods
                                                               : 110);
    return {slots, candidate.node_class.has_value() ? std::optional(slots) : std::nullopt};
  }
  const std::optional<Quantity> capacity = CapacityOfType(type, resource);
  if (!capacity) return {};
  // The table's memory is Karpenter's low first guess, which it corrects once it has seen a node.
  if (resource == "memory" && system.instance_type_specs[type.name]["mem"].absent())
    return {*capacity, std::max(*capacity, Quantity::Mebibytes(type.memory_mib))};
  if (resource == "cpu" &&
      candidate.node_class["spec"]["kubelet"]["kubeReserved"]["cpu"].has_value())
    return {*capacity, std::max(*capacity, Quantity::Whole(type.vcpus))};
  return {*capacity, *capacity};
}

}  // namespace

std::vector<Node> DaemonsOfNodePool(const NodeTemplate& candidate,
                                    const ClusterSnapshot& snapshot) {
  std::vector<Node> daemons;
  for (const Node& object : snapshot.objects.All("DaemonSet")) {
    const PodView pod = ViewOfDaemon(object["spec"]["template"], candidate);
    if (!pod.alternatives.empty() && FindUntolerated(candidate.taints, pod) == nullptr)
      daemons.push_back(object["spec"]["template"]);
  }
  return daemons;
}

std::map<const InstanceType*, TypeOffer> MakeOffers(const NodeTemplate& candidate,
                                                    const ClusterSnapshot& snapshot) {
  std::vector<PodView> daemons;
  for (const Node& daemon : candidate.daemons) daemons.push_back(ViewOfDaemon(daemon, candidate));
  const std::vector<Node> overlays = snapshot.objects.All("NodeOverlay");
  std::map<const InstanceType*, TypeOffer> offers;
  for (const InstanceType* type : candidate.types) {
    TypeOffer& offer = offers[type];
    for (const PodView& daemon : daemons) CountDaemon(daemon, candidate, *type, offer);
    for (const Node& overlay : overlays) {
      if (OverlayMayApply(overlay, candidate, *type))
        offer.overlays.push_back(overlay["spec"]["capacity"]);
    }
    ApplyLimits(candidate, *type, offer);
    for (const auto& [key, label] : candidate.labels) {
      if (IsTypeLabel(key) && !LabelOfType(*type, key).known) offer.undecided = key;
    }
  }
  return offers;
}

const TypeOffer& OfferOf(const NodeTemplate& candidate, const InstanceType& type) {
  static const TypeOffer kWhole;
  const auto found = candidate.offers.find(&type);
  return found != candidate.offers.end() ? found->second : kWhole;
}

Bounds AllocatableOf(const NodeTemplate& candidate, const InstanceType& type, string_view resource,
                     const SystemConfig& system) {
  Bounds bounds = BoundsOfType(candidate, type, resource, system);
  // An overlay counts only behind a feature gate, and only a device plugin can make it true.
  for (const Node& capacity : OfferOf(candidate, type).overlays) {
    const std::optional<Quantity> amount = Quantity::FromNode(capacity[resource]);
    if (!amount) continue;
    bounds.sure = std::min(bounds.sure, *amount);
    if (bounds.most) bounds.most = std::max(*bounds.most, *amount);
  }
  return bounds;
}

}  // namespace tronc
