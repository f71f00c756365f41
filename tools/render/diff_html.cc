// One self-contained page, for the people who sign a migration off.
#include "tools/render/diff_html.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_outline.h"

namespace tronc {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr string_view kHtmlCss =
#include "tools/render/assets/diff.css.inc"
    ;
constexpr string_view kHtmlScript =
#include "tools/render/assets/diff.js.inc"
    ;

// Limits that --verbose lifts. The table of actions is always complete.
constexpr size_t kHtmlNames = 3;
constexpr size_t kHtmlChanges = 15;
constexpr size_t kHtmlFaults = 50;
constexpr CauseLimits kHtmlCauses = {.causes = 20, .places = 50, .examples = 80};

std::string HtmlTable(string_view rows, string_view classes = "") {
  return rows.empty() ? "" : HtmlTag("table", classes, rows);
}

// How many of them a filter leaves is not known, so the count goes when one is set.
std::string HtmlLeftOut(size_t count) {
  if (count == 0) return "";
  return HtmlTag("p", "quiet unfiltered",
                 StrCat("And ", count, " more, in the table of actions.")) +
         HtmlTag("p", "quiet filtered", "Any that are not shown here are in the table of actions.");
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
    StrAppend(&rows, "<th>", name, "</th>");
  }
  rows += "</tr>\n";
  for (auto& [team, counts] : teams) {
    std::string cells = HtmlTag("td", "", HtmlText(TeamName(team)));
    for (const Readiness readiness : ReadinessesOf(report.diff))
      cells += HtmlTag("td", counts[readiness] == 0 ? "zero" : ToneClass(ToneOf(readiness)),
                       counts[readiness]);
    rows += HtmlTag("tr", "", cells);
  }
  return HtmlSection(HtmlText(MoveTitle(report.diff)) + ", by team", HtmlTable(rows, "teams"),
                     "unfiltered");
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
    const string_view trend = after < before ? "fewer" : after > before ? "more" : "same";
    StrAppend(&cells, "<td", HtmlAttribute("class", trend), HtmlAttribute("data-zone", zone), ">",
              HtmlBar("before", before, most), HtmlBar("after", after, most), "</td>");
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
                            HtmlTag("div", "zones", HtmlTable(rows, "stacked"))),
                     "unfiltered");
}

// The sections that count actions by what they share.
class GroupedSections {
 public:
  GroupedSections(const DiffReport& report, ActionGroups& groups)
      : report_(report), summary_(report.summary), groups_(groups) {}

  std::string TscEffects() {
    return HtmlSection("What enable_tron_tsc does", Labelled(summary_.tsc_effects, "Actions that "),
                       "grouped");
  }

  std::string Causes() {
    std::string out;
    for (const CauseList& list : ListCauses(report_, kHtmlCauses)) {
      std::string entries;
      for (const CauseEntry& entry : list.entries) entries += CauseCard(entry);
      out += HtmlSection(list.heading, entries + HtmlLeftOut(list.more_causes), "grouped");
    }
    return out;
  }

  std::string OneZone() {
    std::map<std::string, Actions> by_zone;
    for (const ActionDiff* action : summary_.left_with_one_zone)
      by_zone[action->only_zone].push_back(action);
    return HtmlSection("Left with only one zone", Labelled(by_zone, ""), "grouped");
  }

  std::string Fixed() {
    const auto& faults = summary_.fixed_faults;
    const size_t shown = Shown(faults.size(), kHtmlFaults);
    std::string rows;
    for (const auto& [fault, actions] : std::span(faults).first(shown))
      rows += CountRow(actions, HtmlText(fault->message));
    return HtmlSection("Fixed", HtmlTable(rows) + HtmlLeftOut(faults.size() - shown), "grouped");
  }

  std::string Changes() {
    const auto& changes = summary_.changes;
    const size_t shown = Shown(changes.size(), kHtmlChanges);
    std::string rows;
    for (const auto& [change, actions] : std::span(changes).first(shown))
      rows += CountRow(actions, HtmlChange(*change));
    return HtmlSection("Widest changes", HtmlTable(rows) + HtmlLeftOut(changes.size() - shown),
                       "grouped");
  }

