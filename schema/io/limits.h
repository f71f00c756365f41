#pragma once

#include <cstddef>

namespace tronc {

// Bounds that keep a hostile or runaway file from taking the machine. docs/ci.md states them.
struct Limits {
  size_t bytes;
  size_t values;  // Counted after aliases are expanded. Long strings count for more than one.
  size_t depth = 100;
};

inline constexpr size_t kBytesPerValue = 32;
inline constexpr Limits kConfigLimits{.bytes = size_t{16} << 20, .values = 1'500'000};
// What kubectl prints for a large cluster dwarfs any config.
inline constexpr Limits kInventoryLimits{.bytes = size_t{512} << 20, .values = 20'000'000};
// An action costs kilobytes to check and an alias to one is a few bytes, so values do not bound it.
inline constexpr size_t kMaxActionsPerFile = 20'000;
// A mapping or list with more faults than this is given up on.
inline constexpr size_t kMaxFaultsPerValue = 1'000;

}  // namespace tronc
