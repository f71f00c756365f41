#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "schema/io/yaml_syntax.h"
#include "tronc/diagnostic.h"

namespace tronc {

// A key and its value, as they are written. The value may be an alias.
struct YamlPair {
  const YamlSyntax* key = nullptr;
  const YamlSyntax* value = nullptr;
};

// Changes a YAML file in its own style, and leaves the rest of its bytes alone.
class YamlEditor {
 public:
  YamlEditor(string_view text, const std::deque<YamlSyntax>& values);

  // Whether SetString can: an escape would hide where the text is.
  bool CanSetString(const YamlSyntax& value) const;
  // Of a scalar, for all who share it, or in the place of an alias.
  void SetString(const YamlSyntax& value, string_view text);
  // Adds "key: value" to a mapping, for all who share it.
  void AddEntry(const YamlSyntax& map, std::string entry);
  // The same for this key alone: its mapping becomes a new one, which merges the old.
  void Override(YamlPair pair, std::string entry);
  // An alias for the pair's mapping, which gets an anchor if it has none.
  std::string AliasOf(YamlPair pair);

  std::vector<TextEdit> Finish() &&;

 private:
  struct Addition {
    const YamlSyntax* key = nullptr;  // For an override.
    std::vector<std::string> entries;
  };

  void Insert(size_t offset, std::string text) { edits_.push_back({offset, 0, std::move(text)}); }
  string_view Written(const YamlSyntax& value) const;
  size_t AfterColon(const YamlSyntax& key) const;
  size_t LineEnd(size_t offset) const;
  string_view LineBreakNear(size_t offset) const;
  std::string Indentation(const YamlSyntax& map, bool of_override) const;
  void AppendLines(const YamlSyntax& map, const Addition& addition);
  void WriteMergeKey(const YamlSyntax& key, const YamlSyntax& map);
  void WriteAddition(const YamlSyntax& value, const Addition& addition);
  void IndentLines(size_t from, size_t to);

  string_view text_;
  const std::deque<YamlSyntax>& values_;
  std::set<std::string> anchors_;
  std::map<std::string, size_t> numbers_;  // The last that made each name unique.
  std::map<const YamlSyntax*, std::string> new_anchors_;
  std::map<const YamlSyntax*, Addition> additions_;
  std::map<const YamlSyntax*, Addition> overrides_;
  std::vector<TextEdit> edits_;
};

// The string as a value, in quotes if it needs them.
std::string YamlString(string_view text);

}  // namespace tronc
