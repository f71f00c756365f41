// One self-contained page, for the people who sign a migration off.
#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "schema/base/text.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_outline.h"
#include "tools/render/diff_reports.h"
#include "tools/render/html.h"

namespace tronc {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr string_view kHtmlCss =
#include "tools/render/assets/diff.css.inc"
    ;
constexpr string_view kHtmlScript =
#include "absl/strings/ascii.h"
#include "tools/render/assets/diff.js.inc"
    ;

// Limits that --verbose lifts. The table of actions is always complete.
constexpr size_t kHtmlNames = 3;
constexpr size_t kHtmlChanges = 15;
constexpr size_t kHtmlFaults = 50;
constexpr CauseLimits kHtmlCauses = {.causes = 20, .places = 50, .examples = 80};

std::string HtmlCountRow(size_t count, string_view markup) {
  return StrCat("<tr>", HtmlTag("td", "count", count), HtmlTag("td", "", markup), "</tr>\n");
}

std::string HtmlTable(string_view rows) { return rows.empty() ? "" : HtmlTag("table", "", rows); }

size_t HtmlShown(const DiffReport& report, size_t count, size_t limit) {
  return report.verbose ? count : std::min(count, limit);
}

std::string HtmlLeftOut(size_t count) {
  if (count == 0) return "";
  return HtmlTag("p", "quiet", StrCat("And ", count, " more, in the table of actions."));
}

std::string HtmlNames(const DiffReport& report, const Actions& actions) {
  const size_t shown = HtmlShown(report, actions.size(), kHtmlNames);
  std::string names;
  for (size_t i = 0; i < shown; ++i) StrAppend(&names, i > 0 ? ", " : "", actions[i]->Name());
  if (shown < actions.size()) StrAppend(&names, " and ", actions.size() - shown, " more");
  return HtmlTag("div", "quiet", HtmlText(names));
}

std::string HtmlTeam(string_view team) { return HtmlText(TeamName(team)); }

std::string HtmlFigure(size_t count, string_view label, string_view tone = "") {
  return HtmlTag("li", count == 0 ? "zero" : tone, StrCat(HtmlTag("b", "", count), " ", label));
}

std::string HtmlMoveFigures(const DiffReport& report) {
  const DiffSummary& summary = report.summary;
  if (summary.moved.empty()) return "";
  std::string figures;
  for (const Readiness readiness : ReadinessesOf(report.diff)) {
    const char* tone = readiness == Readiness::kReady     ? "good"
                       : readiness == Readiness::kBlocked ? "bad"
                                                          : "warn";
    figures += HtmlFigure(summary.CountMoved(readiness), ReadinessName(readiness), tone);
  }
  const std::string note = ImagesNote(summary.unchecked_images);
  return StrCat(HtmlTag("ul", "figures", figures),
                note.empty() ? "" : HtmlTag("p", "note", HtmlText(note)));
}

std::string HtmlHeader(const DiffReport& report) {
  const DiffSummary& summary = report.summary;
  const std::string unread = UnreadNote(report.diff);
  const std::string verdict = summary.regressions > 0 ? Count(summary.regressions, "regression")
                              : !unread.empty()       ? "Incomplete"
                              : summary.differs()     ? "No regressions"
                                                      : "No differences";
  const std::string figures = StrCat(
      HtmlFigure(summary.regressions, summary.regressions == 1 ? "regression" : "regressions",
                 "bad"),
      HtmlFigure(summary.changed, "changed"), HtmlFigure(summary.added.size(), "added"),
      HtmlFigure(summary.removed.size(), "removed"), HtmlFigure(summary.unchanged, "unchanged"));
  const std::string scope = DiffScope(report.diff);
  return StrCat(
      "<header><h1>tronc diff <code>", HtmlText(report.title), "</code></h1>",
      HtmlTag("span", summary.regressions > 0 || !unread.empty() ? "badge bad" : "badge good",
              verdict),
      "</header>\n", unread.empty() ? "" : HtmlTag("p", "note", HtmlText(unread)),
      HtmlMoveFigures(report),
      HtmlTag("ul", summary.moved.empty() ? "figures" : "figures minor", figures), "\n",
      scope.empty() ? "" : HtmlTag("p", "note", HtmlText(scope)));
}

// The page numbers the causes from 1.
size_t CauseNumber(const DiffReport& report, const DiffCause& cause) {
  return &cause - report.summary.causes.data() + 1;
}

std::string HtmlCause(const DiffReport& report, const CauseEntry& entry) {
  const DiffCause& cause = *entry.cause;
  std::string rows;
  for (const Row& row : entry.places) {
    std::string cells;
    for (const std::string& cell : row) {
      if (!cell.empty()) cells += HtmlTag("td", "", HtmlText(cell));
    }
    rows += HtmlTag("tr", "", cells);
  }
  std::string details;
  for (const Diagnostic* example : entry.examples) details += HtmlFault(*example);
  StrAppend(&details, HtmlTable(rows), HtmlLeftOut(entry.more_places));
  const std::string body =
      StrCat("<h3>", HtmlText(cause.text), " ",
             cause.rule.empty() ? "" : HtmlTag("span", "badge", HtmlText(cause.rule)),
             "</h3><dl><dt>Teams</dt><dd>", HtmlText(entry.teams), "</dd><dt>Repair</dt><dd>",
             HtmlText(cause.repair), "</dd></dl><details",
             report.summary.causes.size() == 1 && cause.places.size() == 1 ? " open" : "",
             "><summary>Where</summary>", details, "</details>");
  const bool bad = cause.kind <= DiffCause::Kind::kOldFault;
  const std::string count = StrCat(
      "<button class=\"", bad ? "bad" : "warn", "\" data-cause=\"", CauseNumber(report, cause),
      "\" title=\"Show them in the table of actions\">", HtmlTag("b", "", cause.actions.size()),
      cause.actions.size() == 1 ? " action" : " actions", "</button>");
  return HtmlTag("article", "cause", count + HtmlTag("div", "", body)) + "\n";
}

std::string HtmlCauses(const DiffReport& report) {
  std::string out;
  for (const CauseList& list : ListCauses(report, kHtmlCauses)) {
    std::string entries;
    for (const CauseEntry& entry : list.entries) entries += HtmlCause(report, entry);
    out += HtmlSection(list.heading, entries + HtmlLeftOut(list.more_causes));
  }
  return out;
}

std::string HtmlFixed(const DiffReport& report) {
  const auto& groups = report.summary.fixed_faults;
  const size_t shown = HtmlShown(report, groups.size(), kHtmlFaults);
  std::string rows;
  for (size_t i = 0; i < shown; ++i) {
    const Actions& actions = groups[i].actions;
    rows += HtmlCountRow(actions.size(),
                         HtmlText(groups[i].fault->message) + HtmlNames(report, actions));
  }
  return HtmlSection("Fixed", HtmlTable(rows) + HtmlLeftOut(groups.size() - shown));
}

std::string HtmlGroups(const DiffReport& report, const std::map<std::string, Actions>& groups,
                       string_view prefix = "") {
  std::string rows;
  for (const auto& [label, actions] : groups) {
    if (label.empty()) continue;
    rows +=
        HtmlCountRow(actions.size(), StrCat(prefix, HtmlText(label), HtmlNames(report, actions)));
  }
  return HtmlTable(rows);
}

std::string HtmlMove(const DiffReport& report) {
  if (report.summary.moved.empty()) return "";
  std::map<string_view, std::map<Readiness, size_t>> teams;
  for (const auto& [readiness, actions] : report.summary.moved) {
    for (const auto& [team, count] : CountTeams(actions)) teams[team][readiness] = count;
  }
  std::string rows = "<tr><th>Team</th>";
  for (const Readiness readiness : ReadinessesOf(report.diff)) {
    std::string name(ReadinessName(readiness));
    name[0] = absl::ascii_toupper(name[0]);
    absl::StrAppend(&rows, "<th>", name, "</th>");
  }
  rows += "</tr>\n";
  for (auto& [team, counts] : teams) {
    std::string cells = HtmlTag("td", "", HtmlTeam(team));
    for (const Readiness readiness : ReadinessesOf(report.diff))
      cells += HtmlTag("td", counts[readiness] == 0 ? "zero" : "", counts[readiness]);
    rows += HtmlTag("tr", "", cells);
  }
  return HtmlSection(HtmlText(MoveTitle(report.diff)) + ", by team", HtmlTable(rows));
}

std::string HtmlOneZone(const DiffReport& report) {
  std::map<std::string, Actions> by_zone;
  for (const ActionDiff* action : report.summary.left_with_one_zone)
    by_zone[action->only_zone].push_back(action);
  return HtmlSection("Left with only one zone", HtmlGroups(report, by_zone));
}

std::string HtmlBar(string_view side, size_t count, size_t most) {
  // Rounded up, so that one action in 10,000 still shows.
  const size_t percent = (100 * count + most - 1) / most;
  return HtmlTag("div", StrCat("bar ", side),
                 StrCat("<span><i style=\"width:", percent, "%\"></i></span>", count));
}

std::string HtmlZoneRow(string_view pool, const std::map<std::string, DiffSummary::Reach>& reaches,
                        const std::set<std::string>& zones, size_t most) {
  std::string cells = HtmlTag("th", "", HtmlText(pool));
  for (const std::string& zone : zones) {
    const auto found = reaches.find(zone);
    if (found == reaches.end()) {
      cells += "<td></td>";
      continue;
    }
    const auto [before, after] = found->second;
    cells += HtmlTag("td",
                     after < before   ? "fewer"
                     : after > before ? "more"
                                      : "",
                     HtmlBar("before", before, most) + HtmlBar("after", after, most));
  }
  return HtmlTag("tr", "", cells);
}

std::string HtmlZones(const DiffSummary& summary) {
  std::set<std::string> zones;
  size_t most = 1;
  for (const auto& [pool, reaches] : summary.zones) {
    for (const auto& [zone, reach] : reaches) {
      zones.insert(zone);
      most = std::max({most, reach.before, reach.after});
    }
  }
  if (zones.empty()) return "";
  std::string rows = "<tr><th>Pool</th>";
  for (const std::string& zone : zones) rows += HtmlTag("th", "", HtmlText(zone));
  rows += "</tr>\n";
  for (const auto& [pool, reaches] : summary.zones) rows += HtmlZoneRow(pool, reaches, zones, most);
  return HtmlSection("Pools and zones",
                     StrCat("<p class=\"quiet\">How many actions can reach each zone: "
                            "<span class=\"key before\">before</span> "
                            "<span class=\"key after\">after</span></p>",
                            HtmlTag("div", "zones", HtmlTable(rows))));
}

std::string HtmlChange(const Change& change) {
  std::string out = HtmlTag("b", "", HtmlText(change.path));
  if (!change.before.absent())
    StrAppend(&out, " <del>", HtmlText(ValueText(change.before)), "</del>");
  if (!change.before.absent() && !change.after.absent()) out += " →";
  if (!change.after.absent())
    StrAppend(&out, " <ins>", HtmlText(ValueText(change.after)), "</ins>");
  return HtmlTag("div", "change", out);
}

std::string HtmlChanges(const DiffReport& report) {
  const auto& groups = report.summary.changes;
  const size_t shown = HtmlShown(report, groups.size(), kHtmlChanges);
  std::string rows;
  for (size_t i = 0; i < shown; ++i) {
    const Actions& actions = groups[i].actions;
    rows +=
        HtmlCountRow(actions.size(), HtmlChange(*groups[i].change) + HtmlNames(report, actions));
  }
  return HtmlSection("Widest changes", HtmlTable(rows) + HtmlLeftOut(groups.size() - shown));
}

std::string HtmlDetails(const Diff& diff, const ActionDiff& action) {
  std::string out;
  const auto add_error = [&](size_t index) {
    const Location& place = diff.faults[index].location;
    out += HtmlTag("div", "broken", HtmlText(diff.faults[index].message));
    if (place.line > 0)
      out +=
          HtmlTag("div", "quiet", HtmlText(StrCat(place.file, ":", place.line, " ", place.label)));
  };
  std::ranges::for_each(action.new_faults, add_error);
  if (action.readiness) std::ranges::for_each(action.old_faults, add_error);
  for (const Cause& doubt : action.doubts)
    out += HtmlTag("div", "", HtmlText(doubt.DetailOrText()));
  if (!action.only_zone.empty())
    StrAppend(&out, "<div>Left with only ", HtmlText(action.only_zone), "</div>");
  for (size_t fault : action.new_warnings) {
    StrAppend(&out, "<div>Warning: ", HtmlText(diff.faults[fault].message), "</div>");
  }
  for (size_t fault : action.fixed_faults) {
    StrAppend(&out, "<div>Fixed: ", HtmlText(diff.faults[fault].message), "</div>");
  }
  const size_t told = std::ranges::count(action.changes, false, &Change::repeats);
  if (told == 0) return out;
  StrAppend(&out, "<details><summary>", Count(told, "change"), "</summary>");
  for (const Change& change : action.changes) {
    if (!change.repeats) out += HtmlChange(change);
  }
  return out + "</details>";
}

// The script reads the team, service and status cells by their position.
std::string HtmlActionRow(const Diff& diff, const ActionDiff& action,
                          const std::vector<size_t>& causes) {
  std::string status = HtmlTag("span", "badge", StatusName(action.status));
  if (action.regression) status += HtmlTag("span", "badge bad", "regression");
  if (action.readiness) status += HtmlTag("span", "badge", ReadinessName(*action.readiness));
  if (!action.only_zone.empty()) status += HtmlTag("span", "badge", "one zone");
  return StrCat("<tr data-causes=\"", absl::StrJoin(causes, " "), "\"><td>",
                HtmlText(action.Name()), "</td><td>", HtmlTeam(action.team), "</td><td>",
                HtmlText(action.service), "</td><td>", status, "</td><td>",
                HtmlDetails(diff, action), "</td></tr>\n");
}

constexpr string_view kHtmlFilters = R"(<div class="filters">
<label>Team <select id="team"><option value="">All</option></select></label>
<label>Service <select id="service"><option value="">All</option></select></label>
<label>Status <select id="status"><option value="">All</option></select></label>
<label>Cause <select id="cause"><option value="">All</option>)";

