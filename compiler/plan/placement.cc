#include "compiler/plan/placement.h"

#include <algorithm>
#include <array>

#include "schema/base/suggest.h"
#include "schema/kube/names.h"
#include "schema/tron/selectors.h"

namespace tronc {
namespace {

class Placer {
 public:
  Placer(const Action& action, const SystemConfig& system, Arena& arena, Findings& findings)
      : action_(action), system_(system), arena_(arena), findings_(findings) {}

  Placement Place() && {
    placement_.pool = system_.FindPool(action_.pool.text());
    placement_.intact = HasIntactInputs();
    AddLists();
    AddSelectors();
    AddPool();
    AddPoolAffinities();
    AddSpread();
    AddPreferences();
    AddTolerations();
    return std::move(placement_);
  }

 private:
  bool HasIntactInputs() const {
    return action_.written.is_map() && system_.CanPlace(action_.pool.text()) &&
           std::ranges::all_of(ActionTable(system_.conventions()).rows(), [&](const auto& row) {
             return !row.traits.places || (action_.*row.member).intact();
           });
  }

  Requirement Single(const Node& key, Operator op, const Node& value, Origin origin) {
    return {key, op, arena_.List({value}), origin};
  }

  Placement::Choice* FindSelector(string_view key) {
    const auto found = selector_places_.find(key);
    return found != selector_places_.end() ? &placement_.selectors[found->second] : nullptr;
  }

  void Select(Step step, const Node& key, const Node& value, Origin origin) {
    const Placement::Choice choice{Single(key, Operator::kIn, value, origin), step};
    Placement::Choice* earlier = FindSelector(key.text());
    if (earlier == nullptr) {
      selector_places_.emplace(key.text(), placement_.selectors.size());
      placement_.selectors.push_back(choice);
      return;
    }
    if (earlier->values != choice.values) {
      findings_
          .Report(Rule::kSelectorOverridden, earlier->origin, "the selector ", earlier->ToString(),
                  " is replaced by ", choice.ToString())
          .Loses()
          .Label("this selector has no effect")
          .Related(origin, step == Step::kPool ? "this action's pool wins" : "this selector wins")
          .Help(step == Step::kPool ? "remove the selector, and set `pool` instead"
                                    : "remove one of the two");
    }
    *earlier = choice;
  }

  void AddLists() {
    if (const auto allowed = action_.deploy_whitelist.items(); !allowed.empty()) {
      const Origin origin = action_.written.KeyOrigin("deploy_whitelist");
      placement_.Require(Step::kWhitelist,
                         {ResolveLabel(allowed[0], aliases_), Operator::kIn, allowed[1], origin});
    }
    for (const Node& pair : action_.deploy_blacklist.items()) {
      const Node key = ResolveLabel(pair.items()[0], aliases_);
      placement_.Require(Step::kBlacklist,
                         Single(key, Operator::kNotIn, pair.items()[1], pair.origin()));
    }
  }

  void ReportEmpty(const Entry& selector) {
    findings_
        .Report(Rule::kSelectorDropped, selector.key.origin(), "the selector ", selector.key.text(),
                " is an empty list, which allows every node")
        .Help("list the values to allow, or remove the key")
        .Loses();
  }

  void AddSelectors() {
    for (const Entry& selector : action_.node_selectors.entries()) {
      if (selector.value.is_string()) {
        Select(Step::kSelectors, ResolveLabel(selector.key, aliases_), selector.value,
               selector.key.origin());
      } else if (selector.value.empty()) {
        ReportEmpty(selector);
      } else if (const auto requirements =
                     ReadRequirements(selector, aliases_, arena_, findings_)) {
        placement_.RequireAll(Step::kSelectors, *requirements);
      } else {
        placement_.intact = false;
      }
    }
  }

  void AddPool() {
    if (action_.pool.absent()) return;
    Select(Step::kPool, system_.pool_label, action_.pool, action_.pool.origin());
    if (placement_.pool == nullptr) {
      ReportMisspeltPool();
      return;
    }
    const Node& arch = placement_.pool->arch;
    if (!arch.has_value()) return;
    // Both must hold, which is for the matcher to judge, and nodeSelector has room for only one.
    if (const Placement::Choice* own = FindSelector(kArchLabel);
        own != nullptr && !own->values.Contains(arch.text())) {
      placement_.affinities.push_back(*own);
      placement_.selectors.erase(placement_.selectors.begin() +
                                 (own - placement_.selectors.data()));
      selector_places_.clear();
      for (const Placement::Choice& one : placement_.selectors)
        selector_places_.emplace(one.key.text(), selector_places_.size());
    }
    Select(Step::kArch, kArchLabel, arch, arch.origin());
  }

