#pragma once

#include <cstddef>

namespace tronc {

// Bounds that keep a hostile or runaway file from taking the machine. docs/ci.md states them.
struct Limits {
  size_t bytes;
  size_t values;  // Counted after aliases are expanded. Long strings count for more than one.
  size_t depth = 100;
  size_t json_bytes = bytes;  // In place of `bytes`, for a file that opens with a brace.
};

inline constexpr size_t kBytesPerValue = 32;
inline constexpr Limits kConfigLimits{.bytes = size_t{16} << 20, .values = 1'500'000};
// What kubectl prints for a large cluster dwarfs any config.
inline constexpr Limits kManifestLimits{.bytes = size_t{512} << 20, .values = 20'000'000};
// Holds Kubernetes' most, 5,000 nodes and 150,000 pods. An Origin counts bytes in 32 bits.
inline constexpr Limits kSnapshotLimits{.bytes = kManifestLimits.bytes,
                                        .values = kManifestLimits.values,
                                        .json_bytes = size_t{2} << 30};
// What is kept of an abridged object takes about the memory of so many values.
inline constexpr size_t kValuesPerAbridgedObject = 25;
// An action costs kilobytes to check and an alias to one is a few bytes, so values do not bound it.
inline constexpr size_t kMaxActionsPerFile = 20'000;
// A mapping or list with more faults than this is given up on.
inline constexpr size_t kMaxFaultsPerValue = 1'000;

}  // namespace tronc
