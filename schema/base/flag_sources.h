// The value of `--set` or `--with` is a source file of its own, named by the flag and the key.
#pragma once

#include "absl/strings/match.h"
#include "schema/base/source.h"

namespace tronc {

inline constexpr string_view kSetPrefix = "--set ";
inline constexpr string_view kWithPrefix = "--with ";

inline bool IsFromSet(string_view path) { return absl::StartsWith(path, kSetPrefix); }
inline bool IsFromWith(Origin origin) {
  return origin && absl::StartsWith(origin.file->path(), kWithPrefix);
}

}  // namespace tronc
