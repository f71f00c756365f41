#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/workspace/discovery.h"

namespace tronc {

// `kEvery` still means one cluster if the inputs name one.
enum class Clusters : uint8_t { kOne, kEvery };

// The tron files that a run builds.
struct Coverage {
  std::vector<Selector> selectors;
  std::string cluster;  // Empty: every one.
  // Where files were named, this is the whole tree, since any service may read them.
  std::vector<TronFile> files;
  std::vector<std::string> left_out;  // The other clusters.
  Findings findings;                  // About the directories.
};

absl::StatusOr<Coverage> ChooseCoverage(Workspace& workspace, const ClusterContext& context,
                                        const Selection& selection, Clusters clusters);

}  // namespace tronc
