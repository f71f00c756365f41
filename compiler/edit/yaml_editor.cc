#include "compiler/edit/yaml_editor.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "schema/io/scalar.h"

namespace tronc {
namespace {

constexpr string_view kIndentStep = "  ";

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

bool IsBlockMap(const YamlSyntax& value) {
  return value.kind == YamlSyntax::Kind::kMap && value.style == YamlSyntax::Style::kBlock;
}

}  // namespace

std::string YamlString(string_view text) {
  if (IsSafeUnquoted(text)) return std::string(text);
  std::string quoted;
  AppendQuoted(text, quoted);
  return quoted;
}

YamlEditor::YamlEditor(string_view text, const std::deque<YamlSyntax>& values)
    : text_(text), values_(values) {
  for (const YamlSyntax& value : values) anchors_.insert(value.anchor);
}

string_view YamlEditor::Written(const YamlSyntax& value) const {
  return text_.substr(value.begin, value.end - value.begin);
}

bool YamlEditor::CanSetString(const YamlSyntax& value) const {
  return value.kind == YamlSyntax::Kind::kAlias ||
         (!value.text.empty() && absl::StrContains(Written(value), value.text));
}

void YamlEditor::SetString(const YamlSyntax& value, string_view text) {
  if (value.kind == YamlSyntax::Kind::kAlias) {
    edits_.push_back({value.begin, value.end - value.begin, YamlString(text)});
    return;
  }
  edits_.push_back(
      {value.begin + Written(value).rfind(value.text), value.text.size(),
       value.style == YamlSyntax::Style::kPlain ? YamlString(text) : std::string(text)});
}

void YamlEditor::AddEntry(const YamlSyntax& map, std::string entry) {
  additions_[&map].entries.push_back(std::move(entry));
}

void YamlEditor::Override(YamlPair pair, std::string entry) {
  Addition& addition = overrides_[pair.value];
  addition.key = pair.key;
  addition.entries.push_back(std::move(entry));
}

std::string YamlEditor::AliasOf(YamlPair pair) {
  const YamlSyntax& map = pair.value->resolved();
  if (!map.anchor.empty()) return "*" + map.anchor;
  const auto [name, is_new] = new_anchors_.try_emplace(&map);
  if (is_new) {
    std::string stem = pair.key->resolved().text;
    std::ranges::replace_if(
        stem, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    name->second = stem;
    while (!anchors_.insert(name->second).second)
      name->second = absl::StrCat(stem, "_", ++numbers_[stem] + 1);
    // In front of a block's first key, the anchor would be that key's.
    if (IsBlockMap(map)) {
      Insert(AfterColon(*pair.key), " &" + name->second);
    } else {
      Insert(map.begin, "&" + name->second + " ");
    }
  }
  return "*" + name->second;
}

size_t YamlEditor::AfterColon(const YamlSyntax& key) const { return text_.find(':', key.end) + 1; }

size_t YamlEditor::LineEnd(size_t offset) const {
  return std::min(text_.find_first_of("\r\n", offset), text_.size());
}

// That of the line, or of the one before if it is the last.
string_view YamlEditor::LineBreakNear(size_t offset) const {
  size_t at = text_.find_first_of("\r\n", offset);
  if (at == string_view::npos) at = text_.find_last_of("\r\n");
  if (at == string_view::npos) return "\n";
  if (text_[at] == '\n') return at > 0 && text_[at - 1] == '\r' ? "\r\n" : "\n";
  return text_.substr(at, 2) == "\r\n" ? "\r\n" : "\r";
}

// Of the keys of a block, or of those that override it, once every override has moved its lines.
std::string YamlEditor::Indentation(const YamlSyntax& map, bool of_override) const {
  const size_t first_key = map.children.front()->begin;
  std::string spaces(first_key - (text_.find_last_of("\r\n", first_key) + 1), ' ');
  for (const YamlSyntax* outer = of_override ? map.parent : &map; outer != nullptr;
       outer = outer->parent) {
    if (overrides_.contains(outer)) absl::StrAppend(&spaces, kIndentStep);
  }
  return spaces;
}

void YamlEditor::AppendLines(const YamlSyntax& map, const Addition& addition) {
  const std::string indent = Indentation(map, addition.key != nullptr);
  const string_view line_break = LineBreakNear(map.end - 1);
  const std::string next_line = absl::StrCat(line_break, indent);
  const std::string lines = absl::StrJoin(addition.entries, next_line);
  if (!map.ends_in_block_scalar) {
    Insert(LineEnd(map.end), next_line + lines);
  } else if (IsLineBreak(text_[map.end - 1])) {
    Insert(map.end, absl::StrCat(indent, lines, line_break));
  } else if (addition.key != nullptr) {
    // At the end of the file, a line break would become part of the scalar.
    Insert(LineEnd(addition.key->end), next_line + lines);
  } else {
    Insert(map.children.front()->begin, lines + next_line);
  }
}

// The anchor goes down with its mapping. A comment stays, since it may overrule a rule for the key.
void YamlEditor::WriteMergeKey(const YamlSyntax& key, const YamlSyntax& map) {
  const size_t start = AfterColon(key);
  const size_t end = LineEnd(start);
  const string_view rest = text_.substr(start, end - start);
  const string_view anchor = absl::StripTrailingAsciiWhitespace(rest.substr(0, rest.find('#')));
  edits_.push_back({start, anchor.size(), ""});
  Insert(end, absl::StrCat(LineBreakNear(start), Indentation(map, true), "<<:", anchor));
}

void YamlEditor::WriteAddition(const YamlSyntax& value, const Addition& addition) {
  const std::string in_flow = ", " + absl::StrJoin(addition.entries, ", ");
  if (IsBlockMap(value)) {
    AppendLines(value, addition);
    if (addition.key != nullptr) WriteMergeKey(*addition.key, value);
  } else if (addition.key != nullptr) {
    Insert(value.begin, "{<<: ");
    Insert(value.end, in_flow + "}");
  } else {
    Insert(value.children.back()->end, in_flow);
  }
}

void YamlEditor::IndentLines(size_t from, size_t to) {
  for (size_t at = from; at < to; ++at) {
    if (IsLineBreak(text_[at - 1]) && !IsLineBreak(text_[at])) Insert(at, std::string(kIndentStep));
  }
}

std::vector<TextEdit> YamlEditor::Finish() && {
  // Values that end together are extended from the inside out.
  for (auto value = values_.rbegin(); value != values_.rend(); ++value) {
    for (const auto* kind : {&additions_, &overrides_}) {
      if (const auto one = kind->find(&*value); one != kind->end())
        WriteAddition(*value, one->second);
    }
  }
  for (const auto& [value, addition] : overrides_) {
    if (IsBlockMap(*value)) IndentLines(AfterColon(*addition.key), value->end);
  }
  std::ranges::stable_sort(
      edits_, {}, [](const TextEdit& edit) { return std::pair(edit.offset, edit.length); });
  return std::move(edits_);
}

}  // namespace tronc
