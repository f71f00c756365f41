// Plain data as Nodes, for JSON that is too large to build whole.
#pragma once

#include "schema/arena.h"

namespace tronc {

inline Node CountNode(size_t count) { return static_cast<int64_t>(count); }

template <typename Range>
Node StringList(const Range& strings, Arena& arena) {
  return arena.ListOf(strings, [](const auto& text) { return Node(text); });
}

}  // namespace tronc
