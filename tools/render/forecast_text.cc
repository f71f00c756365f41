#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_join.h"
#include "schema/base/text.h"
#include "tools/render/forecasts.h"
#include "tools/render/table.h"

namespace tronc {
namespace {

constexpr int kChartWidth = 56;  // Three hours a column, for a week.
constexpr size_t kTitleWidth = 14;
constexpr size_t kMostPoolLines = 28;

// A full block is the capacity, or else the peak. What exceeds the capacity is a `!`.
std::string Chart(const Demand& demand, Interval window, const Paint& paint) {
  constexpr std::array<string_view, 9> kBars = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto full =
      static_cast<double>(demand.capacity ? demand.capacity->amount : demand.peak.amount);
  std::string chart;
  for (const Timeline::Step& step : demand.timeline.Peaks(window, kChartWidth)) {
    const auto amount = static_cast<double>(step.amount);
    const size_t bar =
        step.amount == 0 ? 0 : static_cast<size_t>(std::ceil(std::min(amount / full, 1.0) * 8));
    absl::StrAppend(&chart, amount > full ? paint.Red("!") : std::string(kBars[bar]));
  }
  return chart;
}

std::string Makers(const Demand& demand, const Forecast& forecast) {
  if (demand.at_peak.empty()) return "";
  const size_t others = demand.at_peak.size() - 1;
  const std::string& first = forecast.actions[demand.at_peak.front().action].id;
  if (others == 0) return first;
  return absl::StrCat(first, " and ",
                      others == 1 ? forecast.actions[demand.at_peak.back().action].id
                                  : absl::StrCat(others, " more"));
}

Row DemandRow(const Demand& demand, const Forecast& forecast) {
  const std::string& resource = demand.supply.resource;
  const std::string amount = DescribeUse(demand, demand.peak.amount);
  if (forecast.one_moment || demand.peak.amount == 0) return {resource, amount};
  return {resource, amount, DescribeMoment(demand.peak.at, forecast.zone.rules),
          Makers(demand, forecast)};
}

std::string OwnerText(std::span<const Demand> demands, const Forecast& forecast,
                      const Paint& paint) {
  const Demand& tightest = Tightest(demands);
  const std::string title = Printable(OwnerTitle(tightest.supply));
  std::string text = paint.Bold(title);
  if (!forecast.one_moment) {
    text.append(kTitleWidth - std::min(title.size(), kTitleWidth), ' ');
    absl::StrAppend(&text, " ", Chart(tightest, forecast.window, paint), " ",
                    Printable(tightest.supply.resource));
  }
  std::vector<Row> rows;
  for (const Demand& demand : demands) rows.push_back(DemandRow(demand, forecast));
  return absl::StrCat(text, "\n", AlignColumns(rows, "  "));
}

// Only as many as fit a screen.
std::string OwnersText(const Forecast& forecast, const Paint& paint) {
  const std::vector<std::span<const Demand>> owners = BusyOwners(forecast);
  std::string text;
  size_t lines = 0;
  for (size_t i = 0; i < owners.size(); ++i) {
    lines += owners[i].size() + 1;
    if (lines > kMostPoolLines && i > 0)
      return absl::StrCat(text, "and ", owners.size() - i, " more, which --format html shows\n");
    text += OwnerText(owners[i], forecast, paint);
  }
  return text;
}

std::string RunningText(const Forecast& forecast) {
  std::vector<Row> rows = {{"ACTION", "POOL", "START", "END"}};
  for (const ActionRun& run : forecast.runs) {
    const Forecast::Action& action = forecast.actions[run.action];
    rows.push_back(
        {action.id, action.pool.empty() ? "-" : action.pool,
         DescribeMoment(run.time.from, forecast.zone.rules),
         DescribeMoment(run.time.to, forecast.zone.rules) + (action.assumed ? " (assumed)" : "")});
  }
  return AlignColumns(rows);
}

bool HasUnknownLimit(const Forecast& forecast) {
  return std::ranges::any_of(forecast.demands, [](const Demand& demand) {
    return !demand.capacity && demand.peak.amount > 0;
  });
}

}  // namespace

std::vector<std::span<const Demand>> BusyOwners(const Forecast& forecast) {
  std::vector<std::span<const Demand>> owners = GroupByOwner(forecast.demands);
  std::erase_if(owners,
                [](std::span<const Demand> owner) { return Tightest(owner).peak.amount == 0; });
  std::ranges::sort(owners, {}, [](std::span<const Demand> owner) {
    return std::pair(-Tightest(owner).Strain(), owner.data());
  });
  return owners;
}

std::string OwnerTitle(const Supply& supply) {
  if (supply.kind == Supply::Kind::kQuota) return "quota " + supply.owner;
  return supply.owner.empty() ? "no pool" : "pool " + supply.owner;
}

std::string DescribeUse(const Demand& demand, Amount amount) {
  const std::string& resource = demand.supply.resource;
  if (!demand.capacity) return DescribeLoad(resource, amount);
  const Amount limit = demand.capacity->amount;
  return absl::StrCat(DescribeLoad(resource, amount, limit), " of ",
                      DescribeLoad(resource, limit, amount));
}

std::string ForecastHeadline(const Forecast& forecast, bool with_year) {
  const std::string from = DescribeMoment(forecast.window.from, forecast.zone.rules, with_year);
  if (forecast.one_moment)
    return absl::StrCat(from, " ", forecast.zone.name, ": ", Count(forecast.runs.size(), "run"),
                        " under way.");
  return absl::StrCat(from, " to ",
                      DescribeMoment(forecast.window.to, forecast.zone.rules, with_year), " ",
                      forecast.zone.name, ": ", Count(forecast.runs.size(), "run"), " of ",
                      Count(forecast.running_actions, "action"), ".");
}

std::vector<std::string> ForecastCaveats(const Forecast& forecast) {
  std::vector<std::string> caveats;
  const auto add = [&](size_t count, string_view before, string_view noun, string_view after) {
    if (count > 0) caveats.push_back(absl::StrCat(before, Count(count, noun), after));
  };
  add(forecast.assumed_actions,
      absl::StrCat("Assumed ", DescribeSeconds(forecast.assumed_seconds), " for "), "action",
      " without expected_runtime.");
  add(forecast.unforeseeable_triggers, "Assumed no delay from ", "trigger",
      " that this tree cannot predict.");
  add(forecast.unselected_actions, "Left out the load of ", "action", " that you did not select.");
  add(forecast.dropped_runs, "Left out ", "job run",
      " that came due while the previous run was still going.");
  add(forecast.timed_out_runs, "Left out ", "action run", " whose trigger does not come in time.");
  if (!forecast.unread_services.empty())
    caveats.push_back("Left out " + JoinWords(forecast.unread_services, "and", 3) +
                      ", which could not be read.");
  if (HasUnknownLimit(forecast))
    caveats.emplace_back(
        "Some peaks were not checked, because no snapshot (--state) gives their limit.");
  return caveats;
}

std::string ForecastText(const Forecast& forecast, const Paint& paint) {
  std::vector<std::string> blocks = {ForecastHeadline(forecast) + "\n"};
  if (forecast.one_moment && !forecast.runs.empty()) blocks.push_back(RunningText(forecast));
  blocks.push_back(OwnersText(forecast, paint));
  blocks.emplace_back();
  for (const std::string& caveat : ForecastCaveats(forecast))
    absl::StrAppend(&blocks.back(), Printable(caveat), "\n");
  std::erase(blocks, "");
  return absl::StrJoin(blocks, "\n");
}

}  // namespace tronc
