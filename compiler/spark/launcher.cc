#include "compiler/spark/launcher.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/spark/shell_words.h"

namespace tronc {
namespace {

constexpr string_view kSubmit = "spark-submit";
constexpr string_view kBlanks = " \t\n\r\f\v";

constexpr size_t kNowhere = string_view::npos;

// Takes the last word off the text.
string_view PopWord(string_view& text) {
  text = absl::StripTrailingAsciiWhitespace(text);
  const string_view word = text.substr(text.find_last_of(kBlanks) + 1);
  text.remove_suffix(word.size());
  return word;
}

bool IsOptionValue(string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-';
  });
}

bool IsBareOption(string_view word) {
  if (!absl::ConsumePrefix(&word, "--") && !absl::ConsumePrefix(&word, "-")) return false;
  return !word.empty() && absl::ascii_islower(word[0]) &&
         std::ranges::all_of(word, [](char c) { return absl::ascii_islower(c) || c == '-'; });
}

bool IsOption(string_view word) {
  const size_t equals = word.find('=');
  return IsBareOption(word.substr(0, equals)) &&
         (equals == kNowhere || IsOptionValue(word.substr(equals + 1)));
}

// Whether the text ends in `timeout`, its options, a duration and a space, from its first line on.
bool EndsInTimeout(string_view text) {
  if (text.empty() || !absl::ascii_isspace(text.back()) || !IsTimeoutDuration(PopWord(text)))
    return false;
  for (;;) {
    const string_view word = PopWord(text);
    if (absl::EndsWith(word, "timeout")) return !absl::StrContains(text, '\n');
    if (!IsOption(word) && !(IsOptionValue(word) && IsBareOption(PopWord(text)))) return false;
  }
}

bool HasOwnTimeout(string_view command) {
  constexpr string_view kCall = "spark-submit ";
  const size_t last_line = absl::StripSuffix(command, "\n").rfind('\n') + 1;
  for (size_t at = command.find(kCall, last_line); at != kNowhere;
       at = command.find(kCall, at + 1)) {
    if (EndsInTimeout(command.substr(0, at))) return true;
  }
  return false;
}

// These run the first of their arguments that is no option, number or assignment.
constexpr auto kWrappers = std::to_array<string_view>(
    {"!",      "{{",   "if",        "then",   "elif",   "else",  "while",   "until",
     "do",     "time", "exec",      "env",    "nice",   "nohup", "timeout", "sudo",
     "stdbuf", "tini", "dumb-init", "poetry", "pipenv", "uv",    "run"});
// These run none of theirs.
constexpr auto kNonRunners = std::to_array<string_view>(
    {"echo", "printf", "which", "type",  "command", "hash",   "test",   "[",  "[[", "ls",
     "cat",  "grep",   "pgrep", "pkill", "chmod",   "cp",     "mv",     "ln", "rm", "mkdir",
     "cd",   "touch",  "tee",   "pip",   "pip3",    "export", "logger", "for"});

struct Launch {
  size_t start = 0;  // Where `timeout` can stand.
  size_t end = 0;    // Of the launcher's name.
  std::string quotes;
};

string_view ProgramOf(string_view word) {
  if (word.size() > 1 && absl::StrContains("'\"", word.back())) word.remove_suffix(1);
  return word.substr(word.find_last_of("/'\"") + 1);
}

bool ComesBeforeProgram(string_view word) {
  return absl::StrContains(word, '=') || word[0] == '-' || absl::ascii_isdigit(word[0]) ||
         std::ranges::count(kWrappers, ProgramOf(word)) > 0;
}

// Which word starts the launcher, if any does. `pyspark` is also a package and an argument, so it
// counts only as the program itself. spark-submit may follow a wrapper that is not known here.
size_t FindLauncher(std::span<const string_view> words, string_view name) {
  const size_t program = std::ranges::find_if_not(words, ComesBeforeProgram) - words.begin();
  if (program == words.size() || std::ranges::count(kNonRunners, ProgramOf(words[program])) > 0)
    return kNowhere;
  if (absl::EndsWith(ProgramOf(words[program]), name)) return program;
  for (size_t i = program + 1; name == kSubmit && i + 1 < words.size(); ++i) {
    const bool is_value = words[i - 1] != "--" && absl::StrContains("-<>", words[i - 1][0]);
    if (ProgramOf(words[i]) == name && !is_value && !absl::StrContains(words[i], '=')) return i;
  }
  return kNowhere;
}

std::vector<Launch> FindLaunches(string_view command) {
  const std::vector<SimpleCommand> simple = SplitCommands(command);
  std::vector<Launch> launches;
  for (const string_view name : std::array<string_view, 3>{kSubmit, "pyspark", "spark-shell"}) {
    for (const auto& [words, quotes] : simple) {
      const size_t at = FindLauncher(words, name);
      if (at == kNowhere) continue;
      // It may be a subcommand of mrjob.
      const string_view first = words[at > 0 && ProgramOf(words[at - 1]) == "mrjob" ? at - 1 : at];
      launches.push_back({static_cast<size_t>(first.begin() - command.begin()),
                          static_cast<size_t>(words[at].end() - command.begin()), quotes});
    }
    if (!launches.empty()) break;
  }
  std::ranges::sort(launches, {}, &Launch::start);
  return launches;
}

}  // namespace

bool HasLauncher(string_view command) { return !FindLaunches(command).empty(); }

bool IsTimeoutDuration(string_view text) {
  if (!text.empty() && absl::StrContains("smhd", text.back())) text.remove_suffix(1);
  return !text.empty() && text[0] != '.' && std::ranges::count(text, '.') <= 1 &&
         text.find_first_not_of("0123456789.") == kNowhere;
}

std::string LaunchAsPaasta(string_view command, const LaunchOptions& options) {
  std::string text(command);
  for (const string_view name : std::array<string_view, 3>{"pyspark", "spark-shell", kSubmit}) {
    if (const size_t at = string_view(text).find(name); at != kNowhere) {
      text.insert(at + name.size(), " " + options.settings);
      break;
    }
  }
  const size_t first = string_view(text).find(kSubmit);
  if (first == kNowhere || HasOwnTimeout(text)) return text;
  text = text.substr(0, string_view(text).find(kSubmit, first + 1));
  return text.insert(first, absl::StrCat("timeout ", options.time_limit, " "));
}

std::string LaunchAsMeant(string_view command, const LaunchOptions& options) {
  const bool limited = options.time_limit.empty() || HasOwnTimeout(command);
  std::string text;
  size_t done = 0;
  for (const auto& [start, end, quotes] : FindLaunches(command)) {
    if (start < done) continue;
    const string_view call = command.substr(start, end - start);
    absl::StrAppend(&text, command.substr(done, start - done));
    if (!limited && absl::EndsWith(ProgramOf(call), kSubmit))
      absl::StrAppend(&text, "timeout ", options.time_limit, " ");
    absl::StrAppend(&text, call, " ", QuoteWithin(quotes, options.settings));
    done = end;
  }
  return absl::StrCat(text, command.substr(done));
}

}  // namespace tronc
