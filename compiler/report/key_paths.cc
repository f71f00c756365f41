#include "compiler/report/key_paths.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "schema/io/json_reader.h"
#include "schema/io/yaml_reader.h"

namespace tronc {

KeyPaths::KeyPaths(const SourceFile& file) {
  if (file.is_flag() || file.path().ends_with(".ini") || file.text().size() > kConfigLimits.bytes)
    return;
  Findings told_already;
  const Node documents = file.path().ends_with(".json")
                             ? arena_.List({ReadJson(file, {}, arena_, told_already)})
                             : ReadYaml(file, {}, arena_, told_already);
  for (const Node& document : documents.items()) AddChildren(document, 0);
}

void KeyPaths::AddChildren(const Node& owner, size_t parent) {
  for (const Node& item : owner.items()) Add({}, item, owner.origin(), parent);
  const auto start = [](const Entry& entry) { return entry.key.origin().offset; };
  std::span<const Entry> entries = owner.entries();
  std::vector<Entry> sorted;
  // Overriding a merged key moves an entry to the front.
  if (!std::ranges::is_sorted(entries, {}, start)) {
    sorted.assign(entries.begin(), entries.end());
    std::ranges::sort(sorted, {}, start);
    entries = sorted;
  }
  for (const auto& [key, value] : entries) Add(key, value, owner.origin(), parent);
}

// What an alias or a merge brings was written earlier, and has its path there.
void KeyPaths::Add(const Node& key, const Node& value, Origin owner, size_t parent) {
  const Origin head = key.origin().Or(value.origin());
  if (head.offset < owner.offset || head.offset < steps_.back().start) return;
  const Origin last = value.origin().offset >= head.offset ? value.origin() : head;
  steps_.push_back({head.offset, last.offset + last.length, parent, key});
  if (last == value.origin() && (value.is_map() || value.is_list()))
    AddChildren(value, steps_.size() - 1);
}

std::string KeyPaths::At(uint32_t offset) const {
  size_t step = std::ranges::upper_bound(steps_, offset, {}, &Step::start) - steps_.begin() - 1;
  std::string path;
  for (; step != 0; step = steps_[step].parent) {
    if (path.empty() && offset > steps_[step].end) continue;
    const Node& key = steps_[step].key;
    path.insert(0, key.absent() ? "[]" : "." + PythonText(key));
  }
  return absl::StartsWith(path, ".") ? path.substr(1) : path;
}

void NoteKeyPaths(std::span<const Node> documents, Findings& findings) {
  for (const Node& document : documents) {
    std::optional<KeyPaths> paths;
    for (Finding& finding : document.is_map() ? findings.all() : std::span<Finding>()) {
      if (finding.place.origin.file != document.origin().file) continue;
      if (!paths) paths.emplace(document);
      finding.key_path = paths->At(finding.place.origin.offset);
    }
  }
}

}  // namespace tronc
