#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/forecast/timeline.h"

namespace tronc {

// How much of one supply the runs hold.
struct Demand {
  struct Share {
    size_t action = 0;
    Amount amount = 0;
  };

  using Shares = std::vector<Share>;

  Supply supply;
  std::optional<Capacity> capacity;
  Timeline timeline;
  Shares per_run;       // What one run of each action holds.
  Timeline::Step peak;  // Within the window.
  Shares at_peak;       // Largest first.

  bool over_capacity() const { return capacity && peak.amount > capacity->amount; }
  // The peak as a share of the capacity. 0 if that is unknown.
  double Strain() const;
  // Who holds it at each of the moments, which are in order. Largest first.
  std::vector<Shares> SharesAt(std::span<const Timeline::Step> moments,
                               std::span<const ActionRun> runs) const;
};

// Sorted by owner, with cpu and memory first.
std::vector<Demand> SumDemands(const JobGraph& graph, std::span<const Workload> workloads,
                               std::span<const ActionRun> runs, Interval window,
                               const ClusterContext& context);

// Those of each pool, and then those of each quota.
std::vector<std::span<const Demand>> GroupByOwner(std::span<const Demand> demands);

// The one that comes closest to its capacity, or else the first.
const Demand& Tightest(std::span<const Demand> demands);

}  // namespace tronc
