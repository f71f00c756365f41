// How YAML types an unquoted scalar. The reader and every writer share this one classifier.
#pragma once

#include "schema/base/node.h"

namespace tronc {

enum class Dialect {
  kPaasta,   // YAML 1.1, as PyYAML's safe loader types it.
  kKubectl,  // As kubectl types it: `y` is true and `1e3` a number, but `12:30` is a string.
};

// Past this, YAML needs a key to be marked with `?`. Escapes can make a key six times as long.
inline constexpr size_t kLongestImplicitKey = 160;

// The value of an unquoted scalar. A string keeps pointing at `text`.
Node ResolvePlain(string_view text, Dialect dialect);

// Whether YAML 1.1, YAML 1.2 and kubectl all read the unquoted text back as that same string.
bool IsSafeUnquoted(string_view text);

// A null, boolean or number, spelt so that YAML 1.1, YAML 1.2 and JSON agree on it.
std::string ScalarLiteral(const Node& scalar);

// Appends the text in double quotes, with only the escapes that JSON and YAML share.
void AppendQuoted(string_view text, std::string& out);

// Takes a timestamp. PyYAML cannot load a file that has one such as 2026-02-30.
bool IsOnCalendar(string_view timestamp);

}  // namespace tronc
