
#include <algorithm>

#include "compiler/graph/triggers.h"

namespace tronc {
namespace {

using Cycle = std::vector<const JobGraph::Edge*>;

// The actions that are on a cycle, or wait for one that is.
std::vector<bool> FindStuck(const JobGraph& graph) {
  std::vector<bool> stuck(graph.actions.size(), true);
  std::vector<size_t> blockers(stuck.size());
  for (const JobGraph::Edge& edge : graph.edges) {
    if (edge.same_date) ++blockers[edge.to];
  }
  std::vector<size_t> free;
  for (size_t i = 0; i < stuck.size(); ++i) {
    if (blockers[i] == 0) free.push_back(i);
  }
  while (!free.empty()) {
    const size_t action = free.back();
    free.pop_back();
    stuck[action] = false;
    for (const size_t index : graph.actions[action].edges_out) {
      const JobGraph::Edge& edge = graph.edges[index];
      if (edge.same_date && stuck[edge.to] && --blockers[edge.to] == 0) free.push_back(edge.to);
    }
  }
  return stuck;
}

// Every stuck action waits for another, so the walk ends on itself or on an earlier walk.
Cycle WalkUpstream(size_t action, const JobGraph& graph, const std::vector<bool>& stuck,
                   std::vector<bool>& walked) {
  const auto blocks = [&](size_t edge) {
    return graph.edges[edge].same_date && stuck[graph.edges[edge].from];
  };
  Cycle path;
  for (; !walked[action]; action = path.back()->from) {
    walked[action] = true;
    path.push_back(&graph.edges[*std::ranges::find_if(graph.actions[action].edges_in, blocks)]);
  }
  path.erase(path.begin(), std::ranges::find(path, action, &JobGraph::Edge::to));
  return path;
}

// It is told at its first trigger by name, wherever the walk began.
void AddCycle(Cycle cycle, const JobGraph& graph, std::vector<Starvation>& cycles) {
  constexpr size_t kMostShown = 6;
  const auto trigger = std::ranges::min_element(cycle, {}, [&](const JobGraph::Edge* edge) {
    return std::pair<bool, string_view>(!edge->trigger, graph.actions[edge->to].id);
  });
  if (trigger == cycle.end() || !(*trigger)->trigger) return;  // That is dependency-cycle.
  std::rotate(cycle.begin(), trigger, cycle.end());
  Findings findings;
  const JobGraph::Action& first = graph.actions[cycle.front()->to];
  const Findings::Scope scope(findings, first.subject, {});
  Finding& finding =
      findings
          .Report(Rule::kTriggerCycle, cycle.front()->origin, first.id,
                  " can never start, because its triggers form a cycle")
          .Label("waits for ", graph.actions[cycle.front()->from].id)
          .Help("remove one of these triggers, or wait for an earlier run, as with {shortdate-1}");
  for (const JobGraph::Edge* edge : std::span(cycle).first(std::min(cycle.size(), kMostShown))) {
    finding.Related(edge->origin, graph.actions[edge->to].id, " waits for ",
                    graph.actions[edge->from].id);
  }
  Starvation& starvation = cycles.emplace_back(Starvation{finding});
  for (const JobGraph::Edge* edge : cycle) starvation.actions.push_back(edge->to);
}

}  // namespace

std::vector<Starvation> FindTriggerCycles(const JobGraph& graph) {
  const std::vector<bool> stuck = FindStuck(graph);
  std::vector<bool> walked(stuck.size());
  std::vector<Starvation> cycles;
  for (size_t i = 0; i < stuck.size(); ++i) {
    if (stuck[i]) AddCycle(WalkUpstream(i, graph, stuck, walked), graph, cycles);
  }
  return cycles;
}

}  // namespace tronc
