// Why a command could not do its work at all, in terms that a program can act on.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace tronc {

enum class Failure : uint8_t {
  kUsage,     // An option is wrong, or would have no effect.
  kInput,     // A tree, a system config or a snapshot is missing, or cannot be read.
  kNoMatch,   // A selector, a cluster or an image's name matches nothing.
  kNoRun,     // No selected job is due on the given days.
  kLimit,     // The work is too large.
  kConflict,  // Two clusters' objects would replace each other.
  kOutput,    // The result could not be written.
  kInternal,
};

// Marks the status with its kind. An OK one stays so.
absl::Status As(Failure kind, absl::Status status);

// The kind's stable id, such as "no-run". Unless it was marked, an invalid argument is "usage", and
// anything else "input".
std::string FailureId(const absl::Status& status);

}  // namespace tronc
