#include <algorithm>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "compiler/fit/headroom.h"
#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/karpenter_rules.h"
#include "compiler/fit/node_index.h"
#include "compiler/fit/node_template.h"
#include "compiler/fit/type_facts.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

// Provisioner.Validate drops a pod with such a need. A spread over hosts reads as Exists.
bool KarpenterRefuses(Provider provider, const Need& need) {
  if (need.kind == Need::Kind::kName) return !need.values.empty();
  return need.kind == Need::Kind::kLabel && IsRestrictedLabel(provider, need.key.text()) &&
         (need.key.text() != kNodeHostLabel || need.op != Operator::kExists);
}

class TemplateMatcher {
  using Kind = Reason::Kind;

 public:
  TemplateMatcher(const NodeTemplate& candidate, std::span<const Need* const> needs,
                  const PodView& pod, const SystemConfig& system)
      : candidate_(candidate),
        needs_(needs),
        pod_(pod),
        system_(system),
        fit_{.candidate = &candidate} {}

  TemplateFit Match() && {
    const std::optional<Objection> objection =
        provisions() && !candidate_.idle ? Object() : std::nullopt;
    MatchNeeds();
    if (!objection || fit_.verdict == Verdict::kImpossible) return std::move(fit_);
    if (objection->verdict == Verdict::kImpossible)
      return {.candidate = &candidate_, .remarks = {{{}, objection->reason}}};
    fit_.verdict = Verdict::kUnknown;
    fit_.doubts.insert(objection->reason);
    return std::move(fit_);
  }

 private:
  std::optional<Objection> Object() const {
    if (auto objection = FindObjection(pod_, candidate_)) return objection;
    const std::vector<Need>& last = pod_.alternatives.back();
    const auto is_of_last = [&](const Need* need) {
      return std::ranges::any_of(last, [&](const Need& one) { return &one == need; });
    };
    if (pod_.alternatives.size() == 1 || std::ranges::any_of(needs_, is_of_last))
      return std::nullopt;
    if (auto objection = FindObjectionToSoftRules(pod_, candidate_)) return objection;
    if (pod_.preference.empty()) return std::nullopt;
    std::vector<const Need*> more(needs_.begin(), needs_.end());
    for (const Need& need : pod_.preference) more.push_back(&need);
    TemplateMatcher stricter(candidate_, more, pod_, system_);
    stricter.MatchNeeds();
    if (stricter.fit_.verdict == Verdict::kPossible) return std::nullopt;
    return Objection{stricter.fit_.verdict, {Kind::kDroppedTerm}};
  }

  void MatchNeeds() { fit_ = FitOfNeeds(); }

  TemplateFit FitOfNeeds() {
    if (candidate_.idle) return {.candidate = &candidate_, .remarks = {*candidate_.idle}};
    for (const Need* need : needs_) {
      if (!Admits(*need))
        return {.candidate = &candidate_, .obstacle = need, .remarks = std::move(fit_.remarks)};
    }
    if (provisions() && RefusesAnotherTerm())
      return {.candidate = &candidate_, .remarks = std::move(fit_.remarks)};
    if (provisions()) ReviewOpenLabels();
    if (provisions()) ReviewZones();
    for (const auto& [key, label] : candidate_.labels) fit_.labels.try_emplace(key, label.values);
    if (candidate_.doubt) fit_.doubts.insert(*candidate_.doubt);
    const Verdict by_labels = fit_.doubts.empty() ? Verdict::kPossible : Verdict::kUnknown;
    const bool has_table = !provisions() || provider() != Provider::kOther;
    fit_.verdict = std::min(by_labels, has_table ? MatchTypes() : Verdict::kUnknown);
    if (provisions() && fit_.verdict == Verdict::kPossible && !MeetsMinValues())
      fit_.verdict = Verdict::kUnknown;
    if (fit_.verdict == Verdict::kImpossible) fit_.unprovided_labels.clear();
    if (!fit_.unprovided_labels.empty()) fit_.verdict = Verdict::kImpossible;
    return std::move(fit_);
  }

