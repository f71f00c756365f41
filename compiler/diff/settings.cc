#include "compiler/diff/settings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"

namespace tronc {

string_view SettingList::Join(string_view path, string_view key) {
  return path.empty() ? key : arena_.Text(path, ".", key).text();
}

Node SettingList::AsSet(const Node& list) {
  absl::InlinedVector<string_view, 16> texts;
  for (const Node& item : list.items()) texts.push_back(item.text());
  if (!std::ranges::is_sorted(texts)) std::ranges::sort(texts);
  texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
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
Node SettingPool::Shard::Copy(const Node& value) {
  constexpr double kLargestExact = 1e15;
  if (value.is_string()) return arena.Text(value.text());
  if (value.type() == Node::Type::kTimestamp)
    return Node::Timestamp(arena.Text(value.text()).text());
  if (value.is_list())
    return arena.ListOf(value.items(), [&](const Node& item) { return Copy(item); });
  if (value.is_map()) {
    std::vector<Entry> entries;
    entries.reserve(value.size());
    for (const auto& [key, inner] : value.entries()) entries.push_back({Copy(key), Copy(inner)});
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.key.text(); });
    return arena.Map(entries);
  }
  const double number = value.number();
  const bool whole =
      value.is_number() && std::abs(number) < kLargestExact && number == std::trunc(number);
  return whole ? Node(static_cast<int64_t>(number)) : value.At({});
}

const Setting* SettingPool::Shard::Keep(const Setting& setting) {
  const std::lock_guard lock(mutex);
  if (const auto found = settings.find(setting); found != settings.end()) return &*found;
  return &*settings.insert({arena.Text(setting.path).text(), Copy(setting.value)}).first;
}

const Setting* SettingPool::Keep(const Setting& setting) {
  constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  uint64_t mixed = setting.value.size();
  for (const string_view text : {setting.path, setting.value.text()}) {
    const uint64_t end = text.size() >= sizeof end ? LoadWord<uint64_t>(text.end() - sizeof end)
                         : text.empty()            ? 0
                                                   : static_cast<unsigned char>(text[0]) << 8U;
    mixed = (mixed + end + text.size()) * kMixer;
  }
  const size_t sample = mixed >> 48;
  std::atomic<const Setting*>& slot = firsts_[sample % firsts_.size()];
  const Setting* const first = slot;
  if (first != nullptr && *first == setting) return first;
  const Setting* const kept = shards_[sample % shards_.size()].Keep(setting);
  if (first == nullptr) slot = kept;
  return kept;
}

std::vector<const Setting*> SettingPool::Keep(std::span<const Setting> settings) {
  std::vector<const Setting*> kept;
  kept.reserve(settings.size());
  for (const Setting& setting : settings) kept.push_back(Keep(setting));
  return kept;
}

}  // namespace tronc
