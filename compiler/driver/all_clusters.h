// What a command needs to make one run for each cluster, and to report them as one.
#pragma once

#include <vector>

#include "compiler/driver/project_state.h"

namespace tronc {

// Fails for a selector that matches nothing in any cluster, of this project or of `other`.
absl::Status CheckSelection(const ProjectState& project, const Selection& selection,
                            const ProjectState* other = nullptr);

// A context for each cluster of the selected services, by name.
absl::StatusOr<std::vector<std::shared_ptr<const ClusterContext>>> LoadAllClusters(
    const ProjectState& project, const Selection& selection);

// For runs with Clusters::kEvery: one context, unless each cluster has its own.
absl::StatusOr<std::vector<std::shared_ptr<const ClusterContext>>> LoadEveryCluster(
    const ProjectState& project, const Selection& selection);

// Sorts by place, and tells once what several runs have found in a file that they share.
void MergeDiagnostics(std::vector<Diagnostic>& diagnostics);

// A result for each cluster. Unless `keep_going` is set, one that fails leaves none with documents.
absl::StatusOr<std::vector<Result>> CompileAllClusters(const ProjectState& project,
                                                       const CompileOptions& options);

}  // namespace tronc
