#include "schema/io/scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr string_view kDigits = "0123456789";
constexpr string_view kSpacedDigits = "0123456789_";

bool MadeOf(string_view text, string_view alphabet) {
  // find_first_not_of would first build a table, which costs more than these short texts do.
  return std::ranges::all_of(text, [&](char c) { return std::ranges::count(alphabet, c) > 0; });
}

// `word` in lower case, Capitalised or in UPPER case.
bool IsWord(string_view text, string_view word) {
  if (text.size() != word.size() || absl::ascii_tolower(text.back()) != word.back()) return false;
  if (!absl::EqualsIgnoreCase(text, word)) return false;
  return text.substr(1) == word.substr(1) || std::ranges::none_of(text, absl::ascii_islower);
}

// Keys and values are many, so the length picks the few words that are worth comparing.
std::optional<Node> ResolveWord(string_view text, Dialect dialect) {
  switch (text.size()) {
    case 0:
      return Node::Null();
    case 1:
      if (text == "~") return Node::Null();
      if (dialect == Dialect::kKubectl && IsWord(text, "y")) return true;
      if (dialect == Dialect::kKubectl && IsWord(text, "n")) return false;
      break;
    case 2:
      if (IsWord(text, "on")) return true;
      if (IsWord(text, "no")) return false;
      break;
    case 3:
      if (IsWord(text, "yes")) return true;
      if (IsWord(text, "off")) return false;
      break;
    case 4:
      if (IsWord(text, "true")) return true;
      if (IsWord(text, "null")) return Node::Null();
      break;
    case 5:
      if (IsWord(text, "false")) return false;
      break;
    default:
      break;
  }
  return std::nullopt;
}

std::string WithoutUnderscores(string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

// An integer too large for 64 bits becomes a float, which no integer field accepts.
std::optional<Node> IntegerInBase(string_view spaced, int base) {
  const std::string digits = WithoutUnderscores(spaced);
  if (digits.empty() || digits[0] == '-') return std::nullopt;
  int64_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (end != digits.data() + digits.size()) return std::nullopt;
  if (error == std::errc()) return value;
  double large = std::numeric_limits<double>::max();
  return base == 10 && absl::SimpleAtod(digits, &large) ? large
                                                        : std::numeric_limits<double>::max();
}

std::optional<Node> DecimalFloat(string_view text) {
  double value = 0;
  if (!absl::SimpleAtod(WithoutUnderscores(text), &value)) return std::nullopt;
  return value;
}

// 1:30:00, or 1:30.5 with a fraction.
std::optional<Node> Sexagesimal(string_view text) {
  const size_t dot = text.find('.');
  double value = -1;
  for (const string_view part : absl::StrSplit(text.substr(0, dot), ':')) {
    const bool first = value < 0;
    const std::optional<int64_t> number = ParseDigits(first ? WithoutUnderscores(part) : part);
    if (!number || (!first && (part.size() > 2 || *number > 59))) return std::nullopt;
    value = (first ? 0 : value * 60) + static_cast<double>(*number);
  }
  if (dot != string_view::npos) {
    if (!MadeOf(text.substr(dot + 1), kSpacedDigits)) return std::nullopt;
    return value + DecimalFloat(absl::StrCat("0", text.substr(dot))).value_or(0.0).number();
  }
  if (text[0] == '0') return std::nullopt;
  return value < 1e18 ? Node(static_cast<int64_t>(value)) : Node(value);
}

// PyYAML wants a dot in a float, and a sign in its exponent.
bool IsPaastaFloat(string_view text) {
  const size_t dot = text.find('.');
  const size_t e = std::min(text.find_first_of("eE"), text.size());
  if (dot > e || !MadeOf(text.substr(0, dot), kSpacedDigits) ||
      !MadeOf(text.substr(dot + 1, e - dot - 1), kSpacedDigits)) {
    return false;
  }
  if (dot == 0 && (text.size() == 1 || !absl::ascii_isdigit(text[1]))) return false;
  const string_view exponent = text.substr(e);
  return exponent.empty() || (exponent.size() > 2 && (exponent[1] == '+' || exponent[1] == '-') &&
                              MadeOf(exponent.substr(2), kDigits));
}

std::optional<Node> PaastaNumber(string_view text) {
  if (absl::ConsumePrefix(&text, "0x")) return IntegerInBase(text, 16);
  if (absl::ConsumePrefix(&text, "0b")) return IntegerInBase(text, 2);
  if (MadeOf(text, kSpacedDigits)) return IntegerInBase(text, text[0] == '0' ? 8 : 10);
  if (absl::StrContains(text, ':')) return Sexagesimal(text);
  return IsPaastaFloat(text) ? DecimalFloat(text) : std::nullopt;
}

std::optional<Node> KubectlNumber(string_view text) {
  for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if (absl::StartsWithIgnoreCase(text, prefix)) return IntegerInBase(text.substr(2), base);
  }
  if (MadeOf(text, kSpacedDigits)) {
    // 089 is no octal number, so it is read as a decimal one.
    return IntegerInBase(text, text[0] == '0' && MadeOf(text, "01234567_") ? 8 : 10);
  }
  if (!MadeOf(text, "0123456789_.eE+-")) return std::nullopt;
  const std::optional<Node> value = DecimalFloat(text);
  return value && std::isfinite(value->number()) ? value : std::nullopt;
}

