#include "compiler/diff/settings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/hash/hash.h"

namespace tronc {

string_view SettingList::Join(string_view path, string_view key) {
  return path.empty() ? key : arena_.Text(path, ".", key).text();
}

Node SettingList::AsSet(const Node& list) {
  std::set<string_view> texts;
  for (const Node& item : list.items()) texts.insert(item.text());
  return arena_.Strings(texts).UnlessEmpty();
}

void SettingList::Add(string_view path, const Node& value) {
  if (!value.absent()) settings_.push_back({path, value});
}

void SettingList::AddEach(string_view path, const Node& map) {
  if (!map.is_map()) Add(path, map);
  for (const auto& [key, value] : map.entries())
    Add(Join(path, key.is_string() ? key.text() : arena_.Text(PythonText(key)).text()), value);
}

void SettingList::AddTree(string_view path, const Node& value) {
  std::set<string_view> names;
  for (const Node& item : value.items()) names.insert(item["name"].text());
  if (value.is_map() && !value.empty()) {
    for (const auto& [key, inner] : value.entries()) AddTree(Join(path, key.text()), inner);
  } else if (!names.empty() && names.size() == value.size() && !names.contains("")) {
    for (const Node& item : value.items()) AddTree(Join(path, item["name"].text()), item);
  } else {
    Add(path, value);
  }
}

size_t SettingPool::Hash::operator()(const Setting& setting) const {
  return absl::HashOf(setting.path, HashNode(setting.value));
}

// Of equal spellings it picks one, so that no report depends on which thread came first.
Node SettingPool::Copy(const Node& value) {
  constexpr double kLargestExact = 1e15;
  if (value.is_string()) return arena_.Text(value.text());
  if (value.type() == Node::Type::kTimestamp)
    return Node::Timestamp(arena_.Text(value.text()).text());
  if (value.is_list())
    return arena_.ListOf(value.items(), [&](const Node& item) { return Copy(item); });
  if (value.is_map()) {
    std::vector<Entry> entries;
    entries.reserve(value.size());
    for (const auto& [key, inner] : value.entries()) entries.push_back({Copy(key), Copy(inner)});
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.key.text(); });
    return arena_.Map(entries);
  }
  const double number = value.number();
  const bool whole =
      value.is_number() && std::abs(number) < kLargestExact && number == std::trunc(number);
  return whole ? Node(static_cast<int64_t>(number)) : value.At({});
}

std::vector<const Setting*> SettingPool::Keep(std::span<const Setting> settings) {
  std::vector<const Setting*> kept;
  kept.reserve(settings.size());
  const std::lock_guard lock(mutex_);
  for (const Setting& setting : settings) {
    auto found = settings_.find(setting);
    if (found == settings_.end())
      found = settings_.insert({arena_.Text(setting.path).text(), Copy(setting.value)}).first;
    kept.push_back(&*found);
  }
  return kept;
}

}  // namespace tronc
