#include "compiler/forecast/forecast.h"

#include <algorithm>
#include <map>

#include "compiler/forecast/graph_run.h"
#include "compiler/forecast/overload.h"

namespace tronc {
namespace {

constexpr int kMostDays = 366;

TimeZone CommonestZone(const JobGraph& graph) {
  std::map<string_view, size_t> counts;
  TimeZone zone;
  size_t most = 0;
  for (const JobGraph::Job& job : graph.jobs) {
    if (!job.schedule || std::ranges::none_of(graph.ActionsOf(job), &JobGraph::Action::selected))
      continue;
    if (const size_t count = ++counts[job.zone.current_name]; count > most) {
      most = count;
      zone = job.zone;
    }
  }
  return zone;
}

absl::StatusOr<Interval> ChooseWindow(const ForecastOptions& options, absl::TimeZone zone) {
  const absl::Time now = absl::FromUnixSeconds(absl::ToUnixSeconds(options.now) / 60 * 60);
  const absl::Time from = options.from ? options.from->Resolve(now, zone) : now;
  if (options.at) {
    const int64_t at = absl::ToUnixSeconds(options.at->Resolve(from, zone));
    return Interval{at, at + 1};
  }
  const absl::Time to =
      options.to ? options.to->Resolve(from + absl::Seconds(1), zone) : from + absl::Hours(7 * 24);
  const Interval window{absl::ToUnixSeconds(from), absl::ToUnixSeconds(to)};
  if (window.to <= window.from) {
    return absl::InvalidArgumentError(absl::StrCat("--to must be after the start of the window, ",
                                                   absl::FormatTime(absl::RFC3339_sec, from, zone),
                                                   ", which --from sets"));
  }
  if (window.to - window.from > kMostDays * kDay + 3600) {
    return absl::InvalidArgumentError(
        absl::StrCat("the window is longer than ", kMostDays, " days; shorten it with --to"));
  }
  return window;
}

void KeepRuns(const JobGraph& graph, std::span<const Workload> workloads,
              std::vector<ActionRun> runs, Forecast& forecast) {
  std::erase_if(runs, [&](const ActionRun& run) { return !run.time.Overlaps(forecast.window); });
  std::vector<bool> has_run(graph.actions.size());
  for (const ActionRun& run : runs) has_run[run.action] = true;
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    const JobGraph::Action& action = graph.actions[i];
    forecast.actions.push_back({action.id, workloads[i].pool, !action.expected_seconds});
    forecast.unselected_actions += !action.selected;
    if (!has_run[i]) continue;
    ++forecast.running_actions;
    forecast.assumed_actions += !action.expected_seconds;
    forecast.unforeseeable_triggers += std::ranges::count_if(
        action.waits, [&](const JobGraph::Wait& wait) { return !IsForeseeable(wait, graph); });
  }
  std::ranges::sort(runs, {},
                    [](const ActionRun& run) { return std::pair(run.time.from, run.action); });
  forecast.runs = std::move(runs);
}

}  // namespace

void CheckNewPeaks(const LoadedGraph& before, const LoadedGraph& after, absl::Time now,
                   Findings& findings) {
  const int64_t from = absl::ToUnixSeconds(now) / 60 * 60;
  const int64_t assumed = ForecastOptions().assumed_seconds;
  // A month takes in the monthly jobs. A week will do for a tree that has too many runs for that.
  for (const int days : {32, 7}) {
    const Interval window{from, from + days * kDay};
    const absl::StatusOr<Simulation> runs = Simulate(after.graph, window, assumed);
    if (!runs.ok()) continue;
    std::vector<Demand> demands =
        SumDemands(after.graph, after.workloads, runs->runs, window, after.context);
    if (std::ranges::none_of(demands, &Demand::over_capacity)) return;
    const absl::StatusOr<Simulation> old_runs = Simulate(before.graph, window, assumed);
    if (!old_runs.ok()) continue;
    for (const Demand& old :
         SumDemands(before.graph, before.workloads, old_runs->runs, window, before.context)) {
      if (old.over_capacity())
        std::erase_if(demands, [&](const Demand& one) { return one.supply == old.supply; });
    }
    return CheckCapacity(after.graph, runs->runs, demands, CommonestZone(after.graph), findings);
  }
  findings.Skip(Rule::kOverCapacity, "too many runs");
}

absl::StatusOr<Forecast> MakeForecast(const ProjectState& project, const ForecastOptions& options) {
  GraphRun run(project, options.target);
  if (absl::Status status = run.Build(options.selection); !status.ok()) return status;
  const JobGraph& graph = run.cluster().graph;
  Forecast forecast{.one_moment = options.at.has_value(),
                    .zone = CommonestZone(graph),
                    .assumed_seconds = options.assumed_seconds,
                    .unread_services = run.unread()};
  const absl::StatusOr<Interval> window = ChooseWindow(options, forecast.zone.rules);
  if (!window.ok()) return window.status();
  forecast.window = *window;
  absl::StatusOr<Simulation> simulation = Simulate(graph, *window, options.assumed_seconds);
  if (!simulation.ok()) return simulation.status();
  forecast.dropped_runs = simulation->dropped;
  forecast.timed_out_runs = simulation->timed_out;
  forecast.demands =
      SumDemands(graph, run.workloads(), simulation->runs, *window, *run.cluster().context);

  Findings& findings = run.cluster().findings;
  CheckCapacity(graph, simulation->runs, forecast.demands, forecast.zone, findings);
  CheckPeriods(graph, *window, findings);
  KeepRuns(graph, run.workloads(), std::move(simulation->runs), forecast);
  absl::StatusOr<Report> report = run.Finish(FindSimulated(graph), options.strict);
  if (!report.ok()) return report.status();
  forecast.report = *std::move(report);
  return forecast;
}

}  // namespace tronc
