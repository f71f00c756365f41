// A row for each action that differs or moves.
#include <algorithm>

#include "absl/strings/str_join.h"
#include "schema/base/text.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_html.h"

namespace tronc {
namespace {

using absl::StrAppend;
using absl::StrCat;

// They do nothing without the script, which puts them at the top of the page.
constexpr string_view kFiltersTop = R"(<template id="controls">
<div id="filters" role="search" aria-label="Filters">
<label>Team <select id="team"><option value="">All</option></select></label>
<label>Service <select id="service"><option value="">All</option></select></label>
<label>Status <select id="status"><option value="">All</option></select></label>
<label>Cause <select id="cause"><option value="">All</option>)";

constexpr string_view kFiltersBottom = R"(</select></label>
<label class="wide">Name <input id="name" type="search" placeholder="service.job.action" autocapitalize="none" spellcheck="false"></label>
<div class="wide"><button id="jump"></button><button id="clear">Clear</button></div>
</div>
<p id="whose" hidden></p>
</template>
)";

constexpr string_view kActionsTop = R"(<p id="view" hidden>
<span id="shown" class="quiet" role="status" tabindex="-1"></span>
<button id="back">Change the filters</button></p>
<table id="actions" class="stacked">
<thead><tr><th>Action</th><th>Team</th><th>Service</th><th>Status</th><th>Details</th></tr></thead>
<tbody>
)";

std::string HtmlActionDetails(const Diff& diff, const ActionDiff& action) {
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
  if (!action.place.empty()) out += HtmlTag("div", "quiet", HtmlText(action.place));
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

std::string HtmlStatus(const ActionDiff& action) {
  std::string badges;
  if (action.readiness) {
    // As a status, "changed" says only that some setting differs.
    const bool changed = action.readiness == Readiness::kChanged;
    badges += HtmlBadge(ToneOf(*action.readiness),
                        changed ? "runs differently" : ReadinessName(*action.readiness));
  }
  if (action.regression) badges += HtmlBadge(Tone::kBad, "regression");
  if (!action.only_zone.empty()) badges += HtmlBadge(Tone::kWarn, "one zone");
  return badges + HtmlBadge(Tone::kPlain, StatusName(action.status));
}

// The script reads the cells by their position.
std::string HtmlActionRow(const Diff& diff, const ActionDiff& action, const ActionGroups& groups) {
  return StrCat("<tr data-groups=\"", absl::StrJoin(groups.Of(action), " "), "\"><td>",
                HtmlText(action.Name()), "</td><td>", HtmlText(TeamName(action.team)), "</td><td>",
                HtmlText(action.service), "</td><td>", HtmlStatus(action), "</td><td>",
                HtmlActionDetails(diff, action), "</td></tr>\n");
}

std::string HtmlFilters(const DiffSummary& summary) {
  std::string options;
  for (size_t i = 0; i < summary.causes.size(); ++i) {
    StrAppend(&options, "<option value=\"", i + 1, "\">", HtmlText(summary.causes[i].text),
              "</option>");
  }
  return StrCat(kFiltersTop, options, kFiltersBottom);
}

}  // namespace

std::string HtmlChange(const Change& change) {
  std::string out = HtmlTag("b", "", HtmlText(change.path));
  if (!change.before.absent())
    StrAppend(&out, " <del>", HtmlText(ValueText(change.before)), "</del>");
  if (!change.before.absent() && !change.after.absent()) out += " →";
  if (!change.after.absent())
    StrAppend(&out, " <ins>", HtmlText(ValueText(change.after)), "</ins>");
  return HtmlTag("div", "change", out);
}

std::string DiffHtmlTable(const DiffReport& report, const ActionGroups& groups) {
  std::string regressions;
  std::string others;
  for (const ActionDiff& action : report.diff.actions) {
    if (action.status == ActionDiff::Status::kUnchanged && !action.readiness) continue;
    (action.regression ? regressions : others) += HtmlActionRow(report.diff, action, groups);
  }
  if (regressions.empty() && others.empty()) return "";
  return HtmlSection("Actions that differ",
                     StrCat(kActionsTop, regressions, others,
                            "</tbody></table>\n<button id=\"more\" hidden>Show more</button>\n",
                            HtmlFilters(report.summary)));
}

}  // namespace tronc