  bool provisions() const { return candidate_.kind == NodeTemplate::Kind::kNodePool; }
  Provider provider() const { return candidate_.node_pool->provider; }
  string_view KeyOf(const Need& need) const {
    return provisions() ? NormalizedLabel(need.key.text()) : need.key.text();
  }

  void Remark(Origin origin, Reason reason) {
    Fit::Remark remark{origin, std::move(reason)};
    if (std::ranges::count(fit_.remarks, remark) == 0) fit_.remarks.push_back(std::move(remark));
  }

  void RemarkLimit(const Node& key) {
    if (std::ranges::count(fit_.remarks, key.origin(), &Fit::Remark::origin) == 0)
      Remark(key.origin(), {Kind::kOverLimit, candidate_.name});
  }

  bool Refuses(const Need& need) {
    if (!KarpenterRefuses(provider(), need)) return false;
    Remark({}, {.kind = Kind::kRestrictedLabel, .what = std::string(need.key.text())});
    return true;
  }

  bool RefusesAnotherTerm() {
    return pod_.alternatives.size() > 1 &&
           std::ranges::any_of(pod_.alternatives, [&](const std::vector<Need>& needs) {
             return std::ranges::any_of(needs, [&](const Need& need) { return Refuses(need); });
           });
  }

  // For the labels of which the NodePool lists no values.
  void ReviewOpenLabels() {
    for (const Need* need : needs_) {
      if (need->kind != Need::Kind::kLabel || need->op == Operator::kExists) continue;
      const string_view key = KeyOf(*need);
      const auto own = candidate_.labels.find(key);
      if (own != candidate_.labels.end() && own->second.values.finite()) continue;
      const ValueSet& left = fit_.labels[key];
      if (const auto given = candidate_.provided.find(key); given != candidate_.provided.end()) {
        if (std::ranges::none_of(given->second.proven,
                                 [&](string_view value) { return left.Contains(value); }))
          Doubt(Kind::kUnprovenLabel, need->ToString());
      } else if (own != candidate_.labels.end() && need->op == Operator::kNotIn && !left.finite() &&
                 !IsWellKnownLabel(provider(), key)) {
        fit_.made_up_labels.emplace(key);
      }
    }
  }

  // Which zone has which id differs from account to account.
  void ReviewZones() {
    const auto is_listed = [&](string_view key) {
      const auto narrowed = fit_.labels.find(key);
      const auto own = candidate_.labels.find(key);
      return (narrowed != fit_.labels.end() && !candidate_.provided.at(key).all.values().empty() &&
              narrowed->second.values().size() < candidate_.provided.at(key).all.values().size()) ||
             (own != candidate_.labels.end() && own->second.values.finite());
    };
    if (!is_listed(kZoneLabel) || !is_listed(kZoneIdLabel)) return;
    const auto allows = [&](string_view key, const Node& value) {
      const auto narrowed = fit_.labels.find(key);
      return (narrowed != fit_.labels.end() ? narrowed->second : ValuesOf(key))
          .Contains(value.text());
    };
    if (std::ranges::none_of(
            candidate_.node_class["status"]["subnets"].items(), [&](const Node& subnet) {
              return allows(kZoneLabel, subnet["zone"]) && allows(kZoneIdLabel, subnet["zoneID"]);
            }))
      Doubt(Kind::kUnmodelled, "a zone and a zone id that no subnet is known to have together");
  }

  // Too few values prove nothing, since Karpenter can be set to relax minValues.
  bool MeetsMinValues() {
    for (const Node& test :
         candidate_.node_pool->object["spec"]["template"]["spec"]["requirements"].items()) {
      const string_view key = NormalizedLabel(test["key"].text());
      if (!test["minValues"].is_int()) continue;
      std::set<std::string> values;
      // A spread or an affinity leaves one value.
      if (const ValueSet& left = fit_.labels[key];
          !IsTypeLabel(key) && left.finite() && !HasTopologyKey(key))
        values.insert(left.values().begin(), left.values().end());
      for (const InstanceType* type : sure_types_) {
        if (const TypeLabel label = LabelOfType(*type, key); label.value)
          values.insert(*label.value);
      }
      if (std::max<int64_t>(std::ssize(values), 1) >= test["minValues"].integer()) continue;
      Doubt(Kind::kMinValues, key, absl::StrCat(test["minValues"].integer()));
      return false;
    }
    return true;
  }

