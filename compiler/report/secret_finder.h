#pragma once

// Tells what may be a secret, from how it is named or written. It errs towards hiding.

#include <vector>

#include "absl/strings/string_view.h"

namespace tronc {

// Whether a variable, key, flag or query parameter of this name holds a secret, and does not only
// say where one is.
bool NamesSecret(absl::string_view name);

// The parts of a command, URL, message or piece of YAML that may be secrets. They may overlap.
std::vector<absl::string_view> FindSecrets(absl::string_view text);

}  // namespace tronc
