// The form of an image's name. A pod with any other is admitted, and then stays Pending.
#include "compiler/kube/image_reference.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace tronc {
namespace {

constexpr string_view kDigitChars = "0123456789";
constexpr string_view kLowerChars = "0123456789abcdefghijklmnopqrstuvwxyz";
constexpr string_view kAlnumChars =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool Spells(string_view text, string_view alphabet, string_view punctuation = "") {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return absl::StrContains(alphabet, c) || absl::StrContains(punctuation, c);
  });
}

bool IsRegistry(string_view text) {
  const size_t colon = text.find(':');
  return Spells(text.substr(0, colon), kAlnumChars, ".-") &&
         (colon == string_view::npos || Spells(text.substr(colon + 1), kDigitChars));
}

bool IsRepository(string_view text) {
  const std::vector<string_view> parts = absl::StrSplit(text, '/');
  return !text.empty() && std::ranges::all_of(parts, [](string_view part) {
    return Spells(part, kLowerChars, "._-") && absl::StrContains(kLowerChars, part.front()) &&
           absl::StrContains(kLowerChars, part.back());
  });
}

bool IsImageReference(string_view text) {
  constexpr string_view kDigest = "@sha256:";
  if (const size_t at = text.find(kDigest); at != string_view::npos) {
    const string_view hash = text.substr(at + kDigest.size());
    if (hash.size() != 64 || !Spells(hash, kDigitChars, "abcdef")) return false;
    text = text.substr(0, at);
  }
  if (const size_t colon = text.find(':', text.rfind('/') + 1); colon != string_view::npos) {
    const string_view tag = text.substr(colon + 1);
    if (!Spells(tag, kAlnumChars, "_.-") || !Spells(tag.substr(0, 1), kAlnumChars, "_"))
      return false;
    text = text.substr(0, colon);
  }
  const size_t slash = text.find('/');
  return IsRepository(text) || (slash != string_view::npos && IsRegistry(text.substr(0, slash)) &&
                                IsRepository(text.substr(slash + 1)));
}

}  // namespace

const Pattern kImageReference{
    "^([a-zA-Z0-9.-]+(:[0-9]+)?/)?[a-z0-9]+(([._-]+|/)[a-z0-9]+)*"
    "(:[a-zA-Z0-9_][a-zA-Z0-9_.-]*)?(@sha256:[0-9a-f]{64})?$",
    IsImageReference, "an image with a lower-case name, such as registry.example.com/app:1.2"};

}  // namespace tronc
