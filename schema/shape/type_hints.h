#pragma once

#include <string>

#include "schema/shape/shape.h"

namespace tronc {

// How to mend a value of the wrong type, which names YAML's trap where one has sprung.
std::string TypeHint(const Node& value, const Shape& wanted);

}  // namespace tronc
