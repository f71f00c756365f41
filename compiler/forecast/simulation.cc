#include "compiler/forecast/simulation.h"

#include <algorithm>

#include "compiler/forecast/tron_simulator.h"

namespace tronc {
namespace {

constexpr int64_t kMostRuns = 5'000'000;
constexpr int64_t kMostHistory = 400 * kDay;

// The longest that a run can last once it has begun.
int64_t SpanOf(const JobGraph& graph, const JobGraph::Job& job, int64_t assumed) {
  int64_t wait = 0;
  for (const JobGraph::Action& action : graph.ActionsOf(job)) {
    if (!action.waits.empty()) wait = std::max(wait, action.trigger_timeout);
  }
  return wait + graph.CriticalPath(job, assumed);
}

// Early enough for a run, and the one that delays it, to reach into the day before the window. It
// is a midnight, so that windows which begin on one day agree on a job that skips runs.
int64_t IdleAt(Interval window, int64_t span) {
  const absl::Time early =
      absl::FromUnixSeconds(window.from - kDay - std::min(2 * span, kMostHistory));
  const absl::TimeZone utc = absl::UTCTimeZone();
  return absl::ToUnixSeconds(absl::FromCivil(absl::ToCivilDay(early, utc), utc));
}

// How long before it is idle each job may have published an event that is still awaited.
std::vector<int64_t> FindReaches(const JobGraph& graph, const std::vector<bool>& simulated) {
  std::vector<int64_t> reaches(graph.jobs.size());
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    for (const JobGraph::Wait& wait : graph.actions[i].waits) {
      if (!simulated[i] || !wait.publisher || !IsForeseeable(wait, graph)) continue;
      const JobGraph::Action& publisher = graph.actions[*wait.publisher];
      const absl::Duration own = publisher.reach;
      // An event without a date may be from any earlier run.
      const int64_t seconds =
          own == absl::ZeroDuration() ? 32 * kDay : absl::ToInt64Seconds(own + wait.event.Reach());
      reaches[publisher.job] = std::max(reaches[publisher.job], std::min(seconds, kMostHistory));
    }
  }
  return reaches;
}

absl::Status TooManyRuns() {
  return absl::ResourceExhaustedError(
      absl::StrCat("the forecast would have over ", kMostRuns,
                   " runs; shorten the window with --to, or select fewer jobs"));
}

}  // namespace

std::vector<bool> FindSimulated(const JobGraph& graph) {
  std::vector<bool> simulated(graph.actions.size());
  std::vector<size_t> open;
  const auto add_job_of = [&](size_t action) {
    if (simulated[action]) return;
    const JobGraph::Job& job = graph.jobs[graph.actions[action].job];
    for (size_t i = job.first_action; i < job.first_action + job.action_count; ++i) {
      simulated[i] = true;
      open.push_back(i);
    }
  };
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    if (graph.actions[i].selected) add_job_of(i);
  }
  while (!open.empty()) {
    const size_t action = open.back();
    open.pop_back();
    for (const size_t edge : graph.actions[action].edges_in) add_job_of(graph.edges[edge].from);
  }
  return simulated;
}

bool IsForeseeable(const JobGraph::Wait& wait, const JobGraph& graph) {
  if (!wait.lacking_service.empty()) return true;
  return wait.publisher && wait.event.predictable() && graph.actions[*wait.publisher].predictable;
}

absl::StatusOr<Simulation> Simulate(const JobGraph& graph, Interval window, int64_t assumed) {
  const std::vector<bool> simulated = FindSimulated(graph);
  const std::vector<int64_t> reaches = FindReaches(graph, simulated);
  int64_t linked_span = 0;
  for (const JobGraph::Job& job : graph.jobs) {
    if (graph.HasTriggerEdge(job)) linked_span = std::max(linked_span, SpanOf(graph, job, assumed));
  }
  TronSimulator simulator(graph, window, assumed);
  const absl::Time end = absl::FromUnixSeconds(window.to + kDay);
  size_t runs = 0;
  for (size_t i = 0; i < graph.jobs.size(); ++i) {
    const JobGraph::Job& job = graph.jobs[i];
    if (!job.schedule || !simulated[job.first_action]) continue;
    const int64_t idle =
        IdleAt(window, graph.HasTriggerEdge(job) ? linked_span : SpanOf(graph, job, assumed));
    const std::vector<absl::Time> times =
        job.schedule->RunsBetween(absl::FromUnixSeconds(idle - reaches[i]), end, job.zone.rules);
    runs += times.size() * job.action_count;
    if (runs > kMostRuns) return TooManyRuns();
    simulator.AddJob(i, times, idle);
  }
  return std::move(simulator).RunUntil(absl::ToUnixSeconds(end));
}

}  // namespace tronc
