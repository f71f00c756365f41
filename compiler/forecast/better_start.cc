#include "compiler/forecast/better_start.h"

#include <algorithm>
#include <bit>

namespace tronc {
namespace {

// One limited supply, split between the job and the rest.
struct Split {
  Timeline own;
  Timeline others;
  Amount capacity = 0;

  bool FitsWhenMovedBy(int64_t seconds) const {
    const std::span<const Timeline::Step> steps = own.steps();
    for (size_t i = 0; i + 1 < steps.size(); ++i) {
      const Interval moved{steps[i].at + seconds, steps[i + 1].at + seconds};
      if (steps[i].amount > 0 && steps[i].amount + others.Peak(moved).amount > capacity)
        return false;
    }
    return true;
  }
};

std::vector<Split> SplitDemands(const JobGraph::Job& job, std::span<const ActionRun> runs,
                                std::span<const Demand> demands) {
  std::vector<ActionRun> own_runs;
  std::ranges::copy_if(runs, std::back_inserter(own_runs), [&](const ActionRun& run) {
    return run.action >= job.first_action && run.action < job.first_action + job.action_count;
  });
  std::vector<Split> splits;
  for (const Demand& demand : demands) {
    if (!demand.capacity) continue;
    Timeline::Builder own;
    Timeline::Builder others;
    bool draws = false;
    for (const ActionRun& run : own_runs) {
      const auto load =
          std::ranges::lower_bound(demand.per_run, run.action, {}, &Demand::Share::action);
      if (load == demand.per_run.end() || load->action != run.action) continue;
      own.Add(run.time, load->amount);
      others.Add(run.time, -load->amount);
      draws = true;
    }
    if (!draws) continue;
    others.Add(demand.timeline);
    splits.push_back({own.Build(), others.Build(), demand.capacity->amount});
  }
  return splits;
}

// The multiples of five minutes after `now`, and then those before it, the nearest first.
std::vector<int> Candidates(int now, int end) {
  constexpr int kStep = 5;
  std::vector<int> minutes;
  for (int minute = now / kStep * kStep + kStep; minute < end; minute += kStep)
    minutes.push_back(minute);
  for (int minute = (now + kStep - 1) / kStep * kStep - kStep; minute >= 0; minute -= kStep)
    minutes.push_back(minute);
  return minutes;
}

int FirstOf(const Schedule::Set& set) { return std::countr_zero(set.to_ullong()); }

}  // namespace

std::optional<BetterStart> FindBetterStart(const JobGraph& graph, const JobGraph::Job& job,
                                           std::span<const ActionRun> runs,
                                           std::span<const Demand> demands) {
  if (job.schedule->minutes.count() != 1 || graph.HasTriggerEdge(job)) return std::nullopt;
  const bool daily = job.schedule->hours.count() == 1;
  const int now = (daily ? FirstOf(job.schedule->hours) * 60 : 0) + FirstOf(job.schedule->minutes);
  const std::vector<Split> splits = SplitDemands(job, runs, demands);
  for (const int minute : Candidates(now, daily ? 24 * 60 : 60)) {
    const auto fits = [&](const Split& split) {
      return split.FitsWhenMovedBy((minute - now) * 60);
    };
    if (std::ranges::all_of(splits, fits))
      return BetterStart{daily ? std::optional(minute / 60) : std::nullopt, minute % 60};
  }
  return std::nullopt;
}

}  // namespace tronc
