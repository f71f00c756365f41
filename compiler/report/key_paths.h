#pragma once

#include <string>
#include <vector>

#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

// The keys that lead to each place in a YAML or JSON file, as written.
class KeyPaths {
 public:
  // Parses it again: most files have no fault, and their trees are gone when the faults are told.
  explicit KeyPaths(const SourceFile& file);
  explicit KeyPaths(const Node& document) { AddChildren(document, 0); }

  // "report.actions.run.extra_volumes[].mode". Items have no number, since lists get reordered.
  std::string At(uint32_t offset) const;

 private:
  struct Step {
    uint32_t start;
    uint32_t end;
    size_t parent;  // An index in `steps_`.
    Node key;       // Absent for an item of a list.
  };

  void AddChildren(const Node& owner, size_t parent);
  void Add(const Node& key, const Node& value, Origin owner, size_t parent);

  Arena arena_;
  std::vector<Step> steps_ = {{0, UINT32_MAX, 0, {}}};  // By start. The first is the file.
};

// Gives each finding in one of the documents its key path, which saves parsing that file again.
void NoteKeyPaths(std::span<const Node> documents, Findings& findings);

}  // namespace tronc
