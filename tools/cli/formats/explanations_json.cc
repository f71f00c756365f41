#include "schema/io/writer.h"
#include "tools/cli/console.h"
#include "tools/cli/formats/explanations.h"
#include "tools/cli/formats/json_values.h"

namespace tronc {
namespace {

Node DemandsJson(const std::vector<Explanation::Demand>& demands, Arena& arena) {
  return arena.ListOf(demands, [&](const Explanation::Demand& demand) {
    const bool on_label = !demand.op.empty();
    return arena.Map({{"key", on_label ? Node(demand.key) : Node()},
                      {"operator", Node(demand.op).UnlessEmpty()},
                      {"values", on_label ? StringList(demand.values, arena) : Node()},
                      {"text", demand.text},
                      {"source", demand.source},
                      {"file", demand.line.file},
                      {"line", demand.line.number}});
  });
}

Node NodeNames(const Fit& fit, const Inventory& inventory, Arena& arena) {
  if (inventory.machines.empty()) return {};
  std::vector<Node> names;
  names.reserve(fit.node_count);
  for (size_t i = 0; i < fit.nodes.size(); ++i) {
    if (fit.nodes[i]) names.push_back(inventory.machines[i].name);
  }
  return arena.List(names);
}

Node ExplanationJson(const Explanation& action, const Inventory& inventory, Arena& arena) {
  static const Fit kNoFit;
  const Fit& fit = action.fit != nullptr ? *action.fit : kNoFit;
  std::vector<Entry> zones;
  for (const auto& [zone, count] : fit.zones) zones.push_back({zone, CountNode(count)});
  const auto source = [&](const Fit::Source& one) {
    return arena.Map({{"name", one.name},
                      {"verdict", VerdictName(one.verdict)},
                      {"instance_types", StringList(one.types, arena)},
                      {"zones", StringList(one.zones, arena)}});
  };
  const auto rejection = [&](const Fit::Rejection& one) {
    return arena.Map({{"reason", one.reason},
                      {"nodes", CountNode(one.nodes)},
                      {"instance_types", StringList(one.types, arena)},
                      {"sources", StringList(one.sources, arena)}});
  };
  return arena.Map({{"id", action.id},
                    {"file", action.line.file},
                    {"line", action.line.number},
                    {"pool", action.pool},
                    {"verdict", VerdictName(action.verdict())},
                    {"requirements", DemandsJson(action.requirements, arena)},
                    {"other_needs", DemandsJson(action.others, arena)},
                    {"skipped", DemandsJson(action.skipped, arena)},
                    {"nodes", NodeNames(fit, inventory, arena)},
                    {"zones", arena.Map(zones)},
                    {"sources", arena.ListOf(fit.sources, source)},
                    {"rejections", arena.ListOf(fit.rejections, rejection)},
                    {"doubts", StringList(fit.doubts, arena)},
                    {"next_runs", StringList(action.next_runs, arena)}});
}

}  // namespace

void PrintExplanationsJson(std::span<const Explanation> actions, const Inventory& inventory) {
  Print("{\n  \"actions\": [");
  std::string text;
  for (const Explanation& action : actions) {
    Arena arena;
    text = &action == actions.data() ? "\n    " : ",\n    ";
    AppendJson(ExplanationJson(action, inventory, arena), text, 2);
    Print(text);
  }
  Print("\n  ]\n}\n");
}

}  // namespace tronc
