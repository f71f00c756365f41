#include "schema/io/writer.h"
#include "tools/render/forecasts.h"
#include "tools/render/json_values.h"

namespace tronc {
namespace {

Node TimeJson(int64_t seconds, Arena& arena) {
  return arena.Text(
      absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(seconds), absl::UTCTimeZone()));
}

Node AmountJson(Amount amount) {
  return amount % 1000 == 0 ? Node(amount / 1000) : Node(static_cast<double>(amount) / 1000);
}

Node NameOrNull(const std::string& name) { return name.empty() ? Node::Null() : Node(name); }

Node PeakJson(const Demand& demand, const Forecast& forecast, Arena& arena) {
  const auto share = [&](const Demand::Share& one) {
    return arena.Map({{"id", forecast.actions[one.action].id}, {"amount", AmountJson(one.amount)}});
  };
  return arena.Map({{"amount", AmountJson(demand.peak.amount)},
                    {"at", TimeJson(demand.peak.at, arena)},
                    {"limit", demand.capacity ? AmountJson(demand.capacity->amount) : Node::Null()},
                    {"actions", arena.ListOf(demand.at_peak, share)}});
}

Node OwnersJson(Supply::Kind kind, const Forecast& forecast, Arena& arena) {
  return arena.ListOf(GroupByOwner(forecast.demands), [&](std::span<const Demand> owner) {
    if (owner.front().supply.kind != kind) return Node();
    std::vector<Entry> peaks;
    for (const Demand& demand : owner)
      peaks.push_back({demand.supply.resource, PeakJson(demand, forecast, arena)});
    return arena.Map(
        {{"name", NameOrNull(owner.front().supply.owner)}, {"peaks", arena.Map(peaks)}});
  });
}

// One at a time, since there may be millions.
void PrintRuns(const Forecast& forecast) {
  for (const ActionRun& run : forecast.runs) {
    Arena arena(512);
    const Forecast::Action& action = forecast.actions[run.action];
    Print(&run == forecast.runs.data() ? "\n    " : ",\n    ");
    Print(CompactJson(arena.Map({{"id", action.id},
                                 {"pool", NameOrNull(action.pool)},
                                 {"start", TimeJson(run.time.from, arena)},
                                 {"end", TimeJson(run.time.to, arena)}})));
  }
}

}  // namespace

void PrintForecastJson(const Forecast& forecast) {
  Arena arena;
  const auto diagnostic = [&](const Diagnostic& one) { return DiagnosticJson(one, arena); };
  const Node summary = arena.Map({{"from", TimeJson(forecast.window.from, arena)},
                                  {"to", TimeJson(forecast.window.to, arena)},
                                  {"assumed_durations", CountNode(forecast.assumed_actions)},
                                  {"assumed_triggers", CountNode(forecast.unforeseeable_triggers)},
                                  {"dropped_runs", CountNode(forecast.dropped_runs)},
                                  {"timed_out_runs", CountNode(forecast.timed_out_runs)},
                                  {"unselected_actions", CountNode(forecast.unselected_actions)},
                                  {"unread_services", arena.Strings(forecast.unread_services)}});
  const Entry rest[] = {{"pools", OwnersJson(Supply::Kind::kPool, forecast, arena)},
                        {"quotas", OwnersJson(Supply::Kind::kQuota, forecast, arena)},
                        {"diagnostics", arena.ListOf(forecast.report.diagnostics, diagnostic)},
                        {"summary", summary}};
  Print("{\n  \"runs\": [");
  PrintRuns(forecast);
  std::string text = forecast.runs.empty() ? "]" : "\n  ]";
  for (const auto& [key, value] : rest) {
    absl::StrAppend(&text, ",\n  \"", key.text(), "\": ");
    AppendJson(value, text, 1);
  }
  Print(text + "\n}\n");
}

}  // namespace tronc
