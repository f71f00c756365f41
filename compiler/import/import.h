// Turns CronJobs into jobs of a tree, and proves each by compiling it again.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tronc/tronc.h"

namespace tronc {

struct Import {
  std::map<std::string, std::string> files;  // By path. None of them exists yet.
  size_t imported = 0;
  std::vector<std::string> left_out;  // Each CronJob that is, and why.
  std::map<std::string, size_t> other_kinds;
  std::vector<Diagnostic> diagnostics;  // Of the manifests. With an error, nothing is imported.
  bool readable = true;
};

// A folder that has no settings and no system config gets those of a new tree.
absl::StatusOr<Import> ImportCronJobs(const Inputs& inputs, std::span<const std::string> paths);

}  // namespace tronc
