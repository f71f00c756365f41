// What `tronc deps` finds.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/cluster_context.h"
#include "compiler/driver/project_state.h"

namespace tronc {

struct Directions {
  bool upstream = true;
  bool downstream = true;
};

struct DependencyGraph {
  struct Action {
    std::string id;
    bool selected = false;
  };
  // `from` runs first. Both are indexes in `actions`.
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    bool trigger = false;
    std::string file;
    int line = 0;
  };

  Directions directions;
  std::vector<Action> actions;  // Sorted by id.
  std::vector<Edge> edges;      // Sorted by their ends.
  // The events that a listed action awaits, and that no action of the tree publishes.
  std::vector<std::string> outside_events;
  std::vector<std::string> unmet_events;  // Those that name a service of the tree, and never come.
  std::vector<std::string> unread_services;
  Report report;
};

// The selected actions, and all that lead to them or follow from them.
absl::StatusOr<DependencyGraph> FindDependencies(const ProjectState& project,
                                                 const Selection& selection, Directions directions);

}  // namespace tronc