 private:
  size_t Shown(size_t count, size_t limit) const {
    return report_.verbose ? count : std::min(count, limit);
  }

  std::string Names(const Actions& actions) const {
    const size_t shown = Shown(actions.size(), kHtmlNames);
    std::string names;
    for (size_t i = 0; i < shown; ++i) StrAppend(&names, i > 0 ? ", " : "", actions[i]->Name());
    if (shown < actions.size()) StrAppend(&names, " and ", actions.size() - shown, " more");
    return HtmlTag("div", "quiet names", HtmlText(names));
  }

  static std::string Group(string_view tag, size_t number, string_view markup) {
    return StrCat("<", tag, " data-group=\"", number, "\">", markup, "</", tag, ">\n");
  }

  std::string CountRow(const Actions& actions, string_view markup) {
    return Group(
        "tr", groups_.Add(actions),
        HtmlTag("td", "count", actions.size()) + HtmlTag("td", "", StrCat(markup, Names(actions))));
  }

  std::string Labelled(const std::map<std::string, Actions>& groups, string_view prefix) {
    std::string rows;
    for (const auto& [label, actions] : groups)
      rows += CountRow(actions, StrCat(prefix, HtmlText(label)));
    return HtmlTable(rows);
  }

  std::string Where(const CauseEntry& entry) {
    std::string examples;
    std::string rows;
    auto example = entry.examples.begin();
    for (size_t i = 0; i < entry.places.size(); ++i) {
      const DiffCause::Place& place = entry.cause->places[i];
      const size_t number = groups_.Add(place.actions);
      if (example != entry.examples.end() && *example == place.fault)
        examples += Group("div", number, HtmlFault(**example++));
      rows += Group("tr", number,
                    StrCat(HtmlTag("td", "", HtmlText(entry.places[i].front())),
                           HtmlTag("td", "", Names(place.actions)),
                           HtmlTag("td", "", HtmlText(entry.places[i].back()))));
    }
    const bool open = summary_.causes.size() == 1 && entry.cause->places.size() == 1;
    return StrCat("<details", open ? " open" : "", "><summary>Where</summary>", examples,
                  HtmlTable(rows, "stacked"), HtmlLeftOut(entry.more_places), "</details>");
  }

  std::string CauseCard(const CauseEntry& entry) {
    const DiffCause& cause = *entry.cause;
    const std::string count =
        StrCat("<button class=\"", cause.kind <= DiffCause::Kind::kOldFault ? "bad" : "warn",
               "\" title=\"Show them in the table of actions\">",
               HtmlTag("b", "count", cause.actions.size()),
               cause.actions.size() == 1 ? " action" : " actions", "</button>");
    const std::string body = StrCat(
        "<h3>", HtmlText(cause.text), " ",
        cause.rule.empty() ? "" : HtmlBadge(Tone::kPlain, cause.rule), "</h3><dl>",
        HtmlTag("div", "unfiltered", "<dt>Teams</dt>" + HtmlTag("dd", "", HtmlText(entry.teams))),
        HtmlTag("div", "", "<dt>Repair</dt>" + HtmlTag("dd", "", HtmlText(cause.repair))), "</dl>",
        Where(entry));
    return Group("div", &cause - summary_.causes.data() + 1,
                 HtmlTag("article", "cause", count + HtmlTag("div", "", body)));
  }

  const DiffReport& report_;
  const DiffSummary& summary_;
  ActionGroups& groups_;
};

}  // namespace

std::string DiffHtml(const DiffReport& report) {
  ActionGroups groups(report.summary);
  GroupedSections sections(report, groups);
  std::string body = DiffHtmlHeader(report);
  // A list is evaluated in order, so the groups have the same numbers with every compiler.
  for (const std::string& section :
       {sections.TscEffects(), sections.Causes(), sections.OneZone(), HtmlMove(report),
        sections.Fixed(), HtmlZones(report.summary), sections.Changes()})
    body += section;
  if (const std::string table = DiffHtmlTable(report, groups); !table.empty())
    StrAppend(&body, table, DiffHtmlTeamHeaders(report), HtmlTag("script", "", kHtmlScript));
  return HtmlPage(StrCat("tronc diff ", report.title), kHtmlCss, body);
}

}  // namespace tronc
