// Asks registries about images. skopeo does the talking, so the user's logins and mirrors apply.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "compiler/cluster/image_catalog.h"

namespace tronc {

// An image is missing only if its registry says so. Otherwise this fails: with Unavailable if
// skopeo cannot start, DeadlineExceeded after `limit`, and Unauthenticated for a refused login.
absl::StatusOr<ImageFacts> InspectImage(const std::string& reference, absl::Duration limit);

}  // namespace tronc
