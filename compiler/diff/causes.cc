#include "compiler/diff/causes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_join.h"
#include "compiler/diff/faults.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

using CauseKind = DiffCause::Kind;

// Faults of one rule differ in cause if they are at different keys. A name is no such key.
string_view KeyAtFault(const Diagnostic& fault) {
  const string_view key = LastKey(fault);
  const bool is_name = std::ranges::any_of(
      fault.subjects, [&](const Subject& one) { return key == one.action || key == one.job; });
  return is_name ? "" : key;
}

// For a cause of which only the faults tell.
void DescribeByFaults(DiffCause& cause) {
  const Diagnostic& first = *cause.places[0].fault;
  std::set<string_view> messages;
  std::vector<std::string> shared_help = first.help;
  for (const DiffCause::Place& place : cause.places) {
    messages.insert(place.fault->message);
    std::erase_if(shared_help, [&](const std::string& help) {
      return std::ranges::count(place.fault->help, help) == 0;
    });
  }
  cause.text = first.message;
  if (messages.size() > 1)
    absl::StrAppend(&cause.text, " (and ", Count(messages.size() - 1, "similar fault"), ")");
  if (!shared_help.empty()) {
    cause.repair = absl::StrJoin(shared_help, "; ");
  } else if (!first.help.empty()) {
    cause.repair = "for the first, " + absl::StrJoin(first.help, "; ");
  } else {
    cause.repair = absl::StrCat("see `tronc rules ", first.rule, "`");
  }
}

class CauseFinder {
 public:
  explicit CauseFinder(const Diff& diff) : diff_(diff) {}

  void Add(const ActionDiff& action) {
    for (const size_t index : action.new_faults) AddFault(CauseKind::kRegression, index, action);
    if (action.readiness) {
      for (const size_t index : action.old_faults) AddFault(CauseKind::kOldFault, index, action);
    }
    for (const Cause& doubt : action.doubts) AddDoubt(doubt, action);
    for (const size_t index : action.new_warnings) {
      if (std::ranges::count(action.doubts, diff_.faults[index].rule, &Cause::rule) == 0)
        AddFault(diff_.strict ? CauseKind::kRegression : CauseKind::kWarning, index, action);
    }
  }

  std::vector<DiffCause> Finish() && {
    std::vector<DiffCause> causes;
    causes.reserve(groups_.size());
    for (auto& [key, group] : groups_) {
      if (group.cause.text.empty()) DescribeByFaults(group.cause);
      causes.push_back(std::move(group.cause));
    }
    std::ranges::stable_sort(causes, [](const DiffCause& a, const DiffCause& b) {
      return std::pair(a.kind, b.actions.size()) < std::pair(b.kind, a.actions.size());
    });
    return causes;
  }

 private:
  struct Group {
    DiffCause cause;
    std::map<std::tuple<string_view, int, string_view>, size_t> places;  // File, line and detail.
  };

  static void AddOnce(const ActionDiff& action, Actions& actions) {
    if (actions.empty() || actions.back() != &action) actions.push_back(&action);
  }

  // Without a reason, the key at fault tells causes apart.
  Group& Join(CauseKind kind, string_view rule, string_view key, const Cause* reason,
              const ActionDiff& action) {
    static const Cause kNone;
    const auto [slot, is_new] =
        groups_.try_emplace({kind, rule, key, (reason != nullptr ? *reason : kNone).key()});
    DiffCause& cause = slot->second.cause;
    if (is_new) cause = {.kind = kind, .rule = rule};
    if (is_new && reason != nullptr) {
      cause.text = reason->Text();
      cause.repair = reason->Repair();
    }
    AddOnce(action, cause.actions);
    return slot->second;
  }

  void AddFault(CauseKind kind, size_t index, const ActionDiff& action) {
    const Diagnostic& fault = diff_.faults[index];
    const auto found = std::ranges::find(action.misfits, fault.rule, &Cause::rule);
    const Cause* reason = found != action.misfits.end() ? &*found : nullptr;
    Group& group =
        Join(kind, fault.rule, reason != nullptr ? "" : KeyAtFault(fault), reason, action);
    const string_view detail = reason == nullptr        ? fault.message
                               : reason->detail.empty() ? fault.location.label
                                                        : reason->detail;
    std::vector<DiffCause::Place>& places = group.cause.places;
    const auto [place, is_new] =
        group.places.try_emplace({fault.location.file, fault.location.line, detail}, places.size());
    if (is_new) places.push_back({&fault, detail});
    AddOnce(action, places[place->second].actions);
  }

  void AddDoubt(const Cause& doubt, const ActionDiff& action) {
    DiffCause& cause = Join(CauseKind::kUnknown, "", "", &doubt, action).cause;
    cause.places.push_back({nullptr, doubt.detail, {&action}});
    for (const size_t index : action.new_warnings) {
      if (diff_.faults[index].rule == doubt.rule) cause.rule = doubt.rule;
    }
  }

  const Diff& diff_;
  std::map<std::tuple<CauseKind, string_view, string_view, decltype(Cause().key())>, Group> groups_;
};

}  // namespace

std::vector<TeamCount> CountTeams(const Actions& actions) {
  std::map<string_view, size_t> counts;
  for (const ActionDiff* action : actions) ++counts[action->team];
  std::vector<TeamCount> teams;
  teams.reserve(counts.size());
  for (const auto& [team, count] : counts) teams.push_back({team, count});
  std::ranges::stable_sort(teams, std::greater(), &TeamCount::actions);
  return teams;
}

string_view CauseKindName(DiffCause::Kind kind) {
  constexpr std::array<string_view, 4> kNames = {"regression", "old_fault", "unknown", "warning"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<DiffCause> FindCauses(const Diff& diff) {
  CauseFinder finder(diff);
  for (const ActionDiff& action : diff.actions) {
    if (action.status != ActionDiff::Status::kRemoved) finder.Add(action);
  }
  return std::move(finder).Finish();
}

}  // namespace tronc
