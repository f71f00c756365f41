#include <cmath>

#include "absl/strings/str_cat.h"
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