std::optional<Node> ResolveNumber(string_view text, Dialect dialect) {
  if (text == ".nan" || text == ".NaN" || text == ".NAN") return std::nan("");
  const bool negative = text[0] == '-';
  const bool has_sign = negative || text[0] == '+';
  if (has_sign) text.remove_prefix(1);
  if (text.empty() || !(absl::ascii_isdigit(text[0]) || text[0] == '.')) return std::nullopt;

  std::optional<Node> value;
  if (text[0] == '.' && IsWord(text.substr(1), "inf")) {
    value = std::numeric_limits<double>::infinity();
  } else if (dialect == Dialect::kKubectl) {
    value = KubectlNumber(text);
  } else if (!has_sign || text[0] != '.') {
    value = PaastaNumber(text);
  }
  if (!value || !negative) return value;
  return value->is_int() ? Node(-value->integer()) : Node(-value->number());
}

// Removes between `least` and `most` digits from the front, and then `suffix`.
bool ConsumeDigits(string_view& text, size_t least, size_t most, string_view suffix = "") {
  const size_t count = std::min({text.find_first_not_of(kDigits), text.size(), most});
  text.remove_prefix(count);
  return count >= least && absl::ConsumePrefix(&text, suffix);
}

bool IsTimestamp(string_view text) {
  const size_t size = text.size();
  if (!ConsumeDigits(text, 4, 4, "-") || !ConsumeDigits(text, 1, 2, "-") ||
      !ConsumeDigits(text, 1, 2)) {
    return false;
  }
  if (text.empty()) return size == 10;
  if (!MadeOf(text.substr(0, 1), "Tt \t")) return false;
  text = absl::ascii_isalpha(text[0]) ? text.substr(1) : absl::StripLeadingAsciiWhitespace(text);
  if (!ConsumeDigits(text, 1, 2, ":") || !ConsumeDigits(text, 2, 2, ":") ||
      !ConsumeDigits(text, 2, 2)) {
    return false;
  }
  if (absl::ConsumePrefix(&text, ".")) ConsumeDigits(text, 0, text.size());
  text = absl::StripLeadingAsciiWhitespace(text);
  if (text.empty() || text == "Z") return true;
  if (!absl::ConsumePrefix(&text, "+") && !absl::ConsumePrefix(&text, "-")) return false;
  if (!ConsumeDigits(text, 1, 2)) return false;
  return text.empty() ||
         (absl::ConsumePrefix(&text, ":") && ConsumeDigits(text, 2, 2) && text.empty());
}

bool ResemblesNumber(string_view text) {
  return !AnyByte(text, [](Bytes b) {
    const Bytes lower = b | 0x20;
    return ~(IsBetween(b, '0', '9') | IsBetween(lower, 'a', 'f') | (lower == 'x') | (lower == 'o') |
             (lower == 't') | (b == 'Z') | (b == '_') | (b == '.') | (b == ':') | (b == '+') |
             (b == '-') | (b == ' '));
  });
}

