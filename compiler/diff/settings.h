#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "absl/container/node_hash_set.h"
#include "schema/base/arena.h"

namespace tronc {

// One thing that is true of an action, such as `env.LOG_LEVEL` being "debug".
struct Setting {
  string_view path;
  Node value;  // Invalid if it cannot be known.

  bool operator==(const Setting& other) const {
    return SameText(path, other.path) && value == other.value;
  }
};

// Collects settings, whose text lives in its arena or in the build that they come from.
class SettingList {
 public:
  SettingList() { settings_.reserve(128); }

  void Add(string_view path, const Node& value);
  // A setting for each entry of the mapping.
  void AddEach(string_view path, const Node& map);
  // Goes down through mappings, and through lists whose items have names.
  void AddTree(string_view path, const Node& value);
  string_view Join(string_view path, string_view key);
  // The strings of a list, in order and once each. Absent if there are none.
  Node AsSet(const Node& list);

  Arena& arena() { return arena_; }
  std::span<const Setting> all() const { return settings_; }

 private:
  Arena arena_{size_t{16} << 10};
  std::vector<Setting> settings_;
};

// Keeps each distinct setting once, which is what makes a whole fleet small: most of what is true
// of one action is true of many. Equal settings have one address. Safe to share between threads.
class SettingPool {
 public:
  std::vector<const Setting*> Keep(std::span<const Setting> settings);

 private:
  struct Hash {
    size_t operator()(const Setting& setting) const;
  };
  struct Shard {
    const Setting* Keep(const Setting& setting);
    Node Copy(const Node& value);

    std::mutex mutex;
    Arena arena;
    absl::node_hash_set<Setting, Hash> settings;
  };

  const Setting* Keep(const Setting& setting);

  // By a few of its bytes, the first setting that had them. What many actions share comes early,
  // and is then found here with no lock.
  std::array<std::atomic<const Setting*>, 1 << 15> firsts_{};
  std::array<Shard, 64> shards_;
};

}  // namespace tronc
