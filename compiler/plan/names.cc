#include "compiler/plan/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "schema/base/hash.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

bool FitsIn(string_view text, size_t limit) {
  return text.size() <= limit || CountCharacters(text) <= limit;
}

string_view StripTrailing(string_view text, char c) {
  return text.substr(0, text.find_last_not_of(c) + 1);
}

}  // namespace

std::string Dashes(string_view text) {
  std::string name(text.size() + std::ranges::count(text, '_'), '-');
  char* end = name.data();
  for (const char c : text) {
    if (c != '_') *end = c;
    end += c == '_' ? 2 : 1;
  }
  if (name.starts_with("--")) name.replace(0, 2, "underscore-");
  return name;
}

std::string CleanName(string_view text) { return absl::AsciiStrToLower(Dashes(text)); }

std::string CutBase32(string_view text, size_t limit) {
  if (FitsIn(text, limit)) return std::string(text);
  return absl::StrCat(FirstCharacters(text, limit - 5), "-", Md5Base32(text).substr(0, 4));
}

std::string CutHex(string_view text, size_t limit) {
  if (FitsIn(text, limit)) return absl::AsciiStrToLower(text);
  return absl::AsciiStrToLower(absl::StrCat(StripTrailing(FirstCharacters(text, limit - 6), '.'),
                                            "--", Md5Hex(text).substr(0, 4)));
}

std::string VolumeName(string_view prefix, string_view text) {
  const std::string dashed = Dashes(StripTrailing(absl::StrCat(prefix, "--", text), '/'));
  std::string name;
  name.reserve(2 * dashed.size());
  for (const char c : dashed) {
    if (c == '.' || c == '/') {
      name += c == '.' ? "dot-" : "slash-";
    } else {
      name += c;
    }
  }
  return CutHex(name, 63);
}

std::string SecretName(string_view prefix, string_view owner, string_view name) {
  return CutBase32(absl::StrCat(prefix, "-secret-", CleanName(owner), "-", CleanName(name)), 253);
}

std::string ServiceAccountName(string_view iam_role, string_view prefix) {
  std::string name(prefix);
  for (const char c : iam_role) {
    if (absl::ascii_isalnum(c)) {
      name += absl::ascii_tolower(c);
    } else if (name.back() != '-') {
      name += '-';
    }
  }
  return name;
}

string_view GitShaOfImage(string_view image) {
  constexpr string_view kTag = ":paasta-";
  if (const size_t tag = image.find(kTag); tag != string_view::npos) {
    image.remove_prefix(tag + kTag.size());
    image = image.substr(0, std::ranges::find_if_not(image, absl::ascii_isalnum) - image.begin());
  } else {
    for (const char mark : {'/', '-', ':'}) image.remove_prefix(image.rfind(mark) + 1);
  }
  return FirstCharacters(image, 8);
}

}  // namespace tronc
