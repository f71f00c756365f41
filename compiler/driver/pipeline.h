#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/driver/build.h"
#include "compiler/driver/coverage.h"
#include "compiler/driver/selector_matches.h"
#include "compiler/workspace/changed_files.h"

namespace tronc {

// The one run that every command makes: builds each selected tron file in parallel, then checks
// across them. Call Select, Run and Finish, in that order.
class Pipeline {
 public:
  Pipeline(const ClusterContext& context, Goal goal)
      : context_(context),
        goal_(std::move(goal)),
        workspace_(context.files(), context.inputs().soa_dir) {
    if (goal_.run.kube_namespace.empty()) goal_.run.kube_namespace = context.kube_namespace();
  }

  absl::Status Select(const Selection& selection, Clusters clusters);
  const std::vector<TronFile>& files() const { return coverage_.files; }
  const std::string& cluster() const { return coverage_.cluster; }
  bool one_of_several() const { return context_.one_of_several(); }

  // `visit` gets each file's index and result, on any thread, and must copy what it keeps. With
  // `Goal::in_parts` it may get several results for a file, in order.
  void Run(absl::FunctionRef<void(size_t, Build&)> visit);

  // What the caller has found in the results.
  void Add(Findings findings) { findings_.Append(std::move(findings)); }

  // Fails for a selector or a file that has matched nothing, here or in `other`.
  absl::StatusOr<Report> Finish(bool strict, const Pipeline* other = nullptr);

  // After Finish: whether the run would have found a breach of the rule, and whether it checked
  // the subject. An empty cluster stands for all of them.
  bool Checked(Rule rule) const { return checked_rules_.contains(rule); }
  bool Covers(const Subject& subject, string_view cluster) const;
  // Splits an id, in which the service's name may have dots too.
  Subject FindSubject(string_view id) const;
  // Fails if a file that was named, and that nothing reads, must be a slip. Finish asks this,
  // unless the context is one of several.
  absl::Status CheckUnreadFile(const std::string& path) const;

 private:
  struct Outcome;

  bool ReachesPlatform() const;
  bool BuildIfWanted(const TronFile& file, std::optional<Build>& build, Outcome& outcome,
                     const std::function<void()>& take_part);
  void CheckAcrossFiles(std::span<Outcome> outcomes);
  void AddDirectoryFindings();
  absl::Status AddUnreadFiles(Summary& summary) const;

  const ClusterContext& context_;
  Goal goal_;
  Workspace workspace_;
  Coverage coverage_;
  SelectorMatches matches_{coverage_.selectors};
  std::optional<ChangedFiles> changed_;
  std::vector<const SourceFile*> wholly_checked_;
  std::set<Rule> checked_rules_;
  Findings findings_;
  Summary summary_;
};

}  // namespace tronc
