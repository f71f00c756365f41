// What a diff comes to, for everyone and for each team.
#include <map>

#include "absl/container/flat_hash_set.h"
#include "schema/base/text.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_html.h"
#include "tools/render/diff_outline.h"

namespace tronc {
namespace {

struct DiffTotals {
  std::map<ActionDiff::Status, size_t> statuses;
  std::map<Readiness, size_t> readinesses;
  size_t actions = 0;
  size_t moved = 0;
  size_t regressions = 0;
  size_t warned = 0;
  size_t one_zone = 0;
  size_t unchecked_images = 0;
};

// Those under "New warnings", where a warning that is a doubt or a regression is not.
absl::flat_hash_set<const ActionDiff*> WarnedActions(const DiffSummary& summary) {
  absl::flat_hash_set<const ActionDiff*> warned;
  for (const DiffCause& cause : summary.causes) {
    if (cause.kind == DiffCause::Kind::kWarning)
      warned.insert(cause.actions.begin(), cause.actions.end());
  }
  return warned;
}

// `name_of` says whose totals an action counts in.
std::map<string_view, DiffTotals> SumTotals(const DiffReport& report,
                                            string_view (*name_of)(string_view team)) {
  const absl::flat_hash_set<const ActionDiff*> warned = WarnedActions(report.summary);
  std::map<string_view, DiffTotals> all;
  for (const ActionDiff& action : report.diff.actions) {
    DiffTotals& totals = all[name_of(action.team)];
    ++totals.actions;
    ++totals.statuses[action.status];
    totals.regressions += action.regression;
    totals.warned += warned.contains(&action);
    totals.one_zone += !action.only_zone.empty();
    totals.unchecked_images += action.images_unchecked;
  }
  for (const auto& [readiness, actions] : report.summary.moved) {
    for (const ActionDiff* action : actions) {
      DiffTotals& totals = all[name_of(action->team)];
      ++totals.moved;
      ++totals.readinesses[readiness];
    }
  }
  return all;
}

class TotalsView {
 public:
  TotalsView(const DiffReport& report, DiffTotals totals)
      : report_(report), diff_(report.diff), totals_(std::move(totals)) {}

  // The answer comes first, and is green only if nothing follows to qualify it.
  std::string Verdict() {
    auto [tone, answer] = Answer();
    const std::string limits = Limits();
    if (tone == Tone::kGood && !limits.empty()) tone = Tone::kPlain;
    return HtmlTag("div", "verdict", HtmlBadge(tone, answer) + limits);
  }

  std::string Figures() {
    using enum ActionDiff::Status;
    std::string moved;
    if (totals_.moved > 0) {
      for (const Readiness readiness : ReadinessesOf(diff_))
        moved +=
            Figure(totals_.readinesses[readiness], ReadinessName(readiness), ToneOf(readiness));
      moved = HtmlTag("ul", "figures", moved) + HtmlNote(ImagesNote(totals_.unchecked_images));
    }
    std::string figures = Figure(
        totals_.regressions, totals_.regressions == 1 ? "regression" : "regressions", Tone::kBad);
    for (const ActionDiff::Status status : {kChanged, kAdded, kRemoved, kUnchanged})
      figures += Figure(totals_.statuses[status], StatusName(status), Tone::kPlain);
    return HtmlTag("div", "totals",
                   moved + HtmlTag("ul", moved.empty() ? "figures" : "figures minor", figures));
  }

 private:
  static std::string Figure(size_t count, string_view label, Tone tone) {
    return HtmlTag("li", count == 0 ? "zero" : ToneClass(tone),
                   absl::StrCat(HtmlTag("b", "", count), " ", label));
  }

  // Of a move, the reader asks whether it can be made. Of anything else, whether it does harm.
  std::pair<Tone, std::string> Answer() {
    if (totals_.moved > 0) {
      const size_t ready = totals_.readinesses[Readiness::kReady];
      const Tone tone = totals_.readinesses[Readiness::kBlocked] > 0 ? Tone::kBad
                        : ready < totals_.moved                      ? Tone::kWarn
                                                                     : Tone::kGood;
      return {tone, ReadyText(diff_, ready, totals_.moved)};
    }
    if (totals_.regressions > 0) return {Tone::kBad, Count(totals_.regressions, "regression")};
    if (!diff_.moves.empty() || diff_.new_target != nullptr) return {Tone::kPlain, "Nothing moves"};
    const bool same = totals_.statuses[ActionDiff::Status::kUnchanged] == totals_.actions;
    return {Tone::kGood, same ? "No differences" : "No regressions"};
  }

  std::string Limits() const {
    std::string badges;
    const auto add = [&](bool holds, Tone tone, const std::string& text) {
      if (holds) badges += HtmlBadge(tone, text);
    };
    add(totals_.moved > 0 && totals_.regressions > 0, Tone::kBad,
        Count(totals_.regressions, "regression"));
    add(!diff_.unread.empty(), Tone::kBad, "Incomplete");
    add(totals_.warned > 0, Tone::kWarn, Count(totals_.warned, "action") + " with new warnings");
    add(totals_.one_zone > 0, Tone::kWarn, Count(totals_.one_zone, "action") + " down to one zone");
    add(totals_.unchecked_images > 0, Tone::kWarn, "Images not checked");
    add(!report_.selectors.empty(), Tone::kWarn, "Only " + JoinWords(report_.selectors, "and", 2));
    add(!diff_.left_out.empty(), Tone::kWarn,
        Count(diff_.left_out.size(), "cluster") + " left out");
    return badges;
  }

  const DiffReport& report_;
  const Diff& diff_;
  DiffTotals totals_;
};

}  // namespace

Tone ToneOf(Readiness readiness) {
  if (readiness == Readiness::kReady) return Tone::kGood;
  return readiness == Readiness::kBlocked ? Tone::kBad : Tone::kWarn;
}

std::string DiffHtmlHeader(const DiffReport& report) {
  TotalsView view(report, SumTotals(report, [](string_view) { return string_view(); })[""]);
  return absl::StrCat("<header><h1>tronc diff <code>", HtmlText(report.title), "</code></h1>",
                      view.Verdict(), "</header>\n", HtmlNote(UnreadNote(report.diff)),
                      HtmlNote(SelectionNote(report)), HtmlNote(DiffScope(report.diff)),
                      view.Figures(), "\n");
}

std::string DiffHtmlTeamHeaders(const DiffReport& report) {
  std::string out;
  for (auto& [team, totals] : SumTotals(report, TeamName)) {
    TotalsView view(report, std::move(totals));
    absl::StrAppend(&out, "<template", HtmlAttribute("data-team", team), ">", view.Verdict(),
                    view.Figures(), "</template>\n");
  }
  return out;
}

}  // namespace tronc
