#include "compiler/forecast/dependency_graph.h"

#include <algorithm>
#include <set>

#include "compiler/forecast/graph_run.h"

namespace tronc {
namespace {

struct Reached {
  std::vector<bool> actions;
  std::vector<bool> edges;
};

void Follow(const JobGraph& graph, bool upstream, Reached& reached) {
  std::vector<bool> seen(graph.actions.size());
  std::vector<size_t> open;
  const auto visit = [&](size_t action) {
    if (!seen[action]) open.push_back(action);
    seen[action] = true;
    reached.actions[action] = true;
  };
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    if (graph.actions[i].selected) visit(i);
  }
  while (!open.empty()) {
    const JobGraph::Action& action = graph.actions[open.back()];
    open.pop_back();
    for (const size_t edge : upstream ? action.edges_in : action.edges_out) {
      reached.edges[edge] = true;
      visit(upstream ? graph.edges[edge].from : graph.edges[edge].to);
    }
  }
}

void CopyReached(const JobGraph& graph, const Reached& reached, DependencyGraph& found) {
  std::map<string_view, size_t> by_id;
  for (size_t i = 0; i < graph.actions.size(); ++i) {
    if (reached.actions[i]) by_id.emplace(graph.actions[i].id, i);
  }
  std::vector<size_t> new_indexes(graph.actions.size());
  for (const auto& [id, index] : by_id) {
    new_indexes[index] = found.actions.size();
    found.actions.push_back({std::string(id), graph.actions[index].selected});
  }
  for (size_t i = 0; i < graph.edges.size(); ++i) {
    const auto& [from, to, trigger, same_date, origin] = graph.edges[i];
    if (!reached.edges[i]) continue;
    found.edges.push_back({new_indexes[from], new_indexes[to], trigger,
                           origin ? origin.file->path() : "", origin.position().line});
  }
  std::ranges::sort(found.edges, {}, [](const DependencyGraph::Edge& edge) {
    return std::tuple(edge.from, edge.to, edge.line, edge.trigger);
  });
}

std::vector<std::string> UnpublishedEvents(const JobGraph& graph, const std::vector<bool>& chosen,
                                           bool outside) {
  std::set<std::string> events;
  for (size_t i = 0; i < chosen.size(); ++i) {
    for (const JobGraph::Wait& wait : graph.actions[i].waits) {
      if (chosen[i] && !wait.publisher && wait.lacking_service.empty() == outside)
        events.insert(wait.written);
    }
  }
  return {events.begin(), events.end()};
}

}  // namespace

absl::StatusOr<DependencyGraph> FindDependencies(const ProjectState& project,
                                                 const Selection& selection,
                                                 Directions directions) {
  GraphRun run(project, nullptr);
  if (absl::Status status = run.Build(selection); !status.ok()) return status;
  const JobGraph& graph = run.cluster().graph;
  DependencyGraph found{.directions = directions, .unread_services = run.unread()};
  Reached reached{std::vector<bool>(graph.actions.size()), std::vector<bool>(graph.edges.size())};
  if (directions.upstream) {
    Follow(graph, /*upstream=*/true, reached);
    found.outside_events = UnpublishedEvents(graph, reached.actions, /*outside=*/true);
    found.unmet_events = UnpublishedEvents(graph, reached.actions, /*outside=*/false);
  }
  if (directions.downstream) Follow(graph, /*upstream=*/false, reached);
  CopyReached(graph, reached, found);

  absl::StatusOr<Report> report = run.Finish(reached.actions, false);
  if (!report.ok()) return report.status();
  found.report = *std::move(report);
  return found;
}

}  // namespace tronc
