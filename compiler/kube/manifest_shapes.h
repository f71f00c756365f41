// The fields that strict validation accepts, as of Kubernetes 1.34.
#pragma once

#include "schema/shape/shape.h"

namespace tronc {

// Takes what WorkloadKind returns. For "", the shape holds only the metadata to account.
const Shape& ManifestShape(string_view workload_kind);

}  // namespace tronc
