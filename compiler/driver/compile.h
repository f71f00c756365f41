#pragma once

#include "compiler/driver/cluster_context.h"
#include "tronc/tronc.h"

namespace tronc {

absl::StatusOr<Result> Compile(const ClusterContext& context, const CompileOptions& given);

// Whether several jobs may need one and the same object of this kind.
inline bool IsSharedKind(string_view kind) {
  return kind == "ServiceAccount" || kind == "Role" || kind == "RoleBinding";
}

}  // namespace tronc
