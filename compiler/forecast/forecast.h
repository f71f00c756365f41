// What `tronc schedule` finds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/project_state.h"
#include "compiler/forecast/demand.h"
#include "compiler/forecast/given_time.h"

namespace tronc {

struct ForecastOptions {
  Selection selection;
  const Target* target = nullptr;
  absl::Time now;
  std::optional<GivenTime> from;  // By default now.
  std::optional<GivenTime> to;    // By default a week later.
  std::optional<GivenTime> at;    // One moment, in place of the window.
  int64_t assumed_seconds = 600;
  bool strict = false;
};

struct Forecast {
  struct Action {
    std::string id;
    std::string pool;      // Empty if it names none.
    bool assumed = false;  // Its duration is.
  };

  Interval window;
  bool one_moment = false;
  TimeZone
      zone;  // That of most of the selected jobs. Times without a zone are read and shown in it.
  std::vector<Action> actions;  // Runs and demands refer to these.
  std::vector<ActionRun> runs;  // Those that overlap the window, by start.
  std::vector<Demand> demands;

  int64_t assumed_seconds = 0;
  size_t running_actions = 0;  // Those with a run.
  size_t assumed_actions = 0;  // Of them.
  size_t dropped_runs = 0;     // Of a job without queueing, whose last run had not ended.
  size_t timed_out_runs = 0;   // Of an action whose event did not come.
  size_t unforeseeable_triggers = 0;
  size_t unselected_actions = 0;  // No demand counts them.
  std::vector<std::string> unread_services;
  Report report;
};

absl::StatusOr<Forecast> MakeForecast(const ProjectState& project, const ForecastOptions& options);

// One side of a change.
struct LoadedGraph {
  const JobGraph& graph;
  std::span<const Workload> workloads;
  const ClusterContext& context;
};

// Reports the pools and quotas that the coming runs overfill "after", and did not "before".
void CheckNewPeaks(const LoadedGraph& before, const LoadedGraph& after, absl::Time now,
                   Findings& findings);

}  // namespace tronc
