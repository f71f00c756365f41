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
  const auto kept = [](const Entry& entry) { return !entry.value.absent(); };
  const auto size = static_cast<size_t>(std::ranges::count_if(entries, kept));
  auto* const copy = Allocate<Entry>(size);
  std::ranges::copy_if(entries, copy, kept);
  return Node::Map({copy, size});
}

Node Arena::With(const Node& map, std::initializer_list<Entry> entries) {
  std::vector<Entry> changed;
  changed.reserve(map.size() + entries.size());
  changed.assign(map.entries().begin(), map.entries().end());
  for (const Entry& entry : entries) SetEntry(changed, entry);
  return Map(changed).At(map.origin()).Partial(!map.intact());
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
