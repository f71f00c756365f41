#pragma once

#include "schema/base/text.h"

namespace tronc {

// The columns that text takes on a terminal, once it has been made Printable.
size_t DisplayWidth(string_view text);

}  // namespace tronc