  bool HasTopologyKey(string_view key) const {
    return !pod_.spec["affinity"]["podAffinity"].empty() ||
           std::ranges::any_of(pod_.spec["topologySpreadConstraints"].items(),
                               [&](const Node& one) { return one["topologyKey"].text() == key; });
  }

  bool WithinLimits(const Need& need) {
    for (const auto& [key, limit] : candidate_.node_pool->limits.entries()) {
      if (key.text() != need.key.text() ||
          need.amount <= Quantity::FromNode(limit).value_or(need.amount))
        continue;
      RemarkLimit(key);
      return false;
    }
    return true;
  }

  bool WithinDisk(const Need& need) {
    const std::optional<Quantity>& most = candidate_.disk.most;
    if (need.key.text() != "ephemeral-storage" || !most || need.amount <= *most) return true;
    Remark(candidate_.node_class["metadata"]["name"].origin(), {Kind::kDiskSize});
    return false;
  }

  void Doubt(Kind kind, string_view what = "", std::string amount = "") {
    if (candidate_.kind != NodeTemplate::Kind::kElsewhere)
      fit_.doubts.insert({kind, candidate_.name, std::string(what), std::move(amount)});
  }

  // Only Karpenter's nodes are sure to have Karpenter's labels.
  bool TypeDecides(string_view key) const {
    return IsTypeLabel(key) && IsWellKnownLabel(provisions() ? provider() : Provider::kOther, key);
  }

  ValueSet ValuesOf(string_view key) {
    if (const auto found = candidate_.labels.find(key); found != candidate_.labels.end())
      return found->second.values;
    if (TypeDecides(key)) return {};
    if (const auto found = candidate_.provided.find(key); found != candidate_.provided.end())
      return found->second.all;
    if (provisions() && !IsWellKnownLabel(provider(), key) && !MayBeWellKnownLabel(provider(), key))
      return ValueSet::Absent();
    Doubt(Kind::kUndeclaredLabel, key);
    return {};
  }

  bool AdmitsLabel(const Need& need) {
    const string_view key = KeyOf(need);
    const auto [slot, is_new] = fit_.labels.try_emplace(key);
    if (is_new) slot->second = ValuesOf(key);
    const ValueSet wanted = ValueSet::Of(need);
    if (provisions() && !candidate_.labels.contains(key) && key != system_.pool_label.text() &&
        slot->second.finite() && slot->second.Contains(std::nullopt) &&
        !wanted.Contains(std::nullopt)) {
      // With NotIn beside it, Karpenter takes the requirement for one that an absent label meets.
      const bool excused =
          need.op == Operator::kExists && std::ranges::any_of(needs_, [&](const Need* other) {
            return other->key == need.key && other->op == Operator::kNotIn;
          });
      if (excused) Doubt(Kind::kUnmodelled, need.ToString());
      if (!excused) fit_.unprovided_labels.emplace(key);
      return true;
    }
    slot->second.Narrow(wanted);
    return !slot->second.empty();
  }

  bool Admits(const Need& need) {
    if (provisions() && Refuses(need)) return false;
    if (provisions() && need.kind == Need::Kind::kResource &&
        !(WithinLimits(need) && WithinDisk(need)))
      return false;
    switch (need.kind) {
      case Need::Kind::kLabel:
        return AdmitsLabel(need);
      case Need::Kind::kName:
        if (!provisions()) Doubt(Kind::kUnknownNames);
        return need.op == Operator::kNotIn || (!provisions() && !need.values.empty());
      case Need::Kind::kTaints:
        return FindUntolerated(candidate_.taints, pod_) == nullptr;
      default:
        const Accelerator* maker = AcceleratorFor(need.key.text());
        return maker == nullptr || candidate_.pool == nullptr ||
               !candidate_.pool->accelerator.has_value() ||
               candidate_.pool->accelerator.text() == maker->name;
    }
  }