  // Sites declare only the pools that need it, so only a near miss is worth a word.
  void ReportMisspeltPool() {
    const string_view name = action_.pool.text();
    if (action_.written["pool"].absent() || action_.runs_on == Executor::kSpark ||
        system_.affinities.contains(name))
      return;
    Speller speller(name, 2);
    for (const Pool& pool : system_.pools) speller.Consider(pool.name.text());
    for (const Entry& pool : system_.pool_node_affinities.entries())
      speller.Consider(pool.key.text());
    if (!speller.Suggestion()) return;
    findings_
        .Report(Rule::kUndeclaredPool, action_.pool.origin(), "the system config has no pool ",
                Quote(name))
        .Suggest(speller.Suggestion());
  }

  void AddPoolAffinities() {
    const auto found = system_.affinities.find(action_.pool.text());
    if (found == system_.affinities.end() || found->second.empty()) return;
    for (const auto& [key, value] : action_.node_selectors.entries()) {
      if (system_.zone_labels.Contains(key.text()))
        placement_.zone_key = placement_.zone_key.Or(key);
    }
    if (!system_.enable_tron_tsc.is_true()) {
      placement_.Skip(Step::kPoolAffinity, system_.enable_tron_tsc.origin(),
                      "enable_tron_tsc is off");
    } else if (placement_.zone_key.has_value()) {
      placement_.Skip(Step::kPoolAffinity, placement_.zone_key.origin(),
                      "the action chooses its own zones");
    } else {
      ReportZoneAliases(placement_.selectors, found->second[0]);
      ReportZoneAliases(placement_.affinities, found->second[0]);
      placement_.RequireAll(Step::kPoolAffinity, found->second);
    }
  }

  // PaaSTA looks for a zone label only in `node_selectors`, and before it applies aliases.
  void ReportZoneAliases(std::span<const Placement::Choice> choices, const Requirement& pools) {
    for (const Placement::Choice& choice : choices) {
      const bool own = choice.step == Step::kSelectors || choice.step == Step::kWhitelist;
      if (!own || !system_.zone_labels.Contains(choice.key.text())) continue;
      findings_
          .Report(Rule::kZoneAlias, choice.origin,
                  "this zone selector does not replace the zones of the pool ",
                  Quote(action_.pool.text()), ", so both apply")
          .Related(pools.origin, "the pool's zones")
          .Help("to replace them, write ", choice.key.text(), " under node_selectors");
    }
  }

  void AddSpread() {
    placement_.spread = system_.enable_tron_tsc;
    if (placement_.spread.is_true()) return;
    placement_.Skip(Step::kSpread, placement_.spread.origin(), "enable_tron_tsc is off");
  }

  void AddPreferences() {
    for (const Node& written : action_.node_selectors_preferred.items()) {
      Placement::Preference preference{written["weight"]};
      for (const Entry& selector : written["preferences"].entries()) {
        const auto& [key, value] = selector;
        if (value.is_list() && value.empty()) ReportEmpty(selector);
        const Entry listed{key, value.is_string() ? arena_.List({value}) : value};
        if (const auto read = ReadRequirements(listed, aliases_, arena_, findings_))
          std::ranges::copy(*read, std::back_inserter(preference.requirements));
      }
      if (!preference.requirements.empty()) placement_.preferences.push_back(std::move(preference));
    }
  }

  void AddTolerations() {
    if (placement_.pool != nullptr) {
      for (const Taint& taint : placement_.pool->taints) {
        placement_.tolerations.push_back(taint.ToToleration(arena_));
      }
    }
    for (const Node& own : action_.tolerations.items()) {
      placement_.tolerations.push_back(CanonicalToleration(own, arena_));
    }
  }

  const Action& action_;
  const SystemConfig& system_;
  Arena& arena_;
  Findings& findings_;
  LabelAliases aliases_ = system_.conventions().aliases;
  Placement placement_;
  absl::flat_hash_map<string_view, size_t> selector_places_;  // By label.
};

}  // namespace

string_view StepKey(Step step) {
  constexpr std::array<string_view, 7> kKeys = {
      "pool",           "node_pools",           "deploy_whitelist", "deploy_blacklist",
      "node_selectors", "pool_node_affinities", "enable_tron_tsc"};
  return kKeys[static_cast<size_t>(step)];
}

Placement PlaceAction(const Action& action, const SystemConfig& system, Arena& arena,
                      Findings& findings) {
  return Placer(action, system, arena, findings).Place();
}

}  // namespace tronc
