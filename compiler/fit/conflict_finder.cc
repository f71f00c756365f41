#include "compiler/fit/conflict_finder.h"

#include <algorithm>
#include <iterator>

#include "absl/functional/function_ref.h"
#include "compiler/fit/type_facts.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

Matcher::Needs Without(Matcher::Needs needs, const Need* need) {
  std::erase(needs, need);
  return needs;
}

bool IsTaints(const Need* need) { return need->kind == Need::Kind::kTaints; }
bool IsArch(const Need* need) { return need->key.text() == kArchLabel; }
bool IsAccelerator(const Need* need) {
  return need->kind == Need::Kind::kResource && AcceleratorFor(need->key.text()) != nullptr;
}

std::vector<const TemplateFit*> Viable(std::span<const TemplateFit> templates) {
  std::vector<const TemplateFit*> viable;
  for (const TemplateFit& candidate : templates) {
    if (candidate.verdict != Verdict::kImpossible) viable.push_back(&candidate);
  }
  return viable;
}

void AddLimit(const Need& need, const NodeTemplate& candidate, std::vector<Fit::Limit>& limits) {
  constexpr size_t kMostLimits = 3;
  const bool by_type = need.kind == Need::Kind::kResource;
  const auto label = candidate.labels.find(by_type ? kInstanceTypeLabel : need.key.text());
  if (label == candidate.labels.end() || !label->second.origin || limits.size() >= kMostLimits ||
      std::ranges::count(limits, label->second.origin, &Fit::Limit::origin) > 0) {
    return;
  }
  const ValueSet& values = label->second.values;
  limits.push_back({label->second.origin, candidate.name,
                    values.finite() ? values.values() : std::vector<string_view>()});
}

string_view ArchOfSelected(const Need& need, const InstanceTypes& types) {
  if (need.key.text() != kInstanceTypeLabel || need.op != Operator::kIn || need.values.empty())
    return "";
  return types.ArchOf(need.values.items()[0].text());
}

std::vector<const InstanceType*> TypesOfTemplates(const Matcher::Reach& reach) {
  std::vector<const InstanceType*> types;
  for (const TemplateFit* candidate : Viable(reach.templates))
    types.insert(types.end(), candidate->types.begin(), candidate->types.end());
  return types;
}

// Offers each need to `take`, in order. A long list is first offered whole and then by halves, as
// nearly all of it will be taken.
void TakeInTurn(std::span<const Need* const> needs,
                absl::FunctionRef<bool(std::span<const Need* const>)> take) {
  constexpr size_t kFew = 16;
  if (needs.size() <= kFew) {
    for (size_t i = 0; i < needs.size(); ++i) take(needs.subspan(i, 1));
  } else if (!take(needs)) {
    TakeInTurn(needs.first(needs.size() / 2), take);
    TakeInTurn(needs.subspan(needs.size() / 2), take);
  }
}

}  // namespace

// Drops each need in turn, and leaves it out if the rest still fit nowhere.
ConflictFinder::Needs ConflictFinder::Minimize(Needs conflict, const Needs& order,
                                               const PodView& pod) const {
  TakeInTurn(order, [&](std::span<const Need* const> some) {
    const std::set<const Need*> dropped(some.begin(), some.end());
    Needs rest = conflict;
    std::erase_if(rest, [&](const Need* need) { return dropped.contains(need); });
    if (matcher_.MayReach(rest, pod)) return false;
    conflict = std::move(rest);
    return true;
  });
  return conflict;
}

ConflictFinder::Needs ConflictFinder::FindConflict(const Needs& all, const PodView& pod) const {
  // What other pools' nodes lack is beside the point if this one has none.
  if (matcher_.NamesPool(*all[0]) && !matcher_.MayReach({all[0]}, pod)) return {all[0]};
  Needs conflict = Minimize(all, all, pod);
  if (std::ranges::none_of(conflict, IsTaints)) return conflict;
  // Those may be another pool's taints. With the pool dropped last, the conflict is its own.
  Needs order = all;
  std::stable_partition(order.begin(), order.end(),
                        [this](const Need* need) { return !matcher_.NamesPool(*need); });
  return Minimize(all, order, pod);
}

