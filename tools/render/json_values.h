// Plain data as Nodes, for JSON that is too large to build whole.
#pragma once

#include "schema/base/arena.h"
#include "tronc/diagnostic.h"

namespace tronc {

inline Node CountNode(size_t count) { return static_cast<int64_t>(count); }

Node DiagnosticJson(const Diagnostic& diagnostic, Arena& arena);

}  // namespace tronc
