#pragma once

#include <string>

#include "schema/base/source.h"
#include "tronc/diagnostic.h"

namespace tronc {

// The place as plain data, which outlives its file.
Location Locate(Origin origin, std::string label = "");

// The line that a diagnostic shows for the place, or a part of a very long one.
string_view ExcerptOf(Origin origin);

}  // namespace tronc
