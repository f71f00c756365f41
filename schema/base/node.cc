#include "schema/base/node.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace tronc {
namespace {

bool SameEntries(std::span<const Entry> left, std::span<const Entry> right) {
  if (left.size() != right.size()) return false;
  for (size_t i = 0; i < left.size(); ++i) {
    // Keys nearly always stand in the same order, which keeps this linear.
    const auto twin = left[i].key == right[i].key
                          ? right.begin() + static_cast<ptrdiff_t>(i)
                          : std::ranges::find(right, left[i].key, &Entry::key);
    if (twin == right.end() || twin->value != left[i].value) return false;
  }
  return true;
}

std::string PythonFloat(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const bool fixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  std::array<char, 32> buffer{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  if (fixed && !absl::StrContains(text, '.')) text += ".0";
  return text;
}

std::string PythonRepr(const Node& value) {
  if (!value.is_string()) return PythonText(value);
  const string_view text = value.text();
  const string_view quote =
      absl::StrContains(text, '\'') && !absl::StrContains(text, '"') ? "\"" : "'";
  return absl::StrCat(
      quote,
      absl::StrReplaceAll(
          text, {{"\\", "\\\\"}, {"\n", "\\n"}, {"\t", "\\t"}, {quote, absl::StrCat("\\", quote)}}),
      quote);
}

std::string PythonContainer(const Node& container) {
  std::string text;
  for (const Node& item : container.items())
    absl::StrAppend(&text, text.empty() ? "" : ", ", PythonRepr(item));
  for (const auto& [key, value] : container.entries()) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", PythonRepr(key), ": ", PythonRepr(value));
  }
  return container.is_list() ? absl::StrCat("[", text, "]") : absl::StrCat("{", text, "}");
}

}  // namespace

bool Node::Contains(string_view text) const {
  return std::ranges::any_of(items(), [&](const Node& item) { return item.text() == text; });
}

Origin Node::KeyOrigin(string_view key) const {
  const Entry* entry = Find(key);
  return entry != nullptr ? entry->key.origin() : Origin{};
}

bool operator==(const Node& left, const Node& right) {
  if (left.type() != right.type()) {
    return left.is_number() && right.is_number() && left.number() == right.number();
  }
  switch (left.type()) {
    case Node::Type::kBool:
      return left.is_true() == right.is_true();
    case Node::Type::kInt:
      return left.integer() == right.integer();
    case Node::Type::kFloat:
      return left.number() == right.number() ||
             (std::isnan(left.number()) && std::isnan(right.number()));
    case Node::Type::kList:
      return std::ranges::equal(left.items(), right.items());
    case Node::Type::kMap:
      return SameEntries(left.entries(), right.entries());
    default:
      return SameText(left.text(), right.text());
  }
}

size_t HashNode(const Node& node) {
  if (node.is_number()) return absl::HashOf(node.number());
  size_t hash = absl::HashOf(node.text(), node.is_true());
  for (const Node& item : node.items()) hash = absl::HashOf(hash, HashNode(item));
  for (const auto& [key, value] : node.entries()) {
    hash += absl::HashOf(HashNode(key), HashNode(value));
  }
  return hash;
}

string_view DescribeType(Node::Type type) {
  switch (type) {
    case Node::Type::kBool:
      return "a boolean";
    case Node::Type::kInt:
      return "an integer";
    case Node::Type::kFloat:
      return "a decimal number";
    case Node::Type::kTimestamp:
      return "a date";
    case Node::Type::kString:
      return "a string";
    case Node::Type::kList:
      return "a list";
    case Node::Type::kMap:
      return "a mapping";
    default:
      return "null";
  }
}

std::string PythonText(const Node& value) {
  switch (value.type()) {
    case Node::Type::kNull:
      return "None";
    case Node::Type::kBool:
      return value.is_true() ? "True" : "False";
    case Node::Type::kInt:
      return absl::StrCat(value.integer());
    case Node::Type::kFloat:
      return PythonFloat(value.number());
    case Node::Type::kList:
    case Node::Type::kMap:
      return PythonContainer(value);
    default:
      return std::string(value.text());
  }
}

}  // namespace tronc
