#pragma once

#include <optional>

#include "schema/base/finding.h"
#include "schema/base/node.h"

namespace tronc {

// Versions are known by N of 1.N. This is the one that tronc takes if nothing says.
inline constexpr int64_t kOldestMinor = 34;

// Of `1.35`, `v1.35.2` or `v1.35.2-eks-1`.
std::optional<int64_t> MinorOf(string_view version);

// Reports each field of a pod, or of a workload's own spec, that the cluster's version lacks.
void CheckFieldVersions(const Node& object, std::optional<int64_t> minor, Findings& findings);

}  // namespace tronc
