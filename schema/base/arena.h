#pragma once

#include <initializer_list>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "schema/base/node.h"

namespace tronc {

// Owns the text and the children of Nodes, and frees them all at once. For one thread at a time.
// Absent values are left out of the lists and maps that it builds.
class Arena {
 public:
  explicit Arena(size_t first_block = 1024) : memory_(first_block) {}

  // A string Node of the pieces joined, as absl::StrCat joins them.
  template <typename... Pieces>
  Node Text(const Pieces&... pieces) {
    return Join({static_cast<const absl::AlphaNum&>(pieces).Piece()...});
  }

  Node List(std::span<const Node> items);
  Node List(std::initializer_list<Node> items) { return List(std::span(items)); }
  Node Map(std::span<const Entry> entries);
  Node Map(std::initializer_list<Entry> entries) { return Map(std::span(entries)); }

  // A list of `convert(item)` for each item.
  template <typename Range, typename Convert>
  Node ListOf(const Range& range, Convert convert) {
    Node* const items = Allocate<Node>(std::size(range));
    size_t size = 0;
    for (const auto& item : range) {
      const Node converted = convert(item);
      if (!converted.absent()) items[size++] = converted;
    }
    return Node::List({items, size});
  }

  // A list of the strings, whose text is not copied.
  template <typename Range>
  Node Strings(const Range& strings) {
    return ListOf(strings, [](const auto& text) { return Node(text); });
  }

  // The value with each string in it, but for keys, replaced. All keep their origins.
  Node MapTexts(const Node& value, absl::FunctionRef<Node(const Node&)> replace);

  // `map` with these entries set. An absent value removes its key.
  Node With(const Node& map, std::initializer_list<Entry> entries);

 private:
  template <typename T>
  T* Allocate(size_t count) {
    return count == 0 ? nullptr : static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }
  Node Join(std::initializer_list<string_view> pieces);

  std::pmr::monotonic_buffer_resource memory_;
};

// Sets a key as a Python dict would: it keeps its first position and takes the last value.
void SetEntry(std::vector<Entry>& entries, const Entry& entry);
// SetEntry for each of a list that may be long.
void SetEntries(std::vector<Entry>& entries, std::span<const Entry> others);

}  // namespace tronc
