#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/io/file_system.h"

namespace tronc {

// The files as they were at a revision of the git repository that holds `directory`, under the
// paths that they have now. Neither the work tree nor the index is touched. "REV..." is the merge
// base of REV and HEAD.
//
// What git cannot know comes from `disk`: paths outside the repository, submodules, ignored files,
// a `deployments.json` that the revision lacks, and any of `inputs` that the revision lacks.
absl::StatusOr<std::shared_ptr<const FileSystem>> OpenRevision(
    const std::string& directory, const std::string& revision,
    const std::vector<std::string>& inputs, std::shared_ptr<const FileSystem> disk);

}  // namespace tronc
