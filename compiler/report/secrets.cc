#include "compiler/report/secrets.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/report/location.h"
#include "compiler/report/secret_finder.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr const char* kMasked = "(masked)";

// `secrets` are views into the text, or into one that holds it.
std::string Hide(string_view text, std::vector<string_view> secrets, bool keep_width) {
  std::ranges::sort(secrets, {}, &string_view::data);
  std::string shown;
  const char* done = text.data();
  const char* const end = text.data() + text.size();
  for (const string_view secret : secrets) {
    const char* const from = std::clamp(secret.data(), done, end);
    const char* const to = std::clamp(secret.data() + secret.size(), from, end);
    if (from == to) continue;
    const bool continues = from == done && done != text.data();
    shown.append(done, from);
    if (keep_width) shown.append(CountCharacters({from, static_cast<size_t>(to - from)}), '*');
    if (!keep_width && !continues) shown += kMasked;
    done = to;
  }
  return shown.append(done, end);
}

// A value may stand on a later line than its name, so the text around the excerpt is read too.
std::vector<string_view> SecretsAround(string_view excerpt, const SourceFile& file) {
  constexpr size_t kContext = 300;
  const size_t start = excerpt.data() - file.text().data();
  const size_t from = start - std::min(start, kContext);
  return FindSecrets(file.text().substr(from, start - from + excerpt.size() + kContext));
}

// Returns the secrets that it hid. With `whole`, what stands at the place is one.
std::vector<string_view> MaskExcerpt(Origin origin, bool whole, Location& place) {
  if (place.excerpt.empty()) return {};
  const string_view excerpt = ExcerptOf(origin);
  std::vector<string_view> secrets = SecretsAround(excerpt, *origin.file);
  if (whole) {
    const bool has_key = absl::StrContains(FirstCharacters(excerpt, place.column - 1), ':');
    const string_view rest = excerpt.substr(FirstCharacters(excerpt, place.column - 1).size());
    const bool in_brackets = absl::StartsWith(rest, "[") || absl::StartsWith(rest, "{");
    const string_view value =
        in_brackets ? rest.substr(0, rest.find_first_of("]}")) : origin.written();
    secrets.push_back(has_key ? value : absl::StripLeadingAsciiWhitespace(excerpt));
  }
  std::erase_if(secrets, [&](string_view secret) {
    return secret.data() >= excerpt.data() + excerpt.size() ||
           secret.data() + secret.size() <= excerpt.data();
  });
  place.excerpt = Hide(excerpt, secrets, /*keep_width=*/true);
  return secrets;
}

// A message may repeat a secret of its line, or only the start of a long one.
void MaskSentence(std::span<const string_view> known, std::string& sentence) {
  constexpr size_t kShortest = 4;
  constexpr size_t kStart = 12;
  const string_view text = sentence;
  std::vector<string_view> secrets = FindSecrets(text);
  for (string_view secret : known) {
    // One that YAML takes for an alias or a tag is repeated without its sign, up to a space.
    if (absl::ConsumePrefix(&secret, "*") || absl::ConsumePrefix(&secret, "!"))
      secret = secret.substr(0, secret.find(' '));
    if (secret.size() < kShortest) continue;
    const string_view start = secret.substr(0, kStart);
    for (size_t at = text.find(start); at != string_view::npos; at = text.find(start, at + 1)) {
      const string_view rest = text.substr(at);
      secrets.push_back(rest.substr(0, std::ranges::mismatch(rest, secret).in1 - rest.begin()));
    }
  }
  if (!secrets.empty()) sentence = Hide(text, std::move(secrets), /*keep_width=*/false);
}

// Whether the fault is in the value of a key that is named like a secret.
bool IsInSecretValue(Origin origin, string_view key_path) {
  const string_view key = key_path.substr(key_path.rfind('.') + 1);
  const bool is_setting =
      absl::StrContains(key_path, "env.") || absl::StrContains(key_path, "spark_args.");
  const string_view written = origin.written();
  return is_setting && key != "key" && key != "secret" && NamesSecret(key) &&
         !absl::StrContains(written, key) && !absl::StrContains(written, ": ") &&
         !absl::StrContains(origin.file->Line(origin.position().line), "SECRET(");
}

}  // namespace

std::string MaskText(string_view text) {
  return Hide(text, FindSecrets(text), /*keep_width=*/false);
}

std::string MaskQuoted(string_view message) {
  std::vector<std::string> pieces = absl::StrSplit(message, '"');
  for (size_t i = 1; i < pieces.size(); i += 2) pieces[i] = MaskText(pieces[i]);
  return absl::StrJoin(pieces, "\"");
}

Node MaskValue(string_view name, const Node& value, Arena& arena) {
  if (value.is_list()) {
    string_view before;
    return arena.ListOf(value.items(), [&](const Node& item) {
      const string_view flag = std::exchange(before, item.text());
      const bool follows_flag = absl::StartsWith(flag, "-") && !absl::StrContains(flag, '=');
      return MaskValue(follows_flag ? flag : "", item, arena);
    });
  }
  if (value.is_map()) {
    std::vector<Entry> entries;
    for (const auto& [key, inner] : value.entries()) {
      const string_view own = key.text() == "value" ? value["name"].text() : key.text();
      entries.push_back({key, MaskValue(key.text() == "key" ? "" : own, inner, arena)});
    }
    return arena.Map(entries);
  }
  if (value.has_value() && !value.is_bool() && NamesSecret(name)) return kMasked;
  return FindSecrets(value.text()).empty() ? value : arena.Text(MaskText(value.text()));
}

void MaskDiagnostic(const Finding& finding, Diagnostic& diagnostic) {
  const Origin origin = finding.place.origin;
  std::vector<string_view> known = MaskExcerpt(
      origin, origin && IsInSecretValue(origin, diagnostic.key_path), diagnostic.location);
  for (size_t i = 0; i < finding.related.size(); ++i) {
    std::ranges::copy(MaskExcerpt(finding.related[i].origin, false, diagnostic.related[i]),
                      std::back_inserter(known));
  }
  MaskSentence(known, diagnostic.message);
  MaskSentence(known, diagnostic.location.label);
  for (Location& place : diagnostic.related) MaskSentence(known, place.label);
  for (std::string& help : diagnostic.help) MaskSentence(known, help);
}

}  // namespace tronc
