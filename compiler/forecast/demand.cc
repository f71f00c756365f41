#include "compiler/forecast/demand.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"

namespace tronc {
namespace {

// For each action, the index of each demand that it adds to, with its amount.
using Draws = std::vector<std::vector<std::pair<size_t, Amount>>>;

auto DisplayOrder(const Demand& demand) {
  const Supply& supply = demand.supply;
  return std::tuple<Supply::Kind, string_view, bool, string_view>(
      supply.kind, supply.owner, absl::StrContains(supply.resource, '/'), supply.resource);
}

std::vector<Demand> ListDemands(const JobGraph& graph, std::span<const Workload> workloads,
                                const ClusterContext& context) {
  std::map<Supply, std::vector<Demand::Share>> by_supply;
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    if (!graph.actions[i].selected) continue;
    for (const Load& load : workloads[i].loads) by_supply[load.supply].push_back({i, load.amount});
  }
  std::vector<Demand> demands;
  demands.reserve(by_supply.size());
  for (auto& [supply, shares] : by_supply) {
    demands.push_back(
        {.supply = supply, .capacity = CapacityOf(supply, context), .per_run = std::move(shares)});
  }
  std::ranges::sort(demands, {}, DisplayOrder);
  return demands;
}

}  // namespace

double Demand::Strain() const {
  if (!capacity) return 0;
  return static_cast<double>(peak.amount) /
         static_cast<double>(std::max<Amount>(capacity->amount, 1));
}

std::vector<Demand::Shares> Demand::SharesAt(std::span<const Timeline::Step> moments,
                                             std::span<const ActionRun> runs) const {
  std::vector<Amount> amounts(per_run.back().action + 1);
  for (const auto& [action, amount] : per_run) amounts[action] = amount;
  std::vector<std::map<size_t, Amount>> holders(moments.size());
  for (const auto& [action, time] : runs) {
    if (action >= amounts.size() || amounts[action] == 0) continue;
    for (auto moment = std::ranges::lower_bound(moments, time.from, {}, &Timeline::Step::at);
         moment != moments.end() && moment->at < time.to; ++moment)
      holders[moment - moments.begin()][action] += amounts[action];
  }
  std::vector<Shares> shares(moments.size());
  for (size_t i = 0; i < moments.size(); ++i) {
    for (const auto& [action, amount] : holders[i]) shares[i].push_back({action, amount});
    std::ranges::sort(shares[i], {},
                      [](const Share& one) { return std::pair(-one.amount, one.action); });
  }
  return shares;
}

std::vector<Demand> SumDemands(const JobGraph& graph, std::span<const Workload> workloads,
                               std::span<const ActionRun> runs, Interval window,
                               const ClusterContext& context) {
  std::vector<Demand> demands = ListDemands(graph, workloads, context);
  Draws draws(graph.actions.size());
  for (size_t i = 0; i < demands.size(); ++i) {
    for (const auto& [action, amount] : demands[i].per_run) draws[action].emplace_back(i, amount);
  }
  std::vector<Timeline::Builder> builders(demands.size());
  for (const ActionRun& run : runs) {
    for (const auto& [demand, amount] : draws[run.action]) builders[demand].Add(run.time, amount);
  }
  for (size_t i = 0; i < demands.size(); ++i) {
    demands[i].timeline = builders[i].Build();
    demands[i].peak = demands[i].timeline.Peak(window);
    demands[i].at_peak = demands[i].SharesAt({&demands[i].peak, 1}, runs).front();
  }
  return demands;
}

std::vector<std::span<const Demand>> GroupByOwner(std::span<const Demand> demands) {
  std::vector<std::span<const Demand>> groups;
  while (!demands.empty()) {
    const Supply& first = demands.front().supply;
    const auto end = std::ranges::find_if(demands, [&](const Demand& demand) {
      return demand.supply.kind != first.kind || demand.supply.owner != first.owner;
    });
    groups.emplace_back(demands.begin(), end);
    demands = demands.subspan(groups.back().size());
  }
  return groups;
}

const Demand& Tightest(std::span<const Demand> demands) {
  return *std::ranges::max_element(demands, {}, &Demand::Strain);
}

}  // namespace tronc
