#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "schema/io/scalar.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

bool IsBlock(const Node& node) { return (node.is_map() || node.is_list()) && !node.empty(); }

void AppendInline(const Node& node, std::string& out) {
  if (node.is_string() && !IsSafeUnquoted(node.text())) {
    AppendQuoted(node.text(), out);
  } else if (node.is_string() || node.type() == Node::Type::kTimestamp) {
    out.append(node.text().data(), node.size());
  } else if (node.is_map() || node.is_list()) {
    out += node.is_map() ? "{}" : "[]";
  } else if (!std::isfinite(node.number())) {
    out += std::isnan(node.number()) ? ".nan" : node.number() < 0 ? "-.inf" : ".inf";
  } else {
    out += ScalarLiteral(node);
  }
}

// Several lines of plain ASCII, with no white space that a reader would take for layout.
bool SuitsLiteralStyle(string_view text) {
  return absl::StrContains(text, '\n') && absl::ascii_isgraph(text[0]) &&
         !absl::StrContains(text, " \n") && !absl::EndsWith(text, "\n\n") && text.back() != ' ' &&
         std::ranges::all_of(text, [](char c) { return c == '\n' || absl::ascii_isprint(c); });
}

void AppendLiteral(string_view text, size_t indent, std::string& out) {
  out += absl::ConsumeSuffix(&text, "\n") ? "|\n" : "|-\n";
  for (const string_view line : absl::StrSplit(text, '\n')) {
    out.append(line.empty() ? 0 : indent, ' ').append(line.data(), line.size()).push_back('\n');
  }
}

void AppendBlock(const Node& node, size_t indent, std::string& out);

void AppendEntry(const Entry& entry, size_t indent, std::string& out) {
  const bool long_key = entry.key.size() > kLongestImplicitKey;
  if (long_key) out += "? ";
  AppendInline(entry.key, out);
  if (long_key) out.append(1, '\n').append(indent, ' ');
  out += ':';
  if (IsBlock(entry.value)) {
    // A list stands at the indentation of its key.
    indent += entry.value.is_map() ? 2 : 0;
    out += '\n';
    out.append(indent, ' ');
  } else {
    out += ' ';
  }
  AppendBlock(entry.value, indent, out);
}

// The first line is already indented.
void AppendBlock(const Node& node, size_t indent, std::string& out) {
  if (node.is_string() && SuitsLiteralStyle(node.text())) {
    AppendLiteral(node.text(), indent + 2, out);
    return;
  }
  if (!IsBlock(node)) {
    AppendInline(node, out);
    out += '\n';
    return;
  }
  for (size_t i = 0; i < node.size(); ++i) {
    if (i > 0) out.append(indent, ' ');
    if (node.is_map()) {
      AppendEntry(node.entries()[i], indent, out);
    } else {
      out += "- ";
      AppendBlock(node.items()[i], indent + 2, out);
    }
  }
}

}  // namespace

void AppendYaml(const Node& node, std::string& out) { AppendBlock(node, 0, out); }

}  // namespace tronc
