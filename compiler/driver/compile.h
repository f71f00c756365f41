#pragma once

#include "compiler/driver/coverage.h"
#include "tronc/tronc.h"

namespace tronc {

// A result for each cluster. Unless `keep_going` is set, one that fails leaves none with documents.
absl::StatusOr<std::vector<Result>> Compile(const ProjectState& project,
                                            const CompileOptions& options, Clusters clusters);

// The options', or else the settings', or else Pods.
absl::StatusOr<const Target*> TargetOf(const ProjectState& project, const CompileOptions& options);

}  // namespace tronc
