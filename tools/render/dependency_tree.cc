#include <deque>

#include "schema/base/text.h"
#include "tools/render/dependency_graphs.h"

namespace tronc {
namespace {

// Prints what each action leads to once, so the text is no larger than the graph.
class TreePrinter {
 public:
  TreePrinter(const DependencyGraph& graph, bool upstream, const Paint& paint)
      : graph_(graph),
        upstream_(upstream),
        paint_(paint),
        branches_(graph.actions.size()),
        printed_(graph.actions.size()) {
    for (const DependencyGraph::Edge& edge : graph.edges)
      branches_[upstream ? edge.to : edge.from].push_back(&edge);
  }

  std::string Print() && {
    // The selected actions that another of them leads to come last, and are mostly shown by then.
    std::vector<bool> is_branch(graph_.actions.size());
    for (const DependencyGraph::Edge& edge : graph_.edges) {
      if (graph_.actions[edge.from].selected && graph_.actions[edge.to].selected)
        is_branch[FarEnd(edge)] = true;
    }
    for (const bool late : {false, true}) {
      for (size_t i = 0; i < graph_.actions.size(); ++i) {
        if (graph_.actions[i].selected && is_branch[i] == late && !branches_[i].empty())
          PrintTree(i);
      }
    }
    for (const std::string& event :
         upstream_ ? std::span(graph_.unmet_events) : std::span<const std::string>())
      absl::StrAppend(&text_, "  ", paint_.Red(Printable(event)),
                      "  (a trigger that never comes)\n");
    return text_.empty() ? "  nothing\n" : std::move(text_);
  }

 private:
  static constexpr int kMostDepth = 16;

  size_t FarEnd(const DependencyGraph::Edge& edge) const { return upstream_ ? edge.from : edge.to; }

  std::string Name(size_t action) const {
    const std::string id = Printable(graph_.actions[action].id);
    return graph_.actions[action].selected ? paint_.Bold(id) : id;
  }

  void PrintTree(size_t root) {
    for (roots_ = {root}; !roots_.empty(); roots_.pop_front()) {
      if (printed_[roots_.front()]) continue;
      absl::StrAppend(&text_, "  ", Name(roots_.front()), "\n");
      PrintBranches(roots_.front(), "  ", 1);
    }
  }

  void PrintBranches(size_t action, const std::string& indent, int depth) {
    printed_[action] = true;
    for (const DependencyGraph::Edge* edge : branches_[action]) {
      const size_t next = FarEnd(*edge);
      const bool last = edge == branches_[action].back();
      const bool goes_on = !branches_[next].empty();
      const string_view elsewhere = !goes_on              ? ""
                                    : printed_[next]      ? ", see above"
                                    : depth == kMostDepth ? ", see below"
                                                          : "";
      absl::StrAppend(
          &text_, indent, last ? "└─ " : "├─ ", Name(next), "  ",
          paint_.Dim(absl::StrCat("(", edge->trigger ? "trigger" : "requires", ", ",
                                  Printable(edge->file), ":", edge->line, elsewhere, ")")),
          "\n");
      if (!goes_on || printed_[next]) continue;
      if (depth == kMostDepth) {
        roots_.push_back(next);
      } else {
        PrintBranches(next, indent + (last ? "   " : "│  "), depth + 1);
      }
    }
  }

  const DependencyGraph& graph_;
  const bool upstream_;
  const Paint& paint_;
  std::vector<std::vector<const DependencyGraph::Edge*>> branches_;
  std::vector<bool> printed_;
  std::deque<size_t> roots_;
  std::string text_;
};

}  // namespace

std::string DependencyTree(const DependencyGraph& graph, const Paint& paint) {
  std::string text;
  if (graph.directions.upstream) {
    absl::StrAppend(&text, "Upstream, what must end first:\n",
                    TreePrinter(graph, /*upstream=*/true, paint).Print());
  }
  if (graph.directions.downstream) {
    absl::StrAppend(&text, text.empty() ? "" : "\n", "Downstream, what waits:\n",
                    TreePrinter(graph, /*upstream=*/false, paint).Print());
  }
  return text;
}

}  // namespace tronc
