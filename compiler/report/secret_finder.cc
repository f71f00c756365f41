#include "compiler/report/secret_finder.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace tronc {
namespace {

using absl::string_view;

constexpr auto kSecretWords =
    std::to_array<string_view>({"secret", "pass", "pwd", "token", "key", "credential", "private",
                                "auth", "dsn", "webhook", "signature", "cookie"});
// A name that ends so says where a secret is, or how it is used.
constexpr auto kHarmlessEndings = std::to_array<string_view>(
    {"name", "file", "path", "dir", "ref", "provider", "volumes", "topologykey", "labelkeys",
     "ssm_secrets", "pullsecrets", "_keys", "settings"});
constexpr auto kTokenStarts =
    std::to_array<string_view>({"ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-",
                                "sk_live_", "sk-", "AKIA", "ASIA", "AIza", "hf_", "eyJ"});
// To know such an address is to be able to use it.
constexpr auto kWebhookSigns = std::to_array<string_view>({"hook", "hc-ping.", "telegram.org"});

// A short flag that takes a password, for programs whose names start so.
struct PasswordFlag {
  string_view program;
  string_view flag;
};
constexpr auto kPasswordFlags = std::to_array<PasswordFlag>({{"mysql", "-p"},
                                                             {"mariadb", "-p"},
                                                             {"mongo", "-p"},
                                                             {"sshpass", "-p"},
                                                             {"login", "-p"},
                                                             {"redis-cli", "-a"},
                                                             {"sqlcmd", "-P"},
                                                             {"curl", "-u"},
                                                             {"curl", "--user"}});

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; }

string_view Until(string_view text, string_view ends) {
  return text.substr(0, text.find_first_of(ends));
}

