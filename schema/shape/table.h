#pragma once

#include <initializer_list>
#include <span>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "schema/shape/conform.h"

namespace tronc {

// The fields of a config type, each tied to the member that receives its value. `Traits` is what
// the table's owner has to say about each key besides.
template <typename T, typename Traits = std::monostate>
class Table {
 public:
  struct Row {
    Node T::*member;  // Null for a key that is checked and not read.
    string_view key;
    Shape shape;
    string_view description;
    Default otherwise;
    Traits traits;
    bool ignored = false;
  };

  static Row Ignored(string_view key, const Shape& shape, string_view advice = "") {
    return {.key = key, .shape = shape, .description = advice, .ignored = true};
  }

  Table(std::initializer_list<Row> rows, bool open = false) : Table(std::vector(rows), open) {}

  explicit Table(std::vector<Row> rows, bool open = false) : rows_(std::move(rows)) {
    shape_.kinds = Shape::kMap;
    shape_.open = open;
    for (const Row& row : rows_) {
      places_.emplace(row.key, shape_.fields.size());
      shape_.fields.push_back({row.key, row.shape, row.description, row.otherwise, row.ignored});
      if (row.member != nullptr && !row.otherwise.value.absent())
        defaults_.emplace_back(row.member, row.otherwise.value);
    }
  }

  const Shape& shape() const { return shape_; }
  std::span<const Row> rows() const { return rows_; }

  const Row* FindRow(string_view key) const {
    const auto found = places_.find(key);
    return found != places_.end() ? &rows_[found->second] : nullptr;
  }

  // Fills `out` from the defaults and from a mapping that already conforms.
  void Fill(const Node& map, T& out) const {
    for (const auto& [member, value] : defaults_) out.*member = value;
    for (const auto& [key, value] : map.entries()) {
      const Row* row = FindRow(key.text());
      if (row != nullptr && row->member != nullptr) out.*row->member = value;
    }
  }

  // False if the value is no mapping at all.
  bool Decode(const Entry& entry, T& out, Arena& arena, Findings& findings) const {
    const Node map = Conform(entry, shape_, arena, findings);
    Fill(map, out);
    return map.is_map();
  }

 private:
  std::vector<Row> rows_;
  absl::flat_hash_map<string_view, size_t> places_;
  Shape shape_;
  std::vector<std::pair<Node T::*, Node>> defaults_;
};

}  // namespace tronc
