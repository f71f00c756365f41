#include "tools/render/diff_causes.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 4> kCauseHeadings = {"Regressions", "Blocked by existing faults",
                                                       "Not known to be ready", "New warnings"};

Row PlaceRow(const DiffReport& report, const DiffCause& cause, const DiffCause::Place& place) {
  std::string line = place.fault != nullptr ? place.fault->location.file : place.actions[0]->place;
  if (place.fault != nullptr && !line.empty() && place.fault->location.line > 0)
    absl::StrAppend(&line, ":", place.fault->location.line);
  return {line, ActionNames(report, place.actions, 1),
          place.detail == cause.text ? "" : std::string(place.detail)};
}

}  // namespace

string_view TeamName(string_view team) { return team.empty() ? "(no team)" : team; }

std::string TeamsText(const DiffReport& report, const Actions& actions) {
  std::vector<std::string> counts;
  for (const auto& [team, count] : CountTeams(actions))
    counts.push_back(absl::StrCat(TeamName(team), " ", count));
  return JoinWords(counts, "and", report.verbose ? counts.size() : 6);
}

std::string ActionNames(const DiffReport& report, const Actions& actions, size_t most) {
  const size_t shown = report.verbose ? actions.size() : std::min(actions.size(), most);
  std::string names;
  for (size_t i = 0; i < shown; ++i) absl::StrAppend(&names, i > 0 ? ", " : "", actions[i]->Name());
  return shown < actions.size() ? names + ", ..." : names;
}

std::vector<CauseList> ListCauses(const DiffReport& report, const CauseLimits& limits) {
  std::vector<CauseList> lists;
  size_t examples = 0;
  for (const DiffCause& cause : report.summary.causes) {
    if (lists.empty() || lists.back().kind != cause.kind)
      lists.push_back({cause.kind, kCauseHeadings[static_cast<size_t>(cause.kind)]});
    CauseList& list = lists.back();
    if (!report.verbose && list.entries.size() == limits.causes) {
      ++list.more_causes;
      continue;
    }
    CauseEntry entry{&cause, TeamsText(report, cause.actions)};
    for (const DiffCause::Place& place : cause.places) {
      if (!report.verbose && entry.places.size() == limits.places) break;
      const bool shown = report.verbose || (entry.places.empty() && examples < limits.examples);
      if (place.fault != nullptr && shown) entry.examples.push_back(place.fault);
      entry.places.push_back(PlaceRow(report, cause, place));
    }
    examples += entry.examples.size();
    entry.more_places = cause.places.size() - entry.places.size();
    list.entries.push_back(std::move(entry));
  }
  return lists;
}

std::vector<const Diagnostic*> ExamplesOf(const std::vector<CauseList>& lists) {
  std::vector<const Diagnostic*> examples;
  for (const CauseList& list : lists) {
    for (const CauseEntry& entry : list.entries)
      examples.insert(examples.end(), entry.examples.begin(), entry.examples.end());
  }
  return examples;
}

}  // namespace tronc