string_view Skip(string_view text, string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// A quoted value without its quotes, or else all before one of `ends`.
string_view LeadingValue(string_view text, string_view ends) {
  if (absl::ConsumePrefix(&text, "\\\"")) return text.substr(0, text.find("\\\""));
  if (text.empty() || (text[0] != '"' && text[0] != '\'')) return Until(text, ends);
  return Until(text.substr(1), text[0] == '"' ? "\"\n" : "'\n");
}

bool IsReference(string_view value) {
  const bool variable = value.size() > 1 && value[0] == '$' &&
                        (absl::ascii_isupper(value[1]) || value[1] == '{' || value[1] == '(');
  return value.empty() || variable || absl::StrContains("{[|<", value[0]) || value == "true" ||
         value == "false" || absl::StartsWith(value, "SECRET(") ||
         absl::StartsWith(value, "SHARED_SECRET(");
}

class SecretFinder {
 public:
  explicit SecretFinder(string_view text) : text_(text) {}

  std::vector<string_view> Find() && {
    for (size_t at = 0; at < text_.size(); ++at) {
      const size_t start = at;
      while (at < text_.size() && IsNameCharacter(text_[at])) ++at;
      // What follows a name is read only so far, which keeps the cost linear.
      constexpr size_t kLongestValue = 8192;
      if (at < text_.size() && absl::StrContains("&|;", text_[at]) && at == start) program_ = "";
      if (at > start) Visit(text_.substr(start, at - start), text_.substr(at, kLongestValue));
    }
    return std::move(found_);
  }

 private:
  static constexpr string_view kWordEnds = " \t\r\n\"'";

  void Add(string_view value) {
    if (!IsReference(value)) found_.push_back(value);
  }

  void Visit(string_view word, string_view rest) {
    if (absl::StartsWith(rest, "://")) return AddPartsOfUrl(Until(rest.substr(3), kWordEnds));
    AddIfToken(word, rest);
    AddIfPasswordFlag(word, rest);
    if (word == "name" || word == "value") AddIfNamedValue(word, rest);
    if (NamesSecret(word)) AddValueOf(word, rest);
    // A login with no scheme, as in app:pw@tcp(db). An image's digest looks the same.
    if (!absl::StartsWith(rest, ":") || absl::StartsWith(rest, ": ")) return;
    const string_view login = Until(rest, " \t\r\n\"'/,");
    if (const size_t sign = login.rfind('@');
        sign < login.size() && !absl::StartsWith(login.substr(sign), "@sha"))
      Add(login.substr(1, sign - 1));
  }

  void AddPartsOfUrl(string_view url) {
    constexpr size_t kShortestToken = 16;
    const size_t sign = url.rfind('@');
    const string_view login = url.substr(0, sign == string_view::npos ? 0 : sign);
    const size_t colon = login.find(':');
    if (colon < login.find('/')) Add(login.substr(colon + 1));
    if (login.size() >= kShortestToken && login.find_first_of(":/") == string_view::npos)
      Add(login);
    const size_t path = url.find('/');
    const auto has = [&](string_view part) { return absl::StrContains(url, part); };
    if (path != string_view::npos && std::ranges::any_of(kWebhookSigns, has))
      Add(url.substr(path + 1));
  }

  void AddIfToken(string_view word, string_view rest) {
    constexpr size_t kShortestToken = 20;
    const auto starts = [&](string_view start) { return absl::StartsWith(word, start); };
    if (word.size() >= kShortestToken && std::ranges::any_of(kTokenStarts, starts)) Add(word);
    if (word == "Bearer" && absl::StartsWith(rest, " ")) Add(Until(rest.substr(1), kWordEnds));
    if (word == "KEY-----") Add(rest.substr(0, rest.find("-----END")));
  }

  void AddIfPasswordFlag(string_view word, string_view rest) {
    for (const auto& [program, flag] : kPasswordFlags) {
      if (word[0] == program[0] && absl::StartsWith(word, program)) program_ = program;
      if (word[0] != '-' || program_ != program || !absl::StartsWith(word, flag)) continue;
      // The value may be joined to the flag, as in -phunter2.
      const size_t joined = word.size() - flag.size();
      const string_view after(rest.data() - joined, rest.size() + joined);
      Add(LeadingValue(joined > 0 ? after : Skip(after, " ="), kWordEnds));
    }
  }

  // As in {name: DB_PASSWORD, value: x}, in either order.
  void AddIfNamedValue(string_view key, string_view rest) {
    rest = Skip(rest, "\"'");
    if (!absl::ConsumePrefix(&rest, ":")) return;
    const string_view value = LeadingValue(Skip(rest, " "), ",}\r\n");
    if (key == "name") named_secret_ = NamesSecret(value);
    if (key == "value" && std::exchange(named_secret_, false)) Add(value);
    if (key == "value")
      unnamed_ = Until(rest, "}\n").find("name") != string_view::npos ? value : "";
    if (key == "name" && named_secret_ && !unnamed_.empty()) Add(std::exchange(unnamed_, ""));
  }

  void AddValueOf(string_view name, string_view rest) {
    const bool in_query = name.data() != text_.data() && absl::StrContains("?&;", name.data()[-1]);
    if (absl::ConsumePrefix(&rest, "="))
      return Add(LeadingValue(rest, in_query ? "&; \t\r\n\"'" : kWordEnds));
    string_view after = Skip(rest, "\\\"'");
    if (absl::ConsumePrefix(&after, ":")) {
      // These two keys belong to a selector, a toleration or a reference.
      if (name == "key" || name == "secret" || absl::StartsWith(after, "/")) return;
      string_view value = LeadingValue(Skip(after, " "), ",}\"'\r\n");
      // A variable's value that YAML has taken for a list or a mapping.
      if (absl::ascii_isupper(name[0]) && !absl::StrContains(value, ':')) value = Skip(value, "[{");
      Add(absl::StripTrailingAsciiWhitespace(value));
    } else if (absl::ConsumePrefix(&after, " = ")) {
      Add(LeadingValue(after, kWordEnds));
    } else if (absl::StartsWith(name, "-") || absl::StartsWith(name, "aws_") || name == "AUTH") {
      // The next word of a command, or the next item of a list.
      after = Skip(after, ", \\\r\n");
      if (absl::ConsumePrefix(&after, "- ") || !absl::StartsWith(after, "-"))
        Add(LeadingValue(after, " \t\r\n\"']"));
    }
  }

  string_view text_;
  std::vector<string_view> found_;
  string_view program_;
  bool named_secret_ = false;
  string_view unnamed_;
};

// Each word of a diagnostic is asked about, and few have even the start of one of kSecretWords.
bool MayNameSecret(string_view name) {
  constexpr auto kPack = [](uint32_t last, char next) {
    return (last << 8 | static_cast<unsigned char>(next | ' ')) & 0xFFFFFF;
  };
  constexpr auto kStarts = [&] {
    std::array<uint32_t, kSecretWords.size()> starts{};
    for (size_t i = 0; i < starts.size(); ++i)
      starts[i] =
          kPack(kPack(kPack(0, kSecretWords[i][0]), kSecretWords[i][1]), kSecretWords[i][2]);
    return starts;
  }();
  uint32_t window = 0;
  for (const char c : name) {
    window = kPack(window, c);
    if (std::ranges::count(kStarts, window) > 0) return true;
  }
  return (window & 0xFFFF) == kPack('p', 'w');
}

}  // namespace

bool NamesSecret(string_view name) {
  if (!MayNameSecret(name)) return false;
  // Some common words only look like one of kSecretWords.
  const std::string lower = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"keyspace", ""},
                                                                              {"keyword", ""},
                                                                              {"authori", "auth"},
                                                                              {"author", ""},
                                                                              {"passes", ""},
                                                                              {"bypass", ""},
                                                                              {"tokenizer", ""},
                                                                              {"max-tokens", ""},
                                                                              {"max_tokens", ""}});
  const auto has = [&](string_view word) { return absl::StrContains(lower, word); };
  const auto ends = [&](string_view ending) { return absl::EndsWith(lower, ending); };
  if (lower == "sig" || lower == "pw" || ends("_pw") || ends("-pw")) return true;
  // The plural is harmless only in PaaSTA's own keys, which are in lower case.
  const bool harmless =
      std::ranges::any_of(kHarmlessEndings, ends) && !absl::EndsWith(name, "_KEYS");
  return !harmless && std::ranges::any_of(kSecretWords, has);
}

std::vector<string_view> FindSecrets(string_view text) { return SecretFinder(text).Find(); }

}  // namespace tronc
