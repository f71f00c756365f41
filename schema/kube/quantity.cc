#include "schema/kube/quantity.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tronc {
namespace {

struct Scale {
  int64_t tens = 0;
  int twos = 0;
};

std::optional<Scale> ParseSuffix(string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const size_t place = string_view("num\0kMGTPE", 10).find(suffix[0]);
    if (place == string_view::npos || place == 3) return std::nullopt;
    return Scale{.tens = 3 * (static_cast<int64_t>(place) - 3)};
  }
  if (const size_t place = string_view("KMGTPE").find(suffix[0]);
      place != string_view::npos && suffix.substr(1) == "i") {
    return Scale{.twos = 10 * (static_cast<int>(place) + 1)};
  }
  int exponent = 0;
  const bool spaced = std::ranges::any_of(suffix, absl::ascii_isspace);
  if (absl::ascii_tolower(suffix[0]) != 'e' || spaced ||
      !absl::SimpleAtoi(suffix.substr(1), &exponent)) {
    return std::nullopt;
  }
  return Scale{.tens = exponent};
}

}  // namespace

std::optional<Quantity> Quantity::Parse(string_view text) {
  // Kubernetes caps a quantity here.
  constexpr Wide kMost = Wide{std::numeric_limits<int64_t>::max()} * 1000;
  constexpr Wide kMostDigits = 1'000'000'000'000'000'000;
  if (text.empty()) return std::nullopt;
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");

  Wide digits = 0;
  int64_t tens = 3;
  bool fraction = false;
  bool inexact = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '.' && !std::exchange(fraction, true)) continue;
    if (!absl::ascii_isdigit(text[0])) break;
    if (digits < kMostDigits) {
      digits = digits * 10 + (text[0] - '0');
      tens -= fraction ? 1 : 0;
    } else {
      inexact = inexact || text[0] != '0';
      tens += fraction ? 0 : 1;
    }
  }
  const std::optional<Scale> scale = ParseSuffix(text);
  if (!scale) return std::nullopt;

  Wide milli = (digits + (inexact ? 1 : 0)) << scale->twos;
  for (tens += scale->tens; tens > 0 && milli > 0 && milli < kMost; --tens) milli *= 10;
  for (; tens < 0 && milli > 1; ++tens) milli = (milli + 9) / 10;
  milli = std::min(milli, kMost);
  return Quantity(negative ? -milli : milli);
}

std::optional<Quantity> Quantity::FromNode(const Node& node) {
  if (node.is_int()) return Whole(node.integer());
  if (node.is_string()) return Parse(absl::StripAsciiWhitespace(node.text()));
  if (!node.is_number() || !std::isfinite(node.number())) return std::nullopt;
  return Parse(PlainDecimal(node));
}

std::string Quantity::ToString() const {
  const bool too_large = milli_ != static_cast<int64_t>(milli_);
  if (is_whole() || too_large) return absl::StrCat(static_cast<int64_t>(milli_ / 1000));
  return absl::StrCat(static_cast<int64_t>(milli_), "m");
}

std::string Quantity::ToMebibytes() const {
  const Wide one = Mebibytes(1).milli_;
  return absl::StrCat(static_cast<int64_t>((milli_ + one - 1) / one), "Mi");
}

std::string PlainDecimal(const Node& number) {
  if (number.is_int()) return absl::StrCat(number.integer());
  std::array<char, 400> buffer{};  // The longest double has 326 characters.
  return {
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), number.number(), std::chars_format::fixed).ptr};
}

}  // namespace tronc
