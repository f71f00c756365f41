#pragma once

// As much of the shell's grammar as it takes to tell which programs a command line runs.

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tronc {

struct SimpleCommand {
  std::vector<absl::string_view> words;  // Views into the script, with their quotes.
  std::string quotes;  // Those of the `sh -c` arguments that it stands in, outermost first.
};

// With those in $(...), in backticks, and in the quoted argument of a -c.
std::vector<SimpleCommand> SplitCommands(absl::string_view script);

// The text that a command inside these quotes reads as `text`.
std::string QuoteWithin(absl::string_view quotes, std::string text);

}  // namespace tronc
