#include "tools/render/dependency_graphs.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "tools/render/json_values.h"

namespace tronc {
namespace {

// Mermaid reads HTML and Markdown in a label, unless a character is given by its number.
std::string MermaidText(string_view text) {
  std::string escaped;
  for (const char byte : Printable(text)) {
    const bool plain = !absl::ascii_ispunct(byte) || byte == '.' || byte == '-' || byte == '_';
    absl::StrAppend(&escaped, plain ? std::string(1, byte) : absl::StrCat("#", int{byte}, ";"));
  }
  return escaped;
}

std::string DotText(string_view text) {
  return absl::StrCat("\"", absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}}),
                      "\"");
}

}  // namespace

std::string DependencyJson(const DependencyGraph& graph) {
  Arena arena;
  const auto id = [](const DependencyGraph::Action& action) { return Node(action.id); };
  const auto edge = [&](const DependencyGraph::Edge& one) {
    return arena.Map({{"from", graph.actions[one.from].id},
                      {"to", graph.actions[one.to].id},
                      {"via", one.trigger ? "trigger" : "requires"},
                      {"file", one.file},
                      {"line", one.line}});
  };
  const auto diagnostic = [&](const Diagnostic& one) { return DiagnosticJson(one, arena); };
  std::string text;
  AppendJson(arena.Map({{"actions", arena.ListOf(graph.actions, id)},
                        {"edges", arena.ListOf(graph.edges, edge)},
                        {"diagnostics",
                         arena.ListOf(graph.report.diagnostics, diagnostic).UnlessEmpty()}}),
             text);
  return text + "\n";
}

std::string DependencyMermaid(const DependencyGraph& graph) {
  std::string text = "flowchart LR\n";
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    absl::StrAppend(&text, "  a", i, "[\"", MermaidText(graph.actions[i].id), "\"]",
                    graph.actions[i].selected ? ":::selected\n" : "\n");
  }
  for (const DependencyGraph::Edge& edge : graph.edges)
    absl::StrAppend(&text, "  a", edge.from, edge.trigger ? " -.-> a" : " --> a", edge.to, "\n");
  return text + "  classDef selected stroke-width:3px\n";
}

std::string DependencyDot(const DependencyGraph& graph) {
  std::string text = "digraph deps {\n  rankdir=LR;\n  node [shape=box];\n";
  for (const auto& [id, selected] : graph.actions)
    absl::StrAppend(&text, "  ", DotText(id), selected ? " [style=bold];\n" : ";\n");
  for (const DependencyGraph::Edge& edge : graph.edges) {
    absl::StrAppend(&text, "  ", DotText(graph.actions[edge.from].id), " -> ",
                    DotText(graph.actions[edge.to].id),
                    edge.trigger ? " [style=dashed];\n" : ";\n");
  }
  return text + "}\n";
}

}  // namespace tronc
