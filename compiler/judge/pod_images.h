// The images that pods pull, and the rules that hold them to the images file.
#pragma once

#include <span>
#include <vector>

#include "compiler/cluster/image_catalog.h"
#include "compiler/fit/fit.h"
#include "schema/base/finding.h"

namespace tronc {

struct PodImage {
  Node reference;         // Empty if it is not known, or is never pulled.
  string_view container;  // Empty if the pod has no other.
};

// One for each container and init container of a pod or a template.
std::vector<PodImage> ImagesOfPod(const Node& pod);

bool AreKnown(std::span<const PodImage> images, const ImageCatalog& catalog);

std::set<std::string> ReachableArchitectures(const Fit& fit);
// Those of them that the image is not built for.
std::vector<std::string> LackingArchitectures(const ImageFacts& facts, const Fit& fit);
// Whether some node's architecture is not known, and the image lacks a common one.
bool MayMeetOtherArchitecture(const ImageFacts& facts, const Fit& fit);

// The rules `image-missing` and `image-platform`. `fit` is null if the pod could not be matched.
// `others` names the pods, unless it is the subject's own.
void CheckPodImages(std::span<const PodImage> images, const Fit* fit, const ImageCatalog& catalog,
                    Findings& findings, string_view others = "");

}  // namespace tronc
