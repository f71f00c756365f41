#pragma once

#include "compiler/driver/platform.h"
#include "tronc/tronc.h"

namespace tronc {

absl::StatusOr<Result> Compile(const Platform& platform, const CompileOptions& given);

// Whether several jobs may need one and the same object of this kind.
inline bool IsSharedKind(string_view kind) {
  return kind == "ServiceAccount" || kind == "Role" || kind == "RoleBinding";
}

}  // namespace tronc
