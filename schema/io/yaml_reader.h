#pragma once

#include <vector>

#include "schema/io/tree_builder.h"

namespace tronc {

// A list of the file's documents, or an invalid Node once the fault has been reported.
Node ReadYaml(const SourceFile& file, const ReadOptions& options, Arena& arena, Findings& findings);

// Each comment of a well-formed file, from its `#` to the end of its line.
std::vector<Origin> FindYamlComments(const SourceFile& file);

}  // namespace tronc
