#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/render/forecast_html.h"

namespace tronc {
namespace {

// The keys do the same on the chart itself, so these are no Tab stops.
constexpr string_view kChartButtons = R"(<div class="steps" hidden>
<button tabindex="-1" value="ArrowLeft">Previous</button>
<button tabindex="-1" value="Escape">Back to the peak</button>
<button tabindex="-1" value="ArrowRight">Next</button>
</div>)";

class DemandChart {
 public:
  DemandChart(const Demand& demand, const Forecast& forecast, ActionNumbers& numbers)
      : demand_(demand),
        forecast_(forecast),
        numbers_(numbers),
        top_(std::max<Amount>(
            {demand.peak.amount, demand.capacity ? demand.capacity->amount : 0, 1})) {}

  std::string Html() {
    std::string chart = Heading();
    if (!forecast_.one_moment) {
      absl::StrAppend(&chart, Chart(), ForecastHtmlAxis(forecast_.window, forecast_.zone.rules),
                      kChartButtons);
    }
    return HtmlTag("div", "demand", HtmlTag("div", "", chart) + Holders()) + "\n";
  }

 private:
  static constexpr int64_t kBars = 168;  // An hour each, for a week.
  static constexpr size_t kFirstHolders = 6;

  std::string Load(Amount amount) const { return DescribeLoad(demand_.supply.resource, amount); }
  std::string Title(Timeline::Step step) const {
    return absl::StrCat(DescribeUse(demand_, step.amount), " on ",
                        DescribeMoment(step.at, forecast_.zone.rules, /*with_year=*/true));
  }
  std::string Percent(Amount amount) const {
    return absl::StrFormat("%.1f%%", 100 * static_cast<double>(amount) / static_cast<double>(top_));
  }

  std::string Heading() const {
    std::string text = "peak " + DescribeUse(demand_, demand_.peak.amount);
    Tone tone = Tone::kGood;
    if (!demand_.capacity) {
      tone = Tone::kPlain;
      text += ", limit unknown";
    } else if (demand_.over_capacity()) {
      tone = Tone::kBad;
      text += ", over the limit";
    } else if (forecast_.unselected_actions > 0 || !forecast_.unread_services.empty()) {
      tone = Tone::kPlain;  // What was left out may need the rest.
    }
    return HtmlTag("h3", "", HtmlText(demand_.supply.resource) + " " + HtmlBadge(tone, text));
  }

  // What stands for the holders after the first few. Empty if there are none.
  std::string Rest(const Demand::Shares& shares) const {
    if (shares.size() <= kFirstHolders) return "";
    Amount rest = 0;
    for (const Demand::Share& share : std::span(shares).subspan(kFirstHolders))
      rest += share.amount;
    return absl::StrCat(shares.size() - kFirstHolders, " more, with ", Load(rest));
  }

  // Those of the peak, which the script replaces with a bar's.
  std::string Holders() const {
    std::string first;
    std::string others;
    size_t count = 0;
    for (const auto& [action, amount] : demand_.at_peak) {
      absl::StrAppend(++count <= kFirstHolders ? &first : &others, "<tr><td>",
                      HtmlText(forecast_.actions[action].id), "</td><td>", Load(amount),
                      "</td></tr>");
    }
    return absl::StrCat("<div class=\"holders\" data-first=\"", kFirstHolders, "\">",
                        HtmlTag("h4", "", "Peak: " + HtmlText(Title(demand_.peak))),
                        HtmlTag("table", "", first), "<details", others.empty() ? " hidden>" : ">",
                        HtmlTag("summary", "", Rest(demand_.at_peak)), HtmlTag("table", "", others),
                        "</details></div>");
  }

  // The rest, then each load with the numbers of its holders: "1 more, with 2;8 0 3 4;2 1 5 6 7".
  std::string HolderList(const Demand::Shares& shares) {
    std::string list = Rest(shares);
    Amount last = 0;
    for (const auto& [action, amount] : shares) {
      if (std::exchange(last, amount) != amount) absl::StrAppend(&list, ";", Load(amount));
      absl::StrAppend(&list, " ", numbers_.Of(action));
    }
    return list;
  }

  std::string Chart() {
    const Interval window = forecast_.window;
    const std::vector<Timeline::Step> peaks =
        demand_.timeline.Peaks(window, std::min(kBars, window.to - window.from));
    const std::vector<Demand::Shares> shares = demand_.SharesAt(peaks, forecast_.runs);
    // Schedules repeat, so many bars have the same holders.
    absl::flat_hash_map<std::string, size_t> known;
    std::vector<std::string> lists;
    std::string bars;
    size_t peak = 0;
    for (size_t i = 0; i < peaks.size(); ++i) {
      if (peaks[i].amount == 0) continue;
      if (peaks[i].amount > peaks[peak].amount) peak = i;
      const auto [list, is_new] = known.try_emplace(HolderList(shares[i]), lists.size());
      if (is_new) lists.push_back(list->first);
      const bool over = demand_.capacity && peaks[i].amount > demand_.capacity->amount;
      absl::StrAppend(&bars, "<i", over ? " class=\"over\"" : "", " style=\"--at:", i,
                      ";height:", Percent(peaks[i].amount), "\"",
                      HtmlAttribute("title", Title(peaks[i])), " data-list=\"", list->second,
                      "\"></i>\n");
    }
    const std::string name = OwnerTitle(demand_.supply) + ", " + demand_.supply.resource;
    return absl::StrCat("<div class=\"chart\" role=\"img\"", HtmlAttribute("aria-label", name),
                        " style=\"--bars:", peaks.size(), ";--at:", peak, "\"",
                        HtmlAttribute("data-lists", absl::StrJoin(lists, "|")), ">", bars,
                        Limit(peak < peaks.size() / 2), "<b class=\"peak\">peak</b></div>");
  }

  // Its label keeps away from the peak's.
  std::string Limit(bool on_the_right) const {
    if (!demand_.capacity) return "";
    const Amount limit = demand_.capacity->amount;
    return absl::StrCat(
        "<div class=\"limit\" style=\"bottom:", Percent(limit), "\">",
        HtmlTag("span", on_the_right ? "right" : "",
                "limit " + DescribeLoad(demand_.supply.resource, limit, demand_.peak.amount)),
        "</div>");
  }

  const Demand& demand_;
  const Forecast& forecast_;
  ActionNumbers& numbers_;
  const Amount top_;
};

}  // namespace

std::string ForecastHtmlChart(const Demand& demand, const Forecast& forecast,
                              ActionNumbers& numbers) {
  return DemandChart(demand, forecast, numbers).Html();
}

}  // namespace tronc
