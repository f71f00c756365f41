// The fields that strict validation accepts, in some version of Kubernetes from 1.34 to 1.37.
#pragma once

#include "schema/shape/shape.h"

namespace tronc {

// Takes what WorkloadKind returns. For "", the shape holds only the metadata to account.
const Shape& ManifestShape(string_view workload_kind);

}  // namespace tronc
