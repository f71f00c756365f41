#pragma once

#include "compiler/driver/project_state.h"
#include "compiler/edit/patch.h"

namespace tronc {

// The edits for the faults that have one certain repair.
struct RepairPatch {
  std::vector<FilePatch> files;
  size_t repaired = 0;
  std::vector<std::string> refusals;  // Why a file with such faults is not edited.
  size_t remaining = 0;               // The errors and warnings of the patched tree.
};

// `diagnostics` are what Validate found in `project`, which reads `files`. The patched text is
// validated too, and a file is edited only if it then parses, and its repaired faults are gone.
absl::StatusOr<RepairPatch> PatchFaults(const ProjectState& project,
                                        const std::shared_ptr<const FileSystem>& files,
                                        const ValidateOptions& options,
                                        const std::vector<Diagnostic>& diagnostics);

}  // namespace tronc
