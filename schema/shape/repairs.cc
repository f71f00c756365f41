#include "schema/shape/repairs.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "schema/base/suggest.h"
#include "schema/io/scalar.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

// Each key is compared with every other, and a mapping larger than this is no set of fields.
constexpr size_t kMostKeysToRepair = 64;

// The quote around a string, or "". Nothing if it has an anchor, a tag or an escape.
std::optional<string_view> QuoteOf(const Node& string) {
  const string_view written = string.origin().written();
  if (!string.is_string() || string.empty()) return std::nullopt;
  if (written == string.text()) return "";
  for (const string_view quote : {"\"", "'"}) {
    if (written == absl::StrCat(quote, string.text(), quote)) return quote;
  }
  return std::nullopt;
}

// G and GB are left alone: those who write them may mean Gi.
Node WithoutUnit(string_view text, Shape::Unit unit) {
  if (absl::EndsWith(text, "iB")) text.remove_suffix(1);
  const std::optional<Quantity> quantity = Quantity::Parse(text);
  if (!quantity || quantity->ToDouble() <= 0 || quantity->ToDouble() > 1e15) return {};
  if (unit == Shape::Unit::kMebibytes && absl::EndsWith(text, "i") &&
      quantity->IsMultipleOf(Quantity::Mebibytes(1)))
    return static_cast<int64_t>(quantity->ToDouble() / (1 << 20));
  if (unit == Shape::Unit::kCores && absl::ConsumeSuffix(&text, "m") && ParseDigits(text))
    return quantity->ToDouble();
  return {};
}

bool IsNearMiss(const Node& key, string_view field) {
  return DidYouMean(key.text(), std::span(&field, 1)).has_value();
}

// A near miss may be another word, or even the opposite, as min_runtime is of max_runtime. A slip
// of the hand is one edit away, apart from case and separators, and no other letter in a short
// word.
bool IsSlipOf(string_view written, string_view field) {
  constexpr size_t kShortWord = 5;
  const auto letters = [](string_view key) {
    std::string bare = absl::AsciiStrToLower(key);
    std::erase_if(bare, [](char c) { return c == '_' || c == '-'; });
    return bare;
  };
  const std::string from = letters(written);
  const std::string to = letters(field);
  Speller speller(from, /*most_edits=*/1);
  speller.Consider(to);
  const bool other_letter = from.size() == to.size() && !std::ranges::is_permutation(from, to);
  return !speller.best().empty() && !(other_letter && to.size() <= kShortWord);
}

}  // namespace

std::string RepairNumber(const Node& value, const Shape& wanted) {
  if (!QuoteOf(value)) return "";
  const Node plain = ResolvePlain(value.text(), Dialect::kPaasta);
  // Without its quotes, "010" would be 8.
  const bool only_quoted = plain.is_number() && PlainDecimal(plain) == value.text();
  const Node number = only_quoted ? plain : WithoutUnit(value.text(), wanted.unit);
  const bool fits =
      number.is_number() && (wanted.kinds & (number.is_int() ? Shape::kInt : Shape::kFloat)) != 0;
  return fits ? PlainDecimal(number) : "";
}

std::string RepairKey(const Node& key, const Node& map, const Shape& shape) {
  const std::optional<string_view> quote = QuoteOf(key);
  if (!quote || map.size() > kMostKeysToRepair) return "";
  string_view meant;
  for (const Field& field : shape.fields) {
    if (!IsNearMiss(key, field.key)) continue;
    if (!meant.empty()) return "";
    meant = field.key;
  }
  const auto competes = [&](const Entry& other) {
    const string_view name = other.key.text();
    return name == meant ||
           (name != key.text() && shape.FindField(name) == nullptr && IsNearMiss(other.key, meant));
  };
  if (meant.empty() || !IsSlipOf(key.text(), meant) || std::ranges::any_of(map.entries(), competes))
    return "";
  return absl::StrCat(*quote, meant, *quote);
}

}  // namespace tronc
