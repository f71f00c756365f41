#include "compiler/import/shared_text.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

class Sharer {
 public:
  explicit Sharer(std::span<const Entry> jobs) : jobs_(jobs.begin(), jobs.end()) {
    const std::string all = CompactJson(Node::Map(jobs));
    while (absl::StrContains(all, sign_)) sign_ += 'x';
  }

  std::string Text() && {
    std::vector<Node> jobs;
    for (const Entry& job : jobs_) jobs.push_back(job.value);
    ShareKeys("common", jobs);
    ShareInside("env", jobs);
    for (const Node& job : jobs) Count(job);
    std::string body;
    for (size_t i = 0; i < jobs.size(); ++i) {
      body += '\n';
      AppendYaml(arena_.Map({{jobs_[i].key, WithAliases(jobs[i])}}), body);
    }
    return absl::StrReplaceAll(anchors_ + body, {{sign_ + "merge", "<<"}, {sign_, "*"}});
  }

 private:
  // The writer knows no aliases, so a word that no job has stands for the `*`.
  Node Anchor(string_view word, const Node& value) {
    const int number = ++uses_[std::string(word)];
    const std::string name = number == 1 ? std::string(word) : absl::StrCat(word, "_", number);
    std::string text;
    AppendYaml(arena_.Map({{"_", value}}), text);
    absl::StrAppend(&anchors_, "\n_", name, ": &", name, text.substr(text.find(':') + 1));
    return arena_.Text(sign_, name);
  }

  // Moves the entries that most of the maps have into one that they merge. A map that lacks such a
  // key would gain it, so it stays as it is.
  void ShareKeys(string_view name, std::vector<Node>& maps) {
    absl::flat_hash_map<Node, size_t, NodeHash> pairs;
    absl::flat_hash_map<string_view, size_t> keys;
    const auto pair = [&](const Entry& entry) { return arena_.List({entry.key, entry.value}); };
    for (const Node& map : maps) {
      for (const Entry& entry : map.entries()) {
        ++pairs[pair(entry)];
        ++keys[entry.key.text()];
      }
    }
    std::vector<Entry> common;
    for (const Node& map : maps) {
      for (const Entry& entry : map.entries()) {
        const size_t count = std::exchange(pairs[pair(entry)], 0);
        if (count > 1 && 2 * count > maps.size() && 10 * keys[entry.key.text()] >= 9 * maps.size())
          common.push_back(entry);
      }
    }
    if (common.size() < 2) return;
    const Node shared = arena_.Map(common);
    const Node alias = Anchor(name, shared);
    for (Node& map : maps) {
      if (std::ranges::any_of(common,
                              [&](const Entry& one) { return map[one.key.text()].absent(); }))
        continue;
      std::vector<Entry> own = {{arena_.Text(sign_, "merge"), alias}};
      std::ranges::copy_if(map.entries(), std::back_inserter(own),
                           [&](const Entry& one) { return shared[one.key.text()] != one.value; });
      map = arena_.Map(own);
    }
  }

  void ShareInside(string_view key, std::vector<Node>& jobs) {
    std::vector<Node> maps;
    for (const Node& job : jobs) {
      if (job[key].is_map()) maps.push_back(job[key]);
    }
    ShareKeys(key, maps);
    auto next = maps.begin();
    for (Node& job : jobs) {
      if (job[key].is_map()) job = arena_.With(job, {{key, *next++}});
    }
  }

  // What is inside a repeated value counts once.
  void Count(const Node& value) {
    if (++counts_[value] > 1) return;
    for (const Node& item : value.items()) Count(item);
    for (const Entry& entry : value.entries()) Count(entry.value);
  }

  Node Shared(string_view key, const Node& value) {
    // Anything shorter is easier to read in place.
    constexpr size_t kShortest = 80;
    if (!value.is_map() && !value.is_list()) return value;
    if (counts_[value] < 2 || CompactJson(value).size() < kShortest) return WithAliases(value);
    if (const auto known = aliases_.find(value); known != aliases_.end()) return known->second;
    const bool is_word =
        std::ranges::all_of(key, [](char c) { return absl::ascii_isalpha(c) || c == '_'; });
    const Node alias = Anchor(is_word ? key : "value", WithAliases(value));
    return aliases_[value] = alias;
  }

  Node WithAliases(const Node& value) {
    if (value.is_list())
      return arena_.ListOf(value.items(), [&](const Node& item) { return WithAliases(item); });
    std::vector<Entry> entries(value.entries().begin(), value.entries().end());
    for (Entry& entry : entries) entry.value = Shared(entry.key.text(), entry.value);
    return value.is_map() ? arena_.Map(entries) : value;
  }

  std::vector<Entry> jobs_;
  Arena arena_;
  std::string sign_ = "troncalias";
  std::string anchors_;
  std::map<std::string, int> uses_;
  absl::flat_hash_map<Node, size_t, NodeHash> counts_;
  absl::flat_hash_map<Node, Node, NodeHash> aliases_;
};

}  // namespace

std::string TronFileText(std::span<const Entry> jobs) {
  return "# yaml-language-server: $schema=../tron.schema.json\n" + Sharer(jobs).Text();
}

}  // namespace tronc
