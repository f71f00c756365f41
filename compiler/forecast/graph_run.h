#pragma once

#include <string>
#include <vector>

#include "compiler/driver/pipeline.h"
#include "compiler/graph/job_graph.h"

namespace tronc {

// Validates a cluster's whole tree, since any service may trigger the selected ones, and keeps its
// JobGraph. The origins in that live as long as this does. Call Build, then Finish.
class GraphRun {
 public:
  explicit GraphRun(const ClusterContext& context)
      : context_(context), pipeline_(context, {.checks_policy = true}) {}

  absl::Status Build(const Selection& selection);
  const JobGraph& graph() const { return graph_; }
  // The services that could not be read. Their triggers are missing.
  const std::vector<std::string>& unread() const { return unread_; }

  // Reports `findings`, and what would fail `validate` in the selection or in the actions that are
  // `shown`.
  absl::StatusOr<Report> Finish(Findings findings, const std::vector<bool>& shown, bool strict);

 private:
  bool IsSelected(const Subject& subject) const;

  const ClusterContext& context_;
  Pipeline pipeline_;
  std::vector<Selector> selectors_;
  JobGraph graph_;
  std::vector<std::string> unread_;
};

}  // namespace tronc
