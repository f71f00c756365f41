#include "schema/io/writer.h"
#include "tools/cli/formats/diff_reports.h"
#include "tools/cli/formats/json_values.h"

namespace tronc {
namespace {

Node FaultsJson(const std::vector<size_t>& indexes, const Diff& diff, Arena& arena) {
  const auto place = [&](const Location& at) {
    return arena.Map({{"file", at.file}, {"line", at.line}, {"label", at.label}});
  };
  return arena.ListOf(indexes, [&](size_t index) {
    const Diagnostic& fault = diff.faults[index];
    return arena.Map({{"rule", fault.rule},
                      {"message", fault.message},
                      {"file", fault.location.file},
                      {"line", fault.location.line},
                      {"column", fault.location.column},
                      {"related", arena.ListOf(fault.related, place)}});
  });
}

// The values are JSON already, so the list is put together as text. One action takes one line.
std::string ActionLine(const ActionDiff& action, const Diff& diff) {
  Arena arena;
  std::string line = CompactJson(arena.Map({
      {"id", action.id},
      {"status", StatusName(action.status)},
      {"regression", action.regression},
      {"team", action.team},
      {"tsc_effect", Node(action.tsc_effect).UnlessEmpty()},
      {"readiness", Node(action.readiness).UnlessEmpty()},
      {"cause", Node(action.cause).UnlessEmpty()},
      {"new_faults", FaultsJson(action.new_faults, diff, arena)},
      {"old_faults", FaultsJson(action.old_faults, diff, arena)},
      {"fixed_faults", FaultsJson(action.fixed_faults, diff, arena)},
  }));
  line.back() = ',';
  line += "\"changes\":[";
  const auto value = [](const std::string& json) {
    return json.empty() ? string_view("null") : json;
  };
  for (const Change& change : action.changes) {
    absl::StrAppend(&line, &change != action.changes.data() ? "," : "",
                    "{\"path\":", CompactJson(change.path), ",\"before\":", value(change.before),
                    ",\"after\":", value(change.after), "}");
  }
  return line + "]}";
}

}  // namespace

std::string DiffJson(const DiffReport& report) {
  const DiffSummary& summary = report.summary;
  Arena arena;
  std::string out = "{\n  \"summary\": " +
                    CompactJson(arena.Map({{"added", CountNode(summary.added.size())},
                                           {"removed", CountNode(summary.removed.size())},
                                           {"changed", CountNode(summary.changed)},
                                           {"unchanged", CountNode(summary.unchanged)},
                                           {"regressions", CountNode(summary.regressions)}}));
  out += ",\n  \"actions\": [";
  for (const ActionDiff& action : report.diff.actions) {
    if (action.status == ActionDiff::Status::kUnchanged && !report.verbose) continue;
    absl::StrAppend(&out, out.back() == '[' ? "\n    " : ",\n    ",
                    ActionLine(action, report.diff));
  }
  return out + "\n  ]\n}\n";
}

}  // namespace tronc
