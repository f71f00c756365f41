#include "compiler/forecast/forecast.h"

#include <algorithm>
#include <map>

#include "compiler/forecast/graph_run.h"
#include "compiler/forecast/overload.h"
#include "compiler/graph/trigger_cycles.h"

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

void KeepRuns(const JobGraph& graph, std::vector<ActionRun> runs, Forecast& forecast) {
  std::erase_if(runs, [&](const ActionRun& run) { return !run.time.Overlaps(forecast.window); });
  std::vector<bool> has_run(graph.actions.size());
  for (const ActionRun& run : runs) has_run[run.action] = true;
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    const JobGraph::Action& action = graph.actions[i];
    forecast.actions.push_back({action.id, action.pool, !action.expected_seconds});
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

absl::StatusOr<Forecast> MakeForecast(const ClusterContext& context,
                                      const ForecastOptions& options) {
  GraphRun run(context);
  if (absl::Status status = run.Build(options.selection); !status.ok()) return status;
  const JobGraph& graph = run.graph();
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
  forecast.demands = SumDemands(graph, simulation->runs, *window, context);

  Findings findings;
  const std::vector<bool> simulated = FindSimulated(graph);
  CheckTriggerCycles(graph, simulated, findings);
  CheckCapacity(graph, simulation->runs, forecast.demands, forecast.zone, findings);
  CheckPeriods(graph, *window, findings);
  KeepRuns(graph, std::move(simulation->runs), forecast);
  absl::StatusOr<Report> report = run.Finish(std::move(findings), simulated, options.strict);
  if (!report.ok()) return report.status();
  forecast.report = *std::move(report);
  return forecast;
}

}  // namespace tronc
