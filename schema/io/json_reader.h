#pragma once

#include "schema/io/tree_builder.h"

namespace tronc {

// The JSON value that fills the file from byte `start` on, or an invalid Node once the fault has
// been reported.
Node ReadJson(const SourceFile& file, const ReadOptions& options, Arena& arena, Findings& findings,
              size_t start = 0);

}  // namespace tronc
