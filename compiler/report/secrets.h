#pragma once

// Reports end up in pull requests and CI logs, so whatever they quote passes through here.

#include <string>

#include "schema/base/arena.h"
#include "schema/base/finding.h"
#include "tronc/diagnostic.h"

namespace tronc {

// With "(masked)" for each part that may be a secret.
std::string MaskText(string_view text);
// Only what stands in double quotes, which is how a failure repeats the user's words.
std::string MaskQuoted(string_view message);

// The same at any depth, and for all that stands under a secret's name. `name` is the value's own.
Node MaskValue(string_view name, const Node& value, Arena& arena);

// Masks its message, help and source lines. A line gets a * for each character, so columns hold.
void MaskDiagnostic(const Finding& finding, Diagnostic& diagnostic);

}  // namespace tronc
