// One self-contained page, for whoever must know whether the pools have room.
#include "tools/render/forecast_html.h"

#include <algorithm>

#include "schema/base/text.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

constexpr string_view kForecastCss =
#include "tools/render/assets/forecast.css.inc"
    ;
constexpr string_view kForecastScript =
#include "tools/render/assets/forecast.js.inc"
    ;

// Those about capacity, or all the others.
std::string DiagnosticCards(const Forecast& forecast, bool of_capacity) {
  constexpr size_t kMostCards = 50;
  std::string cards;
  size_t count = 0;
  for (const Diagnostic& diagnostic : forecast.report.diagnostics) {
    if ((diagnostic.rule == Describe(Rule::kOverCapacity).id) == of_capacity &&
        ++count <= kMostCards)
      cards += HtmlFault(diagnostic) + "\n";
  }
  if (count > kMostCards)
    cards += HtmlTag("p", "quiet",
                     absl::StrCat("and ", count - kMostCards, " more, which --format json lists"));
  return cards;
}

// Whether the pools and quotas have room.
std::pair<Tone, std::string> CapacityAnswer(const Forecast& forecast) {
  const auto lacks_limit = [](const Demand& one) { return !one.capacity && one.peak.amount > 0; };
  const auto owners = BusyOwners(forecast);
  size_t over = 0;
  size_t unknown = 0;
  for (const std::span<const Demand> owner : owners) {
    over += Tightest(owner).over_capacity();
    unknown += std::ranges::any_of(owner, lacks_limit);
  }
  if (over > 0) return {Tone::kBad, absl::StrCat(over, " of ", owners.size(), " over capacity")};
  if (owners.empty()) return {Tone::kPlain, "No pod runs"};
  if (unknown == 0) return {Tone::kGood, "Within capacity"};
  return {Tone::kWarn, absl::StrCat("Capacity unknown for ", unknown, " of ", owners.size())};
}

// The answer comes first, and is green only if nothing follows to qualify it.
std::string ForecastVerdict(const Forecast& forecast) {
  auto [tone, answer] = CapacityAnswer(forecast);
  const auto is_other_error = [](const Diagnostic& one) {
    return one.severity == Severity::kError && one.rule != Describe(Rule::kOverCapacity).id;
  };
  const bool has_faults = tone == Tone::kBad
                              ? std::ranges::any_of(forecast.report.diagnostics, is_other_error)
                              : !forecast.report.passed();
  std::string limits;
  if (has_faults) limits += HtmlBadge(Tone::kBad, "Has faults");
  if (!forecast.unread_services.empty()) limits += HtmlBadge(Tone::kBad, "Incomplete");
  if (forecast.unselected_actions > 0)
    limits += HtmlBadge(Tone::kWarn, Count(forecast.unselected_actions, "action") + " not counted");
  if (tone == Tone::kGood && !limits.empty()) tone = Tone::kPlain;
  return HtmlTag("div", "verdict", HtmlBadge(tone, answer) + limits);
}

std::string ForecastHeader(const Forecast& forecast) {
  std::string header =
      HtmlTag("header", "", "<h1>tronc schedule</h1>" + ForecastVerdict(forecast)) +
      HtmlTag("p", "", HtmlText(ForecastHeadline(forecast, /*with_year=*/true)));
  for (const std::string& caveat : ForecastCaveats(forecast))
    header += HtmlTag("p", "quiet", HtmlText(caveat));
  return header +
         "<p id=\"hint\" class=\"quiet\" hidden>Choose a bar to see who runs then: click or tap "
         "near it, or use the arrow keys. Escape goes back to the peak.</p>\n";
}

// The resource that comes closest to its limit is first.
std::string OwnerSection(std::span<const Demand> owner, const Forecast& forecast,
                         ActionNumbers& numbers) {
  const Demand& tightest = Tightest(owner);
  std::string charts = ForecastHtmlChart(tightest, forecast, numbers);
  for (const Demand& demand : owner) {
    if (&demand != &tightest && demand.peak.amount > 0)
      charts += ForecastHtmlChart(demand, forecast, numbers);
  }
  return HtmlSection(HtmlText(OwnerTitle(tightest.supply)), charts);
}

std::string ForecastScript(const Forecast& forecast, const ActionNumbers& numbers) {
  Arena arena;
  const Node names = arena.ListOf(numbers.actions(), [&](size_t action) {
    return arena.Text(Printable(forecast.actions[action].id));
  });
  return absl::StrCat("<script", HtmlAttribute("data-names", CompactJson(names)), ">",
                      kForecastScript, "</script>");
}

}  // namespace

std::string ForecastHtml(const Forecast& forecast) {
  std::string body = ForecastHeader(forecast) +
                     HtmlSection("Over capacity", DiagnosticCards(forecast, /*of_capacity=*/true));
  ActionNumbers numbers;
  for (const std::span<const Demand> owner : BusyOwners(forecast))
    body += OwnerSection(owner, forecast, numbers);
  absl::StrAppend(&body,
                  HtmlSection("Other findings", DiagnosticCards(forecast, /*of_capacity=*/false)),
                  ForecastScript(forecast, numbers));
  return HtmlPage("tronc schedule", kForecastCss, body);
}

}  // namespace tronc
