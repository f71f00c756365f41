#include <algorithm>

#include "absl/strings/str_format.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "tools/render/forecasts.h"
#include "tools/render/html.h"
#include "tools/render/table.h"

namespace tronc {
namespace {

constexpr string_view kForecastCss =
#include "tools/render/assets/forecast.css.inc"
    ;
constexpr string_view kForecastScript =
#include "tools/render/assets/forecast.js.inc"
    ;

class DemandChart {
 public:
  DemandChart(const Demand& demand, const Forecast& forecast)
      : demand_(demand),
        forecast_(forecast),
        top_(std::max<Amount>(
            {demand.peak.amount, demand.capacity ? demand.capacity->amount : 0, 1})) {}

  std::string Html() const {
    const std::string chart =
        absl::StrCat(Heading(), HtmlTag("div", "chart", Bars() + Limit()), Axis());
    std::string rows;
    for (const Row& row : Holders(demand_.at_peak))
      absl::StrAppend(&rows, "<tr><td>", HtmlText(row[0]), "</td><td>", row[1], "</td></tr>");
    const std::string holders = HtmlTag("h3", "", Title(demand_.peak)) + HtmlTag("table", "", rows);
    return HtmlTag("div", "demand",
                   HtmlTag("div", "", chart) + HtmlTag("div", "holders", holders)) +
           "\n";
  }

 private:
  static constexpr int64_t kBars = 168;  // An hour each, for a week.
  static constexpr int64_t kTicks = 7;
  static constexpr size_t kMostHolders = 20;

  std::string Load(Amount amount) const { return DescribeLoad(demand_.supply.resource, amount); }
  std::string Title(Timeline::Step step) const {
    return absl::StrCat(Load(step.amount), " on ", DescribeMoment(step.at, forecast_.zone.rules));
  }
  std::string Percent(Amount amount) const {
    return absl::StrFormat("%.1f%%", 100 * static_cast<double>(amount) / static_cast<double>(top_));
  }

  std::string Heading() const {
    const std::string of =
        demand_.capacity ? " of " + Load(demand_.capacity->amount) : ", limit unknown";
    const string_view look = !demand_.capacity         ? "badge"
                             : demand_.over_capacity() ? "badge bad"
                                                       : "badge good";
    return HtmlTag("h3", "",
                   absl::StrCat(HtmlText(demand_.supply.resource), " ",
                                HtmlTag("span", look, "peak " + Load(demand_.peak.amount) + of)));
  }

  std::vector<Row> Holders(const Demand::Shares& shares) const {
    std::vector<Row> rows;
    Amount rest = 0;
    for (const auto& [action, amount] : shares) {
      if (rows.size() == kMostHolders) {
        rest += amount;
      } else {
        rows.push_back({Printable(forecast_.actions[action].id), Load(amount)});
      }
    }
    if (rest > 0) rows.push_back({absl::StrCat(shares.size() - kMostHolders, " more"), Load(rest)});
    return rows;
  }

  std::string Bars() const {
    const Interval window = forecast_.window;
    const std::vector<Timeline::Step> peaks =
        demand_.timeline.Peaks(window, std::min(kBars, window.to - window.from));
    const std::vector<Demand::Shares> shares = demand_.SharesAt(peaks, forecast_.runs);
    std::string bars;
    for (size_t i = 0; i < peaks.size(); ++i) {
      Arena arena;
      const std::vector<Row> rows = Holders(shares[i]);
      const Node holders = arena.ListOf(rows, [&](const Row& row) { return arena.Strings(row); });
      const bool over = demand_.capacity && peaks[i].amount > demand_.capacity->amount;
      absl::StrAppend(&bars, "<button", over ? " class=\"over\"" : "",
                      " style=\"--height:", Percent(peaks[i].amount), "\" title=\"",
                      Title(peaks[i]), "\" data-holders=\"", HtmlText(CompactJson(holders)),
                      "\"></button>\n");
    }
    return bars;
  }

  std::string Limit() const {
    if (!demand_.capacity) return "";
    return absl::StrCat("<div class=\"limit\" style=\"bottom:", Percent(demand_.capacity->amount),
                        "\">", HtmlTag("span", "", "limit " + Load(demand_.capacity->amount)),
                        "</div>");
  }

  std::string Axis() const {
    if (forecast_.one_moment) return "";
    const auto [from, to] = forecast_.window;
    std::string ticks;
    for (int64_t i = 0; i < kTicks; ++i)
      ticks += HtmlTag("span", "",
                       DescribeMoment(from + (to - from) * i / kTicks, forecast_.zone.rules));
    return HtmlTag("div", "axis", ticks);
  }

  const Demand& demand_;
  const Forecast& forecast_;
  const Amount top_;
};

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

std::string ForecastHeader(const Forecast& forecast) {
  const auto owners = BusyOwners(forecast);
  const size_t over = std::ranges::count_if(
      owners, [](std::span<const Demand> owner) { return Tightest(owner).over_capacity(); });
  const auto is_checked = [](const Demand& one) { return one.capacity || one.peak.amount == 0; };
  const std::string verdict =
      !forecast.report.passed() && over == 0 ? HtmlTag("span", "badge bad", "Has faults")
      : over > 0                             ? HtmlTag("span", "badge bad",
                                                       absl::StrCat(over, " of ", owners.size(), " over capacity"))
      : std::ranges::all_of(forecast.demands, is_checked)
          ? HtmlTag("span", "badge good", "Within capacity")
          : HtmlTag("span", "badge", "Some limits are unknown");
  std::string header = HtmlTag("header", "", "<h1>tronc schedule</h1>" + verdict) +
                       HtmlTag("p", "",
                               HtmlText(ForecastHeadline(forecast)) +
                                   " Click a bar to see which jobs it stands for.");
  for (const std::string& caveat : ForecastCaveats(forecast))
    header += HtmlTag("p", "quiet", HtmlText(caveat));
  return header + "\n";
}

}  // namespace

std::string ForecastHtml(const Forecast& forecast) {
  std::string body = ForecastHeader(forecast) +
                     HtmlSection("Over capacity", DiagnosticCards(forecast, /*of_capacity=*/true));
  for (const std::span<const Demand> owner : BusyOwners(forecast)) {
    std::string charts;
    for (const Demand& demand : owner) {
      if (demand.peak.amount > 0) charts += DemandChart(demand, forecast).Html();
    }
    body += HtmlSection(HtmlText(OwnerTitle(owner.front().supply)), charts);
  }
  absl::StrAppend(&body,
                  HtmlSection("Other findings", DiagnosticCards(forecast, /*of_capacity=*/false)),
                  HtmlTag("script", "", kForecastScript));
  return HtmlPage("tronc schedule", kForecastCss, body);
}

}  // namespace tronc
