#include "compiler/driver/all_clusters.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "compiler/driver/compile.h"
#include "compiler/driver/pipeline.h"
#include "compiler/report/subjects.h"

namespace tronc {
namespace {

// Each cluster's own system config may send it to the same place as another's.
absl::Status CheckNamesDiffer(std::span<const std::shared_ptr<const ClusterContext>> platforms,
                              std::span<const Result> results, const CompileOptions& options) {
  std::map<std::array<std::string, 4>, const Result*> owners;
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string place =
        options.kube_namespace.empty() ? platforms[i]->kube_namespace() : options.kube_namespace;
    for (const Document& one : results[i].documents) {
      if (one.kind.empty() || IsSharedKind(one.kind)) continue;
      const auto [owner, is_new] =
          owners.try_emplace({results[i].compute_cluster, place, one.kind, one.name}, &results[i]);
      if (is_new || owner->second == &results[i]) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "the clusters ", owner->second->cluster, " and ", results[i].cluster, " both put the ",
          one.kind, " ", one.name, " in the namespace ", place, " of ", results[i].compute_cluster,
          "; rename ", one.subject, " in one of them, or give each its own namespace"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSelection(const ProjectState& project, const Selection& selection,
                            const ProjectState* other) {
  if (selection.selectors.empty() && selection.services.empty()) return absl::OkStatus();
  std::vector<std::shared_ptr<const ClusterContext>> platforms;
  std::deque<Pipeline> runs;
  for (const ProjectState* one : {&project, other}) {
    if (one == nullptr) continue;
    const ProjectState::Loaded context = one->LoadBare("", /*one_of_several=*/false);
    if (!context.ok()) return context.status();
    Pipeline& run = runs.emplace_back(*platforms.emplace_back(*context), Goal());
    absl::Status status = run.Select({selection.selectors, selection.services}, Clusters::kEvery);
    if (!status.ok()) return status;
    run.Run([](size_t, const Build&) {});
  }
  return runs.front().Finish(/*strict=*/false, &runs.back()).status();
}

absl::StatusOr<std::vector<std::shared_ptr<const ClusterContext>>> LoadAllClusters(
    const ProjectState& project, const Selection& selection) {
  const absl::StatusOr<std::set<std::string>> clusters = project.FindClusters(selection);
  if (!clusters.ok()) return clusters.status();
  if (absl::Status status = CheckSelection(project, selection); !status.ok()) return status;
  std::vector<std::shared_ptr<const ClusterContext>> platforms;
  for (const std::string& cluster : *clusters) {
    const ProjectState::Loaded context = project.LoadOneOfSeveral(cluster);
    if (!context.ok()) return context.status();
    platforms.push_back(*context);
  }
  if (!platforms.empty()) return platforms;
  // An ordinary run says best why there is nothing.
  const ProjectState::Loaded bare = project.LoadBare("", /*one_of_several=*/false);
  if (!bare.ok()) return bare.status();
  return std::vector{*bare};
}

absl::StatusOr<std::vector<std::shared_ptr<const ClusterContext>>> LoadEveryCluster(
    const ProjectState& project, const Selection& selection) {
  if (project.needs_cluster()) return LoadAllClusters(project, selection);
  const ProjectState::Loaded context = project.Load();
  if (!context.ok()) return context.status();
  return std::vector{*context};
}

void MergeDiagnostics(std::vector<Diagnostic>& diagnostics) {
  const auto place = [](const Diagnostic& one) {
    return std::tie(one.location.file, one.location.line, one.location.column, one.rule,
                    one.message, one.severity);
  };
  std::ranges::stable_sort(diagnostics, {}, place);
  std::vector<Diagnostic> merged;
  for (Diagnostic& one : diagnostics) {
    if (merged.empty() || place(merged.back()) != place(one)) {
      merged.push_back(std::move(one));
      continue;
    }
    std::vector<Subject> subjects = merged.back().subjects;
    subjects.insert(subjects.end(), one.subjects.begin(), one.subjects.end());
    SetSubjects(std::move(subjects), merged.back());
  }
  diagnostics = std::move(merged);
}

absl::StatusOr<std::vector<Result>> CompileAllClusters(const ProjectState& project,
                                                       const CompileOptions& options) {
  const auto platforms = LoadAllClusters(project, options.selection);
  if (!platforms.ok()) return platforms.status();
  std::vector<Result> results;
  for (const std::shared_ptr<const ClusterContext>& context : *platforms) {
    absl::StatusOr<Result> result = Compile(*context, options);
    if (!result.ok()) return result.status();
    results.push_back(*std::move(result));
  }
  const auto is_idle = [](const Result& one) { return one.passed && one.documents.empty(); };
  if (!options.runs.empty() && std::ranges::all_of(results, is_idle))
    return absl::NotFoundError(absl::StrCat("no cluster has a run on ", options.runs));
  if (absl::Status status = CheckNamesDiffer(*platforms, results, options); !status.ok())
    return status;
  if (!options.keep_going && !std::ranges::all_of(results, &Result::passed)) {
    for (Result& result : results) result.documents.clear();
  }
  return results;
}

}  // namespace tronc
