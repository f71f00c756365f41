#include "schema/base/arena.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace tronc {

Node Arena::Join(std::initializer_list<string_view> pieces) {
  size_t size = 0;
  for (const string_view piece : pieces) size += piece.size();
  char* const text = Allocate<char>(size);
  char* end = text;
  for (const string_view piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
  return string_view(text, size);
}

Node Arena::List(std::span<const Node> items) {
  return ListOf(items, [](const Node& item) { return item; });
}

Node Arena::Map(std::span<const Entry> entries) {
  auto* const copy = Allocate<Entry>(entries.size());
  const auto kept = [](const Entry& entry) { return !entry.value.absent(); };
  return Node::Map({copy, std::ranges::copy_if(entries, copy, kept).out});
}

Node Arena::With(const Node& map, std::initializer_list<Entry> entries) {
  auto* const copy = Allocate<Entry>(map.entries().size() + entries.size());
  Entry* end = std::ranges::copy(map.entries(), copy).out;
  for (const Entry& entry : entries) {
    Entry* const place = std::find_if(copy, end, [&](const Entry& other) {
      return SameText(other.key.text(), entry.key.text());
    });
    if (place == end) ++end;
    *place = entry;
  }
  end = std::remove_if(copy, end, [](const Entry& entry) { return entry.value.absent(); });
  return Node::Map({copy, end}).At(map.origin()).Partial(!map.intact());
}

Node Arena::MapTexts(const Node& value, absl::FunctionRef<Node(const Node&)> replace) {
  if (value.is_string()) return replace(value).At(value.origin());
  if (!value.is_list() && !value.is_map()) return value;
  std::vector<Entry> entries(value.entries().begin(), value.entries().end());
  for (Entry& entry : entries) entry.value = MapTexts(entry.value, replace);
  const Node copy = value.is_map() ? Map(entries) : ListOf(value.items(), [&](const Node& item) {
    return MapTexts(item, replace);
  });
  return copy.At(value.origin()).Partial(!value.intact());
}

void SetEntry(std::vector<Entry>& entries, const Entry& entry) {
  for (Entry& existing : entries) {
    if (SameText(existing.key.text(), entry.key.text())) {
      existing = entry;
      return;
    }
  }
  entries.push_back(entry);
}

void SetEntries(std::vector<Entry>& entries, std::span<const Entry> others) {
  absl::flat_hash_map<string_view, size_t> places;
  for (size_t i = 0; i < entries.size(); ++i) places.emplace(entries[i].key.text(), i);
  for (const Entry& entry : others) {
    const auto [place, is_new] = places.emplace(entry.key.text(), entries.size());
    (is_new ? entries.emplace_back() : entries[place->second]) = entry;
  }
}

}  // namespace tronc
