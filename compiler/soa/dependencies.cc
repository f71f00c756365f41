#include "compiler/soa/dependencies.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "schema/base/suggest.h"

namespace tronc {
namespace {

class DependencyGraph {
 public:
  DependencyGraph(const Job& job, Findings& findings)
      : actions_(job.actions), findings_(findings), states_(job.actions.size()) {
    for (size_t i = 0; i < actions_.size(); ++i) {
      if (!actions_[i].cleanup) indexes_.emplace(actions_[i].name.text(), i);
    }
  }

  void Check() {
    for (size_t i = 0; i < actions_.size(); ++i) {
      if (!actions_[i].cleanup && states_[i] == State::kNew) Walk(i);
    }
  }

 private:
  enum class State : uint8_t { kNew, kOnPath, kDone };
  struct Visit {
    size_t action;
    size_t next = 0;  // Of its `requires`.
  };

  // Depth first, with a stack of its own, because a chain can be thousands of actions long.
  void Walk(size_t start) {
    std::vector<Visit> path = {{start}};
    states_[start] = State::kOnPath;
    bool reported = false;
    while (!path.empty()) {
      const Action& action = actions_[path.back().action];
      if (path.back().next == action.prerequisites.size()) {
        states_[path.back().action] = State::kDone;
        path.pop_back();
        continue;
      }
      const Node& name = action.prerequisites.items()[path.back().next++];
      const auto found = indexes_.find(name.text());
      if (found == indexes_.end()) {
        ReportUnknown(name, action);
      } else if (states_[found->second] == State::kNew) {
        states_[found->second] = State::kOnPath;
        path.push_back({found->second});
      } else if (states_[found->second] == State::kOnPath && !std::exchange(reported, true)) {
        ReportCycle({std::ranges::find(path, found->second, &Visit::action), path.end()});
      }
    }
  }

  void ReportUnknown(const Node& name, const Action& action) {
    Speller speller(name.text());
    if (MaySuggest(findings_, indexes_.size())) {
      for (const auto& [other, index] : indexes_) {
        if (other != action.name.text()) speller.Consider(other);
      }
    }
    const Findings::Scope scope(findings_, action.subject, name.origin());
    findings_
        .Report(Rule::kInvalidDependency, name.origin(), "this action requires ",
                Quote(name.text()), ", which is not an action of this job")
        .Suggest(speller.Suggestion(), "to wait for another job, use triggered_by");
  }

  void ReportCycle(std::vector<Visit> cycle) {
    std::rotate(cycle.begin(), std::ranges::min_element(cycle, {}, &Visit::action), cycle.end());
    constexpr size_t kMostShown = 6;
    const auto edge = [&](const Visit& visit) {
      return actions_[visit.action].prerequisites.items()[visit.next - 1];
    };
    const std::span<const Visit> shown = std::span(cycle).first(std::min(cycle.size(), kMostShown));
    std::string names;
    for (const Visit& visit : shown)
      absl::StrAppend(&names, actions_[visit.action].name.text(), " -> ");
    if (shown.size() < cycle.size())
      absl::StrAppend(&names, cycle.size() - shown.size(), " more -> ");
    Finding& finding =
        findings_.Report(Rule::kDependencyCycle, edge(cycle[0]).origin(),
                         "actions wait for each other: ", names, edge(cycle.back()).text());
    for (const Visit& visit : shown) {
      finding.Related(edge(visit).origin(), actions_[visit.action].name.text(), " requires ",
                      edge(visit).text());
    }
    finding.Help("remove one of these dependencies");
  }

  std::span<const Action> actions_;
  Findings& findings_;
  absl::flat_hash_map<string_view, size_t> indexes_;
  std::vector<State> states_;
};

}  // namespace

void LinkDependants(Job& job) {
  if (std::ranges::all_of(job.actions, [](const Action& one) { return one.prerequisites.empty(); }))
    return;
  absl::flat_hash_map<string_view, Action*> by_name;
  for (Action& action : job.actions) {
    if (!action.cleanup) by_name.emplace(action.name.text(), &action);
  }
  for (size_t i = 0; i < job.actions.size() && !job.actions[i].cleanup; ++i) {
    for (const Node& name : job.actions[i].prerequisites.items()) {
      if (const auto found = by_name.find(name.text()); found != by_name.end())
        found->second->dependants.push_back({i, name.origin()});
    }
  }
}

void VisitDependants(const Job& job, const Action& action,
                     absl::FunctionRef<bool(const Action&)> visit) {
  for (std::vector<const Action*> pending = {&action}; !pending.empty();) {
    const Action& last = *pending.back();
    pending.pop_back();
    for (const Action::Dependant& next : last.dependants) {
      if (visit(job.actions[next.index])) pending.push_back(&job.actions[next.index]);
    }
  }
}

void CheckDependencies(const Job& job, Findings& findings) {
  if (std::ranges::all_of(job.actions, [](const Action& a) { return a.prerequisites.absent(); }))
    return;
  DependencyGraph(job, findings).Check();
  if (const Action& last = job.actions.back(); last.cleanup && last.prerequisites.has_value()) {
    findings
        .Report(Rule::kInvalidDependency, last.written.KeyOrigin("requires"),
                "the cleanup action cannot have requires")
        .Help("remove it: cleanup always runs after every other action");
  }
}

}  // namespace tronc
