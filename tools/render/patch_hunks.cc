// A unified diff. It has no `diff --git` line, with which git would count paths from the top of the
// repository, and in a subfolder pass over the files in silence.
#include <algorithm>
#include <span>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "schema/io/encoding.h"
#include "tools/render/patch.h"

namespace tronc {
namespace {

constexpr size_t kContextLines = 3;

// Each with its line feed. To git, a carriage return is part of the line.
std::vector<string_view> PatchLines(string_view text) {
  std::vector<string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The old lines from `first` up to `last` become `added`.
struct LineChange {
  size_t first = 0;
  size_t last = 0;
  std::vector<std::string> added;
};

LineChange WithoutEqualLines(size_t first, string_view new_text, string_view old_line) {
  const std::vector<string_view> lines = PatchLines(new_text);
  if (lines.front() == old_line) return {first + 1, first + 1, {lines.begin() + 1, lines.end()}};
  if (lines.back() == old_line) return {first, first, {lines.begin(), lines.end() - 1}};
  return {first, first + 1, {lines.begin(), lines.end()}};
}

// No edit removes a line break, so each belongs to one line.
std::vector<LineChange> FindLineChanges(const FilePatch& file, std::span<const string_view> lines) {
  const size_t shift = file.has_bom ? kUtf8Bom.size() : 0;
  std::vector<LineChange> changes;
  auto edit = file.edits.begin();
  for (size_t i = 0, start = 0; i < lines.size(); start += lines[i++].size()) {
    std::string text;
    size_t done = 0;
    for (; edit != file.edits.end() &&
           (edit->offset + shift < start + lines[i].size() || i + 1 == lines.size());
         ++edit) {
      const size_t at = edit->offset + shift - start;
      absl::StrAppend(&text, lines[i].substr(done, at - done), edit->text);
      done = at + edit->length;
    }
    if (text.empty()) continue;
    LineChange change = WithoutEqualLines(i, absl::StrCat(text, lines[i].substr(done)), lines[i]);
    if (changes.empty() || changes.back().last != change.first) {
      changes.push_back(std::move(change));
    } else {
      changes.back().last = change.last;
      std::ranges::move(change.added, std::back_inserter(changes.back().added));
    }
  }
  return changes;
}

void AppendPatchLine(string_view mark, string_view line, std::string& out) {
  absl::StrAppend(&out, mark, line,
                  absl::EndsWith(line, "\n") ? "" : "\n\\ No newline at end of file\n");
}

// `growth` is the number of lines that the file has gained so far.
void AppendHunk(std::span<const LineChange> changes, std::span<const string_view> lines,
                size_t& growth, std::string& out) {
  const size_t first = changes.front().first - std::min(changes.front().first, kContextLines);
  const size_t last = std::min(changes.back().last + kContextLines, lines.size());
  std::string body;
  size_t line = first;
  size_t gained = 0;
  for (const LineChange& change : changes) {
    while (line < change.first) AppendPatchLine(" ", lines[line++], body);
    while (line < change.last) AppendPatchLine("-", lines[line++], body);
    for (const std::string& added : change.added) AppendPatchLine("+", added, body);
    gained += change.added.size() - (change.last - change.first);
  }
  while (line < last) AppendPatchLine(" ", lines[line++], body);
  absl::StrAppend(&out, "@@ -", first + 1, ",", last - first, " +", first + 1 + growth, ",",
                  last - first + gained, " @@\n", body);
  growth += gained;
}

// As git writes it: in quotes if it needs escapes, and with a tab to end one that has spaces.
std::string PatchFileName(const std::string& name) {
  const bool plain = std::ranges::none_of(
      name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == 0x7F; });
  if (plain) return name + (absl::StrContains(name, ' ') ? "\t" : "");
  std::string quoted = "\"";
  for (const char c : name) quoted += c == '\'' ? "'" : absl::CEscape({&c, 1});
  return quoted + "\"";
}

}  // namespace

std::string UnifiedDiff(const FilePatch& file, const std::string& path) {
  const std::string text = absl::StrCat(file.has_bom ? kUtf8Bom : "", file.text);
  const std::vector<string_view> lines = PatchLines(text);
  const std::vector<LineChange> changes = FindLineChanges(file, lines);
  std::string out =
      absl::StrCat("--- ", PatchFileName("a/" + path), "\n+++ ", PatchFileName("b/" + path), "\n");
  size_t growth = 0;
  for (size_t first = 0, next = 1; first < changes.size(); ++next) {
    if (next < changes.size() && changes[next].first - changes[next - 1].last <= 2 * kContextLines)
      continue;
    AppendHunk(std::span(changes).subspan(first, next - first), lines, growth, out);
    first = next;
  }
  return out;
}

}  // namespace tronc
