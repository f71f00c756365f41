#pragma once

#include <string>
#include <vector>

#include "schema/base/source.h"

namespace tronc {

using Row = std::vector<std::string>;

// Lines of aligned columns, made printable. Each line starts with `indent`.
std::string AlignColumns(const std::vector<Row>& rows, string_view indent = "");

}  // namespace tronc
