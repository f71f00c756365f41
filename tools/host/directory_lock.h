#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "schema/io/descriptor.h"

namespace tronc {

// Keeps other runs from writing to the directory until the descriptor is closed. The lock is
// flock(2) on the directory itself, so it leaves no file, and ends with the process.
absl::StatusOr<Descriptor> LockDirectory(const std::string& path);

}  // namespace tronc
