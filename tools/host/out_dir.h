#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "tools/host/spool.h"
#include "tronc/tronc.h"

namespace tronc {

struct OutDir {
  std::string path;  // May hold `{cluster}`.
  bool kustomize = false;
  bool prune = false;
  bool all_clusters = false;      // A cluster that has no result has no jobs.
  bool target_is_chosen = false;  // Otherwise Pods are only the default.
};

// Writes a file for each document of each cluster's result, or changes nothing if one would replace
// a file that is not this run's. Pruning removes this run's other files.
absl::Status WriteOutDir(const OutDir& out, std::span<const Result> results, Spool& texts,
                         const CompileOptions& options);

}  // namespace tronc