// Other ASCII means nothing to YAML once a plain scalar has begun.
bool HasOnlyPlainCharacters(string_view text) {
  const auto unusual = [](Bytes b) { return (b < ' ') | (b > '~') | (b == '#'); };
  if (!AnyByte(text, [&](Bytes b) { return unusual(b) | (b == ':'); })) return true;
  if (text.back() == ':' || absl::StrContains(text, ": ")) return false;
  if (!AnyByte(text, unusual)) return true;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] >= ' ' && text[i] <= '~' && text[i] != '#') continue;
    if (text[i] == '#' && text[i - 1] != ' ') continue;
    const std::optional<Character> character = DecodeCharacter(text.substr(i));
    if (!character || character->size == 1 || IsControl(character->code)) return false;
    i += character->size - 1;
  }
  return true;
}

void AppendEscape(char32_t code, std::string& out) {
  constexpr string_view kEscaped = "\"\\\n\r\t";
  constexpr string_view kLetters = "\"\\nrt";
  const size_t index = code < 0x80 ? kEscaped.find(static_cast<char>(code)) : string_view::npos;
  if (index != string_view::npos) {
    out += {'\\', kLetters[index]};
  } else {
    absl::StrAppend(&out, "\\u", absl::Hex(uint32_t{code}, absl::kZeroPad4));
  }
}

}  // namespace

Node ResolvePlain(string_view text, Dialect dialect) {
  if (text.size() <= 5) {
    if (const std::optional<Node> word = ResolveWord(text, dialect)) return *word;
  }
  if (absl::ascii_isalpha(text[0])) return text;
  if (const std::optional<int64_t> whole = ParseDigits(text); whole && text[0] != '0')
    return *whole;
  if (const std::optional<Node> number = ResolveNumber(text, dialect)) return *number;
  return dialect == Dialect::kPaasta && IsTimestamp(text) ? Node::Timestamp(text) : Node(text);
}

bool IsOnCalendar(string_view timestamp) {
  std::array<int64_t, 6> fields{};
  size_t count = 0;
  for (const string_view digits :
       absl::StrSplit(timestamp, absl::ByAnyChar("-:.+TtZ \t"), absl::SkipEmpty())) {
    if (count < fields.size()) fields[count++] = ParseDigits(digits).value_or(0);
  }
  const auto [year, month, day, hour, minute, second] = fields;
  const absl::CivilDay date(year, month, day);
  return year > 0 && date.month() == month && date.day() == day && hour < 24 && minute < 60 &&
         second < 60;
}

bool IsSafeUnquoted(string_view text) {
  if (text.empty() || text.back() == ' ') return false;
  if (absl::ascii_isalpha(text[0])) {
    // Half of all that is written is `name` or `value`.
    const bool usual = SameText(text, "name") || SameText(text, "value");
    if (usual) return true;
    if (text.size() <= 5 && ResolveWord(text, Dialect::kKubectl)) return false;
  } else if (absl::ascii_isdigit(text[0]) || (text[0] == '.' && !absl::StartsWith(text, "./"))) {
    // Readers disagree on the details of numbers and dates, so quote all that resembles one.
    if (text[0] == '.' || ResemblesNumber(text)) return false;
  } else if (text[0] != '/' && text[0] != '.') {
    return false;
  }
  return HasOnlyPlainCharacters(text);
}

std::string ScalarLiteral(const Node& scalar) {
  if (scalar.is_bool()) return scalar.is_true() ? "true" : "false";
  if (!scalar.is_number()) return "null";
  std::string text = PythonText(scalar);
  // YAML 1.1 would take 1e-05 for a string.
  const size_t e = text.find('e');
  if (e != std::string::npos && !absl::StrContains(text, '.')) text.insert(e, ".0");
  return text;
}

void AppendQuoted(string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const auto* const special = std::ranges::find_if(
        text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
    out.append(text.data(), special - text.begin());
    text.remove_prefix(special - text.begin());
    if (text.empty()) break;
    const Character character = DecodeCharacter(text).value_or(Character{0xFFFD, 1});
    if (character.code < 0x80 || IsControl(character.code)) {
      AppendEscape(character.code, out);
    } else {
      AppendCharacter(character.code, out);
    }
    text.remove_prefix(character.size);
  }
  out += '"';
}

}  // namespace tronc
