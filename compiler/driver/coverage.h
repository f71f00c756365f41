#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "compiler/driver/project_state.h"
#include "compiler/workspace/discovery.h"
#include "compiler/workspace/selection.h"

namespace tronc {

enum class Clusters : uint8_t {
  kOne,
  kEvery,  // But only one, if the inputs or the settings name one.
  kAll,
};

// The tron files that a run builds, from its one listing of the tree.
struct Coverage {
  std::vector<Selector> selectors;
  std::string cluster;  // Empty: every one.
  // Where files were named, this is the whole tree, since any service may read them.
  std::vector<TronFile> files;
  std::vector<std::string> left_out;  // The other clusters.
  Findings findings;                  // About the directories.
};

// NotFound says that there is nothing to build, and leaves a coverage with no files.
absl::Status ChooseCoverage(Workspace& workspace, const ProjectState& project,
                            const Selection& selection, Clusters clusters, Coverage& coverage);

}  // namespace tronc