  Verdict MeetsAmount(const InstanceType& type, const Need& need) {
    const string_view key = need.key.text();
    // These are a site's choice, and no fact about a type.
    if ((key == "pods" || key == "ephemeral-storage") && !provisions()) return Verdict::kPossible;
    const Bounds has = AllocatableOf(candidate_, type, key, system_);
    if (has.most && (need.amount > *has.most || !AllowsDeviceCount(type, need)))
      return Verdict::kImpossible;
    const auto& daemons = OfferOf(candidate_, type).daemons;
    const auto found = daemons.find(key);
    const TypeOffer::Taken taken = found != daemons.end() ? found->second : TypeOffer::Taken();
    if (has.most && need.amount + taken.surely > *has.most) {
      Remark({}, {Kind::kDaemonsTake, candidate_.name, std::string(key),
                  DescribeAmount(key, taken.surely)});
      return Verdict::kImpossible;
    }
    const std::optional<Quantity> reserved =
        key == "pods" ? Quantity() : ReservedByKubelet(candidate_.node_class, key);
    return reserved && need.amount + taken.perhaps + *reserved <= has.sure ? Verdict::kPossible
                                                                           : Verdict::kUnknown;
  }

  Verdict Meets(const InstanceType& type, const Need& need) {
    if (need.kind == Need::Kind::kResource) return MeetsAmount(type, need);
    const string_view key = KeyOf(need);
    if (need.kind != Need::Kind::kLabel || !TypeDecides(key)) return Verdict::kPossible;
    const TypeLabel label = LabelOfType(type, key);
    if (label.known) return need.Matches(label.value) ? Verdict::kPossible : Verdict::kImpossible;
    return !provisions() && candidate_.labels.contains(key) ? Verdict::kPossible
                                                            : Verdict::kUnknown;
  }

  void DoubtNeed(const Need& need) {
    const string_view key = need.key.text();
    if (key == "memory" || key == "cpu" || key == "ephemeral-storage") {
      Doubt(key == "ephemeral-storage" ? Kind::kUnknownDisk : Kind::kOverEstimate, key,
            DescribeAmount(key, need.amount));
    } else if (candidate_.kind != NodeTemplate::Kind::kElsewhere) {
      fit_.doubts.insert({.kind = Kind::kUnknownAmount, .what = std::string(key)});
    }
  }

  // For a type that meets every need.
  Fit::Assumptions Assume(const InstanceType& type) const {
    Fit::Assumptions assumptions;
    for (const Need* need : needs_) {
      if (need->kind != Need::Kind::kResource) continue;
      const string_view key = need->key.text();
      Quantity known;
      Quantity taken;
      if (key == "ephemeral-storage" && !provisions()) {
        known = AllocatableDisk(kAbsent, Provider::kAws).sure;
      } else if ((key == "cpu" || key == "memory") && !candidate_.knows_daemons) {
        known = AllocatableOf(candidate_, type, key, system_).sure;
        taken = DaemonAllowance(key) +
                ReservedByKubelet(candidate_.node_class, key).value_or(Quantity());
      } else {
        continue;
      }
      if (need->amount + taken > known)
        assumptions.push_back({std::string(key), need->amount, known});
    }
    return assumptions;
  }

