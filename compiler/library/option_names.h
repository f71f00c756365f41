#pragma once

#include "tronc/tronc.h"

namespace tronc {

// Messages are written with the program's flags. This puts the library's own name in place of each,
// as `options.target` for `--emit`. What a message quotes is the user's, and stays.
void NameOptions(Result& result);

}  // namespace tronc