// The candidates that the user aimed at: they meet `kept`, and as much of `wanted` as any does. A
// taint says nothing of the aim.
ConflictFinder::Reach ConflictFinder::FindClosest(Needs kept, const Needs& wanted,
                                                  const PodView& pod) const {
  Needs others = wanted;
  std::erase_if(others, [&](const Need* need) {
    return IsTaints(need) || std::ranges::count(kept, need) > 0;
  });
  TakeInTurn(others, [&](std::span<const Need* const> some) {
    kept.insert(kept.end(), some.begin(), some.end());
    if (matcher_.MayReach(kept, pod)) return true;
    kept.resize(kept.size() - some.size());
    return false;
  });
  return matcher_.Evaluate(kept, pod);
}

std::vector<const InstanceType*> ConflictFinder::TypesOfNodes(const Reach& reach) const {
  std::vector<const InstanceType*> types;
  for (const auto& [name, count] : index_.Tally(kInstanceTypeLabel, reach.nodes)) {
    if (const InstanceType* type = system_.instance_types.Find(name)) types.push_back(type);
  }
  return types;
}

Fit::Instead ConflictFinder::FindAmount(const Need& need, const Reach& closest) const {
  Quantity most = index_.Most(need.key.text(), closest.nodes);
  std::vector<const InstanceType*> types = TypesOfTemplates(closest);
  if (most >= need.amount) std::ranges::copy(TypesOfNodes(closest), std::back_inserter(types));
  for (const InstanceType* type : types) {
    const Quantity capacity = CapacityOfType(*type, need.key.text()).value_or(Quantity());
    most = std::max(most, capacity);
    if (capacity < need.amount || AllowsDeviceCount(*type, need)) continue;
    const std::vector<int> counts = type->DeviceCounts();
    const auto above = std::ranges::upper_bound(counts, need.amount, {}, Quantity::Whole);
    return Fit::OtherCounts{type->family(), above[-1], *above};
  }
  for (const TemplateFit* candidate : Viable(closest.templates)) {
    if (need.key.text() == "ephemeral-storage")
      most = std::max(most, candidate->candidate->disk.sure);
  }
  if (most >= need.amount) return {};  // A remark says what takes the rest.
  if (most == Quantity()) return Fit::Lacking{};
  return Fit::SmallerAmount{most};
}

Fit::Instead ConflictFinder::FindValues(const Need& need, const Reach& closest) const {
  std::set<string_view> values;
  for (const auto& [value, count] : index_.Tally(need.key.text(), closest.nodes))
    values.insert(value);
  for (const TemplateFit* candidate : Viable(closest.templates)) {
    const auto label = candidate->labels.find(need.key.text());
    if (label == candidate->labels.end() || !label->second.finite()) continue;
    values.insert(label->second.values().begin(), label->second.values().end());
  }
  std::vector<std::string> texts(values.begin(), values.end());
  if (matcher_.NamesPool(need) && need.op == Operator::kIn && !need.values.empty())
    return Fit::OtherPools{std::move(texts)};
  if (!texts.empty()) return Fit::OtherValues{std::move(texts)};
  return snapshot_.given ? Fit::Instead(Fit::Lacking{}) : Fit::Instead();
}

Fit::Instead ConflictFinder::FindOffer(const Need& need, const Reach& reach) const {
  if (need.kind == Need::Kind::kResource) return FindAmount(need, reach);
  return need.kind == Need::Kind::kLabel ? FindValues(need, reach) : Fit::Instead();
}

// Of the surest candidates, takes the one with the fewest taints in the way.
Fit::Instead ConflictFinder::FindTaints(const Reach& closest, const PodView& pod) const {
  Fit::Untolerated fewest;
  const auto consider = [&](std::span<const Taint> taints) {
    Fit::Untolerated found;
    for (const Taint& taint : taints) {
      if (taint.rejects() && !Tolerates(pod.tolerations, taint)) found.taints.push_back(&taint);
    }
    if (fewest.taints.empty() || found.taints.size() < fewest.taints.size())
      fewest = std::move(found);
  };
  for (size_t i = 0; i < closest.nodes.size(); ++i) {
    if (closest.nodes[i] != 0) consider(snapshot_.nodes[i].taints);
  }
  for (const TemplateFit* candidate : Viable(closest.templates)) {
    if (candidate->verdict == closest.verdict) consider(candidate->candidate->taints);
  }
  return fewest;
}

