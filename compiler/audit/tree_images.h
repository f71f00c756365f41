// The images that `tronc images` has to ask about.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "compiler/driver/project_state.h"

namespace tronc {

struct TreeImages {
  ImageCatalog kept;             // The entries of the images file that cannot have changed.
  std::set<std::string> to_ask;  // Its other entries, and the other images of the selection.
  // From deployments.json, with no docker_registry. To ask would send them to Docker Hub.
  std::set<std::string> without_registry;
  std::set<std::string> imageless_actions;
  std::vector<Diagnostic> faults;  // Those that may hide an image.
};

// Of every cluster, unless the project names one.
absl::StatusOr<TreeImages> ListImages(const ProjectState& project, const Selection& selection);

// The same for the workloads in manifests.
absl::StatusOr<TreeImages> ListImagesOfManifests(const ProjectState& project,
                                                 std::span<const std::string> paths);

}  // namespace tronc
