// Plays Tron's scheduler forward. Times are seconds since 1970.
#pragma once

#include <vector>

#include "compiler/graph/job_graph.h"

namespace tronc {

inline constexpr int64_t kDay = 86400;

// From `from`, up to but not including `to`.
struct Interval {
  int64_t from = 0;
  int64_t to = 0;

  bool Contains(int64_t time) const { return from <= time && time < to; }
  bool Overlaps(Interval other) const { return from < other.to && other.from < to; }
};

struct ActionRun {
  size_t action = 0;
  Interval time;
};

struct Simulation {
  // Of the selected actions, by start. They reach a day beyond the window on both sides.
  std::vector<ActionRun> runs;
  // Of the selected jobs and actions that were due in the window, those that did not start.
  size_t dropped = 0;
  size_t timed_out = 0;
};

// The selected actions, with the other actions of their jobs and of the jobs that trigger those.
std::vector<bool> FindSimulated(const JobGraph& graph);

// Whether the simulation can tell when the event comes, or that it never does. If not, it delays
// nothing.
bool IsForeseeable(const JobGraph::Wait& wait, const JobGraph& graph);

// An action that does not say how long it takes lasts `assumed` seconds. Fails for too many runs.
absl::StatusOr<Simulation> Simulate(const JobGraph& graph, Interval window, int64_t assumed);

}  // namespace tronc
