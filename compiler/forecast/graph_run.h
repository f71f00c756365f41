#pragma once

#include <string>
#include <vector>

#include "compiler/driver/pipeline.h"
#include "compiler/forecast/load.h"

namespace tronc {

// Validates a cluster's whole tree, since any service may trigger the selected ones, and keeps its
// graph. The origins in that live as long as this does. Call Build, then Finish.
class GraphRun {
 public:
  GraphRun(const ProjectState& project, const Target* target)
      : pipeline_(project, {.target = target, .checks_policy = true, .whole_graph = true}) {}

  absl::Status Build(const Selection& selection);

  ClusterRun& cluster() { return pipeline_.first_cluster(); }
  const std::vector<Workload>& workloads() const { return workloads_; }
  // The services that could not be read. Their triggers are missing.
  std::vector<std::string> unread();

  // Reports the cluster's findings about the graph, and what would fail `validate`, in the
  // selection or in the actions that are `shown`.
  absl::StatusOr<Report> Finish(const std::vector<bool>& shown, bool strict);

 private:
  bool IsSelected(const Subject& subject) const;

  Pipeline pipeline_;
  std::string name_;  // The cluster's.
  std::vector<Selector> selectors_;
  std::vector<Workload> workloads_;
};

}  // namespace tronc