  Verdict MatchType(const InstanceType& type, bool known) {
    const Need* open = nullptr;
    for (const Need* need : needs_) {
      const Verdict verdict = Meets(type, *need);
      if (verdict == Verdict::kUnknown) open = need;
      if (verdict != Verdict::kImpossible) continue;
      if (known) fit_.rejected_types[need].push_back(type.name);
      return Verdict::kImpossible;
    }
    const TypeOffer& offer = OfferOf(candidate_, type);
    // Karpenter wants room for all that the DaemonSets ask for, whether the pod does or not.
    bool crowded = false;
    for (const auto& [resource, taken] : offer.daemons) {
      if (std::ranges::any_of(
              needs_, [&name = resource](const Need* need) { return need->key.text() == name; }))
        continue;
      const Verdict verdict = MeetsAmount(type, {{.key = resource}, Need::Kind::kResource});
      if (verdict == Verdict::kImpossible) return verdict;
      crowded = crowded || verdict == Verdict::kUnknown;
    }
    if (offer.exceeded_limit.has_value()) {
      RemarkLimit(offer.exceeded_limit);
      return Verdict::kImpossible;
    }
    if (!type.arch.empty()) fit_.architectures.insert(type.arch);
    if (type.arch.empty()) fit_.has_type_of_unknown_arch = true;
    if (!known) {
      fit_.doubts.insert({.kind = Kind::kUnknownType, .what = std::string(type.name)});
      return Verdict::kUnknown;
    }
    fit_.types.push_back(&type);
    if (open != nullptr) DoubtNeed(*open);
    if (!offer.undecided.empty()) Doubt(Kind::kUndecidedTypes, offer.undecided);
    if (crowded) Doubt(Kind::kUnmodelled, "what the DaemonSets ask for");
    if (open != nullptr || crowded || !offer.undecided.empty()) return Verdict::kUnknown;
    sure_types_.push_back(&type);
    if (!fit_.assumptions || !fit_.assumptions->empty()) KeepSurer(Assume(type), fit_.assumptions);
    return Verdict::kPossible;
  }

  bool AllAre(string_view key, absl::FunctionRef<bool(string_view)> test) const {
    const auto found = fit_.labels.find(key);
    return found != fit_.labels.end() && found->second.finite() &&
           std::ranges::all_of(found->second.values(), test);
  }

  // The table has every size of its families, but AWS keeps adding families.
  bool OtherTypesMayFit() const {
    const auto in_table = [&](string_view family) {
      return std::ranges::count(system_.instance_types.All(), family, &InstanceType::family) > 0;
    };
    const auto general = [](string_view category) {
      return category.size() == 1 && absl::StrContains("cmrt", category);
    };
    const bool wants_device = std::ranges::any_of(needs_, [](const Need* need) {
      return need->kind == Need::Kind::kResource && AcceleratorFor(need->key.text()) != nullptr;
    });
    if (!provisions()) return true;
    const string_view prefix =
        provider() == Provider::kAws ? kKarpenterTypePrefix : kAutoModeTypePrefix;
    return !AllAre(absl::StrCat(prefix, "family"), in_table) &&
           !(wants_device && AllAre(absl::StrCat(prefix, "category"), general));
  }

  Verdict MatchTypes() {
    Verdict best = Verdict::kImpossible;
    for (const InstanceType* type : candidate_.types) best = std::max(best, MatchType(*type, true));
    const ValueSet& allowed = fit_.labels[kInstanceTypeLabel];
    if (!allowed.finite()) {
      if (best == Verdict::kPossible || !OtherTypesMayFit()) return best;
      Doubt(provisions() ? Kind::kUnknownTypes : Kind::kNoTypes);
      return Verdict::kUnknown;
    }
    // A pod that wants no type label at all is not for the types to judge.
    if (allowed.Contains(std::nullopt)) best = std::max(best, Verdict::kUnknown);
    const bool listed = provisions() || candidate_.labels.contains(kInstanceTypeLabel);
    for (const string_view name : allowed.values()) {
      const InstanceType* type = system_.instance_types.Find(name);
      const InstanceType unknown{.name = name, .arch = system_.instance_types.ArchOf(name)};
      const string_view arch = unknown.arch;
      if ((type != nullptr && listed) || (!arch.empty() && !fit_.labels[kArchLabel].Contains(arch)))
        continue;
      const Verdict verdict = MatchType(type != nullptr ? *type : unknown, type != nullptr);
      best = std::max(best, std::min(verdict, Verdict::kUnknown));
    }
    if (!listed) Doubt(Kind::kNoTypes);
    return best;
  }

  const NodeTemplate& candidate_;
  std::span<const Need* const> needs_;
  const PodView& pod_;
  const SystemConfig& system_;
  TemplateFit fit_;
  std::vector<const InstanceType*> sure_types_;
};

}  // namespace

TemplateFit MatchTemplate(const NodeTemplate& candidate, std::span<const Need* const> needs,
                          const PodView& pod, const SystemConfig& system) {
  return TemplateMatcher(candidate, needs, pod, system).Match();
}

}  // namespace tronc
