#include "tools/render/diff_outline.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/targets/target.h"
#include "schema/base/text.h"
#include "tools/render/diff_causes.h"

namespace tronc {
namespace {

class Outliner {
 public:
  explicit Outliner(const DiffReport& report) : report_(report), summary_(report.summary) {}

  std::vector<DiffSection> Overview() && {
    AddMoves();
    AddTscEffects();
    return std::move(sections_);
  }

  std::vector<DiffSection> Details() && {
    AddOneZone();
    AddZones();
    AddFixed();
    AddMembership();
    AddChanges();
    return std::move(sections_);
  }

 private:
  std::string Names(const Actions& actions, size_t most = 2) const {
    return ActionNames(report_, actions, most);
  }

  std::string Value(const Node& value) const {
    std::string json = ValueText(value);
    constexpr size_t kLongest = 70;
    if (json.empty()) return "(none)";
    if (report_.verbose || CountCharacters(json) <= kLongest) return json;
    return absl::StrCat(FirstCharacters(json, kLongest), "...");
  }

  void Add(DiffSection section, size_t most = 10) {
    if (section.rows.empty()) return;
    if (const size_t size = section.rows.size(); !report_.verbose && size > most) {
      section.rows.resize(most);
      section.note = absl::StrCat(MoreToShow(size - most, "more row"),
                                  section.note.empty() ? "" : " ", section.note);
    }
    sections_.push_back(std::move(section));
  }

  void AddMoves() {
    DiffSection section{
        MoveTitle(report_.diff),
        {report_.diff.new_target != nullptr ? "jobs" : "actions", "status", "by team"}};
    section.note = ImagesNote(summary_.unchecked_images);
    for (const Readiness readiness : ReadinessesOf(report_.diff)) {
      if (!summary_.moved.contains(readiness)) continue;
      const Actions& actions = summary_.moved.at(readiness);
      section.rows.push_back({absl::StrCat(actions.size()), std::string(ReadinessName(readiness)),
                              TeamsText(report_, actions)});
    }
    Add(std::move(section));
  }

  void AddTscEffects() {
    DiffSection section{"Turning on enable_tron_tsc", {"actions that", "count", "such as"}};
    for (const auto& [effect, actions] : summary_.tsc_effects) {
      section.rows.push_back({effect, absl::StrCat(actions.size()), Names(actions, 1)});
    }
    Add(std::move(section));
  }

  void AddOneZone() {
    DiffSection section{"Left with only one zone", {"action", "team", "zone"}};
    for (const ActionDiff* action : summary_.left_with_one_zone)
      section.rows.push_back(
          {action->Name(), std::string(TeamName(action->team)), action->only_zone});
    Add(std::move(section), 5);
  }

  void AddZones() {
    DiffSection section{"Actions that can reach each zone", {"pool", "zone", "before", "after"}};
    for (const auto& [pool, zones] : summary_.zones) {
      if (std::ranges::all_of(
              zones, [](const auto& zone) { return zone.second.before == zone.second.after; }))
        continue;
      for (const auto& [zone, reach] : zones) {
        section.rows.push_back({pool, zone, absl::StrCat(reach.before), absl::StrCat(reach.after)});
      }
    }
    Add(std::move(section), 15);
  }

  void AddFixed() {
    DiffSection section{"Fixed", {"rule", "fault", "in"}};
    for (const auto& [fault, actions] : summary_.fixed_faults)
      section.rows.push_back({fault->rule, fault->message, Names(actions)});
    Add(std::move(section), 5);
  }

  void AddMembership() {
    DiffSection section{"Added and removed", {"actions", "status", "such as"}};
    for (const Actions* actions : {&summary_.added, &summary_.removed}) {
      if (actions->empty()) continue;
      section.rows.push_back({absl::StrCat(actions->size()),
                              std::string(StatusName(actions->front()->status)),
                              Names(*actions, 3)});
    }
    Add(std::move(section));
  }

  void AddChanges() {
    DiffSection section{"Changes", {"actions", "setting", "before", "after", "such as"}};
    for (const auto& [change, actions] : summary_.changes) {
      section.rows.push_back({absl::StrCat(actions.size()), std::string(change->path),
                              Value(change->before), Value(change->after), Names(actions)});
    }
    Add(std::move(section), 12);
  }

  const DiffReport& report_;
  const DiffSummary& summary_;
  std::vector<DiffSection> sections_;
};

}  // namespace

std::string MoreToShow(size_t count, string_view noun) {
  return absl::StrCat("And ", Count(count, noun), " (use --verbose).");
}

std::string ReadyText(const Diff& diff, size_t ready, size_t moved) {
  const bool leaves = diff.new_target != nullptr;
  return absl::StrCat(ready, " of ", Count(moved, leaves ? "job" : "action"), " ready to ",
                      leaves ? "leave" : "move");
}

std::string DiffHeadline(const DiffReport& report) {
  const DiffSummary& summary = report.summary;
  size_t moved = 0;
  for (const auto& [readiness, actions] : summary.moved) moved += actions.size();
  const std::string ready =
      moved == 0 ? ""
                 : ReadyText(report.diff, summary.CountMoved(Readiness::kReady), moved) + ".\n";
  if (!summary.differs())
    return absl::StrCat(ready, "No difference in ", Count(summary.unchanged, "action"), ".");
  return absl::StrCat(ready, summary.changed, " changed, ", summary.added.size(), " added, ",
                      summary.removed.size(), " removed, ", summary.unchanged, " unchanged; ",
                      Count(summary.regressions, "regression"), ".");
}

std::string UnreadNote(const Diff& diff) {
  if (diff.unread.empty()) return "";
  return absl::StrCat("Incomplete: tronc could not read all the actions of ",
                      JoinWords(diff.unread, "and", 20), "; `tronc validate` says why.");
}

std::string SelectionNote(const DiffReport& report) {
  if (report.selectors.empty()) return "";
  return absl::StrCat("Selected only ", JoinWords(report.selectors, "and", 20),
                      "; the rest of the tree was not compared.");
}

std::string DiffScope(const Diff& diff) {
  const auto named = [](const std::vector<std::string>& clusters) {
    return absl::StrCat(clusters.size() == 1 ? "the cluster " : "the clusters ",
                        JoinWords(clusters, "and", clusters.size()));
  };
  if (!diff.clusters.empty()) return absl::StrCat("Compared ", named(diff.clusters), ".");
  if (diff.left_out.empty()) return "";
  return absl::StrCat("Left out the files of ", named(diff.left_out),
                      "; --all-clusters compares every one.");
}

std::string MoveTitle(const Diff& diff) {
  if (diff.new_target != nullptr) return absl::StrCat("Leaving for --emit ", diff.new_target->name);
  const auto move = [](std::string* out, const PoolMove& one) {
    absl::StrAppend(out, one.from, " to ", one.to);
  };
  return "Moving " + absl::StrJoin(diff.moves, " and ", move);
}

std::string ImagesNote(size_t unchecked) {
  if (unchecked == 0) return "";
  return absl::StrCat("Image architectures were not checked for ", Count(unchecked, "action"),
                      ": pass the output of `tronc images` with --images.");
}

std::vector<DiffSection> DiffOverview(const DiffReport& report) {
  return Outliner(report).Overview();
}

std::vector<DiffSection> DiffDetails(const DiffReport& report) {
  return Outliner(report).Details();
}

}  // namespace tronc
