#include "schema/base/text.h"
#include "tools/cli/common_flags.h"
#include "tools/render/dependency_graphs.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

struct DepsFlags {
  CommonFlags common;
  std::string format = "text";
  bool upstream = false;
  bool downstream = false;
};

void NoteGaps(const DependencyGraph& graph) {
  if (!graph.outside_events.empty()) {
    PrintNote("no action of this tree publishes " +
              Printable(JoinWords(graph.outside_events, "or", 3)));
  }
  if (!graph.unread_services.empty()) {
    PrintNote("the graph lacks " + Printable(JoinWords(graph.unread_services, "and", 3)) +
              ", which could not be read; `tronc validate` says why");
  }
}

Exit RunDeps(const DepsFlags& flags) {
  const Directions directions{.upstream = flags.upstream || !flags.downstream,
                              .downstream = flags.downstream || !flags.upstream};
  const absl::StatusOr<DependencyGraph> graph =
      FindDependencies(ProjectState(flags.common.Resolve()), flags.common.selection, directions);
  if (!graph.ok()) return Trouble(graph.status());
  PrintAside(graph->report.diagnostics);
  NoteGaps(*graph);
  Print(flags.format == "json"      ? DependencyJson(*graph)
        : flags.format == "mermaid" ? DependencyMermaid(*graph)
        : flags.format == "dot"     ? DependencyDot(*graph)
                                    : DependencyTree(*graph, Paint(Stream::kOutput)));
  return ExitFor(graph->report.passed());
}

}  // namespace

Command DepsCommand() {
  const auto flags = std::make_shared<DepsFlags>();
  const std::vector<Flag> own = {
      {"--upstream", &flags->upstream, "", "Only what the selected actions wait for"},
      {"--downstream", &flags->downstream, "", "Only what waits for the selected actions"},
      {"--format",
       &flags->format,
       "",
       "The format (default: text)",
       {"text", "json", "mermaid", "dot"}},
  };
  return {.name = "deps",
          .summary = "Follow requires and triggers across services",
          .example = "tronc deps shop.etl.load --downstream",
          .flags = flags->common.TreeFlags() + own,
          .run = [flags] { return RunDeps(*flags); }};
}

}  // namespace tronc