Fit::Instead ConflictFinder::FindInstead(const Need& need, const Needs& conflict,
                                         const Reach& closest, const PodView& pod) const {
  if (IsTaints(&need)) return FindTaints(closest, pod);
  Fit::Instead instead = FindOffer(need, closest);
  if (!std::holds_alternative<Fit::Lacking>(instead)) return instead;
  // The tainted nodes have it, or the taint would be no part of the conflict.
  if (std::ranges::any_of(conflict, IsTaints)) return {};
  return Fit::Lacking{.everywhere =
                          conflict.size() == 1 && std::holds_alternative<Fit::Lacking>(
                                                      FindOffer(need, matcher_.Evaluate({}, pod)))};
}

// Tries each declared pool, without the needs that the present pool brought with it.
std::vector<string_view> ConflictFinder::FindPools(const Needs& needs, const PodView& pod) const {
  if (needs.empty() || !matcher_.NamesPool(*needs[0])) return {};
  const Pool* present =
      needs[0]->values.empty() ? nullptr : system_.FindPool(needs[0]->values.items()[0].text());
  Needs portable = needs;
  std::erase_if(portable, [&](const Need* need) {
    return matcher_.NamesPool(*need) || IsTaints(need) ||
           (present != nullptr && present->arch.has_value() && IsArch(need) &&
            need->values.Contains(present->arch.text()));
  });
  const bool wants_device = std::ranges::any_of(needs, IsAccelerator);
  std::vector<string_view> names;
  for (const Pool* pool : matcher_.PoolsThatMeet(portable, pod)) {
    if (pool != present && pool->accelerator.has_value() == wants_device)
      names.push_back(pool->name.text());
  }
  return names;
}

// The families, besides those aimed at, with a type that has the pod's resources and architecture.
std::set<Fit::Family> ConflictFinder::FindFamilies(const Needs& needs, const Reach& closest,
                                                   const PodView& pod) const {
  Needs size = needs;
  std::erase_if(
      size, [](const Need* need) { return need->kind != Need::Kind::kResource && !IsArch(need); });
  const bool wants_device = std::ranges::any_of(needs, IsAccelerator);
  std::set<string_view> aimed_at;
  for (const auto& types : {TypesOfNodes(closest), TypesOfTemplates(closest)}) {
    for (const InstanceType* type : types) aimed_at.insert(type->family());
  }
  std::set<Fit::Family> families;
  for (const auto& [type, pool] : matcher_.TypesThatMeet(size, pod)) {
    if (!aimed_at.contains(type->family()) && (wants_device || type->accelerator.empty()))
      families.insert({type->family(), pool});
  }
  return families;
}

void ConflictFinder::Find(const PodView& pod, Fit& fit) const {
  const Needs all = matcher_.PoolFirst(pod.alternatives[0]);
  const Needs conflict = FindConflict(all, pod);
  const bool about_arch = conflict.size() == 2 && std::ranges::any_of(conflict, IsArch);
  for (const Need* need : conflict) {
    Fit::Culprit& culprit = fit.conflict.emplace_back(
        Fit::Culprit{static_cast<size_t>(need - pod.alternatives[0].data())});
    if (matcher_.NamesPool(*need) && conflict.size() > 1) continue;
    const Reach closest = FindClosest(Without(conflict, need), Without(all, need), pod);
    if (about_arch) culprit.arch = ArchOfSelected(*need, system_.instance_types);
    if (culprit.arch.empty()) culprit.instead = FindInstead(*need, conflict, closest, pod);
    if (need->kind == Need::Kind::kResource && std::ranges::none_of(conflict, IsTaints))
      fit.other_families = FindFamilies(all, closest, pod);
    if (!matcher_.NamesPool(*conflict[0]) || matcher_.NamesPool(*need)) continue;
    for (const TemplateFit* candidate : Viable(closest.templates))
      AddLimit(*need, *candidate->candidate, fit.limits);
  }
  fit.other_pools = FindPools(all, pod);
}

}  // namespace tronc
