#include "compiler/spark/shell_words.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace tronc {
namespace {

using absl::string_view;

// Also -lc, -ec and the like.
bool TakesScript(string_view option) {
  constexpr size_t kMostLetters = 5;
  return absl::ConsumePrefix(&option, "-") && absl::EndsWith(option, "c") &&
         option.size() <= kMostLetters && option[0] != '-';
}

class ShellSplitter {
 public:
  ShellSplitter(string_view script, std::string quotes, int depth, std::vector<SimpleCommand>& out)
      : rest_(script), quotes_(std::move(quotes)), depth_(depth), out_(out) {}

  // Reads up to and including `closer`, or to the end.
  void ReadCommands(char closer) {
    constexpr int kDeepest = 32;
    if (++depth_ > kDeepest) rest_ = {};
    std::vector<string_view> words;
    const auto end_command = [&] {
      if (!words.empty()) out_.push_back({std::exchange(words, {}), quotes_});
    };
    while (!rest_.empty() && !Take(closer)) {
      if (Take(' ') || Take('\t') || Take('\r') || absl::ConsumePrefix(&rest_, "\\\n")) continue;
      if (rest_[0] == '#') {
        SkipTo('\n');
      } else if (Take(';') || Take('&') || Take('|') || Take('\n') || Take(')')) {
        end_command();
      } else if (Take('(')) {
        end_command();
        ReadCommands(')');
      } else {
        ReadArgument(closer, words);
      }
    }
    end_command();
    --depth_;
  }

 private:
  bool Take(char c) { return absl::ConsumePrefix(&rest_, string_view(&c, 1)); }
  void SkipTo(char c) { rest_.remove_prefix(std::min(rest_.find(c), rest_.size())); }

  void ReadArgument(char closer, std::vector<string_view>& words) {
    const string_view start = rest_;
    const size_t known = out_.size();
    while (!rest_.empty() && rest_[0] != closer && !absl::StrContains(" \t\r\n;&|()", rest_[0]))
      ReadPiece(/*in_double_quotes=*/false);
    const string_view word = start.substr(0, start.size() - rest_.size());
    const bool quoted =
        word.size() > 2 && absl::StrContains("'\"", word[0]) && word.back() == word[0];
    if (quoted && !words.empty() && TakesScript(words.back())) {
      out_.resize(known);  // Its substitutions are found again.
      ShellSplitter(word.substr(1, word.size() - 2), quotes_ + word[0], depth_, out_)
          .ReadCommands(0);
    }
    words.push_back(word);
  }

  // A character, a quoted string or a substitution.
  void ReadPiece(bool in_double_quotes) {
    if (absl::ConsumePrefix(&rest_, "$(")) return ReadCommands(')');
    if (Take('`')) return ReadCommands('`');
    if (!in_double_quotes && Take('\'')) {
      SkipTo('\'');
    } else if (!in_double_quotes && Take('"')) {
      while (!rest_.empty() && rest_[0] != '"') ReadPiece(/*in_double_quotes=*/true);
    } else {
      Take('\\');
    }
    if (!rest_.empty()) rest_.remove_prefix(1);
  }

  string_view rest_;
  std::string quotes_;
  int depth_;
  std::vector<SimpleCommand>& out_;
};

}  // namespace

std::vector<SimpleCommand> SplitCommands(string_view script) {
  std::vector<SimpleCommand> commands;
  ShellSplitter(script, "", 0, commands).ReadCommands(0);
  return commands;
}

std::string QuoteWithin(string_view quotes, std::string text) {
  for (; !quotes.empty(); quotes.remove_suffix(1)) {
    if (quotes.back() == '\'') {
      absl::StrReplaceAll({{"'", "'\\''"}}, &text);
    } else if (text.find_first_of("'\"\\`") != std::string::npos) {
      // Without quotes of its own, either shell expands it to the same.
      absl::StrReplaceAll({{"\"", "\\\""}, {"\\", "\\\\"}, {"`", "\\`"}, {"$", "\\$"}}, &text);
    }
  }
  return text;
}

}  // namespace tronc
