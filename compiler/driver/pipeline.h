#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/driver/build.h"
#include "compiler/driver/coverage.h"
#include "compiler/driver/selector_matches.h"
#include "compiler/graph/job_graph.h"
#include "compiler/workspace/changed_files.h"
#include "compiler/workspace/compared_files.h"

namespace tronc {

// What a run keeps for one cluster.
struct ClusterRun {
  std::shared_ptr<const ClusterContext> context;
  Goal goal;
  std::vector<size_t> files;  // Indexes in Pipeline::files.
  JobGraph graph;             // Only if the goal checks policy.
  Findings findings;          // A command may add its own before Finish.
  Summary summary;
  std::vector<const SourceFile*> wholly_checked;
};

// The one run that every command makes: lists the tree, builds each selected tron file of each
// cluster in parallel, then checks across them. Call Select, Run and Finish, in that order.
class Pipeline {
 public:
  // With `twin`, which has the same goal and another revision of the tree, this one must run first.
  // It then builds for both each file whose inputs are the same.
  Pipeline(const ProjectState& project, Goal goal, Pipeline* twin = nullptr);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // With `may_be_empty`, a cluster that has no jobs is no fault, and needs no system config.
  absl::Status Select(const Selection& selection, Clusters clusters, bool may_be_empty = false);

  const std::vector<TronFile>& files() const { return coverage_.files; }
  const std::vector<std::string>& left_out() const { return coverage_.left_out; }
  // By name. There is always one, though it may have no files and no name.
  std::map<std::string, ClusterRun>& clusters() { return clusters_; }
  ClusterRun& first_cluster() { return clusters_.begin()->second; }

  // `visit` gets each file's index and result, on any thread, and must copy what it keeps. With
  // `Goal::in_parts` it may get several results for a file, in order.
  void Run(absl::FunctionRef<void(size_t, Build&)> visit);

  // A report for each cluster. Fails for a selector or a file that has matched nothing, here or in
  // `other`.
  absl::StatusOr<std::vector<Report>> FinishEach(bool strict, const Pipeline* other = nullptr);
  // The same as one.
  absl::StatusOr<Report> Finish(bool strict);

  // After Finish: whether the run would have found a breach of the rule, and whether it checked
  // the subject. An empty cluster stands for all of them.
  bool Checked(Rule rule) const { return !unchecked_rules_.contains(rule); }
  bool Covers(const Subject& subject, string_view cluster) const;

  // Splits an id, in which the service's name may have dots too.
  Subject FindSubject(string_view id) const;

 private:
  struct Outcome;

  absl::Status OpenCluster(const std::string& name, bool may_be_empty);
  bool ReachesEveryService(const ClusterContext& context) const;
  void BuildFile(size_t index, Outcome& outcome, absl::FunctionRef<void(size_t, Build&)> visit);
  void FindTwins();
  void Collect(size_t index, Outcome& outcome, ClusterRun& cluster);
  JobGraph ReadGraph(const TronFile& file, const ClusterRun& cluster);
  void CheckGraph(const std::string& name, ClusterRun& cluster);
  Report Conclude(ClusterRun& cluster, bool strict);
  absl::Status AddPassedOver(Summary& summary) const;

  const ProjectState& project_;
  Goal goal_;
  Pipeline* twin_;
  std::unique_ptr<ComparedFiles> compared_;  // With the twin's.
  Workspace workspace_;
  Coverage coverage_;
  SelectorMatches matches_{coverage_.selectors};
  std::optional<ChangedFiles> changed_;
  std::map<std::string, ClusterRun> clusters_;
  std::set<Rule> unchecked_rules_;
  std::vector<Outcome> outcomes_;             // Of each file.
  std::vector<std::optional<size_t>> twins_;  // Of each file: its like in `twin_`, by name.
};

}  // namespace tronc
