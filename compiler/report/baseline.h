// A baseline lists the faults that a repository has accepted for now. It holds no line numbers.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/io/file_system.h"
#include "tronc/diagnostic.h"

namespace tronc {

// Removes the diagnostics that the baseline at `path` accepts, and returns how many those were.
absl::StatusOr<size_t> ApplyBaseline(const FileSystem& files, const std::string& path,
                                     std::vector<Diagnostic>& diagnostics);

}  // namespace tronc
