#pragma once

#include "compiler/driver/project_state.h"
#include "tronc/tronc.h"

namespace tronc {

// One run covers every cluster, unless each has a platform of its own.
absl::StatusOr<Result> Validate(const ProjectState& project, const ValidateOptions& options);

}  // namespace tronc
