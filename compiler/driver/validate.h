#pragma once

#include "compiler/driver/project_state.h"
#include "tronc/tronc.h"

namespace tronc {

// Of every cluster, unless the inputs name one.
absl::StatusOr<Result> Validate(const ProjectState& project, const ValidateOptions& options);

}  // namespace tronc