constexpr string_view kHtmlActionsTop = R"(</select></label>
<output id="shown" class="quiet"></output></div>
<table id="actions">
<thead><tr><th>Action</th><th>Team</th><th>Service</th><th>Status</th><th>Details</th></tr></thead>
<tbody>
)";

std::string HtmlActions(const DiffReport& report) {
  std::string options;
  std::map<const ActionDiff*, std::vector<size_t>> causes;
  for (const DiffCause& cause : report.summary.causes) {
    const size_t number = CauseNumber(report, cause);
    StrAppend(&options, "<option value=\"", number, "\">", HtmlText(cause.text), "</option>");
    for (const ActionDiff* action : cause.actions) causes[action].push_back(number);
  }
  std::string regressions;
  std::string others;
  for (const ActionDiff& action : report.diff.actions) {
    if (action.status == ActionDiff::Status::kUnchanged && !action.readiness) continue;
    (action.regression ? regressions : others) +=
        HtmlActionRow(report.diff, action, causes[&action]);
  }
  if (regressions.empty() && others.empty()) return "";
  return HtmlSection("Actions that differ",
                     StrCat(kHtmlFilters, options, kHtmlActionsTop, regressions, others,
                            "</tbody></table>\n<button id=\"more\" hidden>Show more</button>\n",
                            HtmlTag("script", "", kHtmlScript)));
}

}  // namespace

std::string DiffHtml(const DiffReport& report) {
  const std::string body =
      StrCat(HtmlHeader(report),
             HtmlSection("What enable_tron_tsc does",
                         HtmlGroups(report, report.summary.tsc_effects, "Actions that ")),
             HtmlCauses(report), HtmlOneZone(report), HtmlMove(report), HtmlFixed(report),
             HtmlZones(report.summary), HtmlChanges(report), HtmlActions(report));
  return HtmlPage(StrCat("tronc diff ", report.title), kHtmlCss, body);
}

}  // namespace tronc
