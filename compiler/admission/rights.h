#pragma once

#include "compiler/cluster/objects.h"
#include "schema/base/finding.h"

namespace tronc {

// Reports if no binding of the snapshot lets the pod's account tell Argo of a step's result.
void CheckExecutorRights(const Node& pod, const ClusterObjects& objects, Findings& findings);

}  // namespace tronc
