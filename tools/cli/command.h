// A command, described once for the parser, the help, the shell completions and the man page.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "schema/base/source.h"
#include "tools/host/console.h"

namespace tronc {

inline constexpr const char* kAbout =
    "Compiles Tron and PaaSTA job configs to Kubernetes, and says what would go wrong first.";

struct Flag {
  string_view names;  // "-d,--soa-dir", or a word without dashes for the arguments.
  std::variant<bool*, int*, std::optional<int64_t>*, std::string*, std::vector<std::string>*> value;
  string_view value_name;  // DIR and FILE are completed as paths.
  string_view help;
  std::vector<std::string> choices;
  bool required = false;
  // Asked after parsing, if the flag was given: why it would do nothing in this run, or "".
  std::function<std::string()> no_effect;

  Flag NoEffect(std::function<std::string()> why) && {
    no_effect = std::move(why);
    return std::move(*this);
  }

  bool positional() const { return names[0] != '-'; }
};

struct Command {
  string_view name;
  string_view summary;
  string_view example;
  std::vector<Flag> flags;
  std::function<Exit()> run;  // Owns what the flags point at.
  std::vector<Command> subcommands;
  string_view task;  // Its heading in the program's help.
};

std::vector<Command> AllCommands();

Command InitCommand();
Command ImportCommand();
Command CompileCommand();
Command ValidateCommand();
Command CheckCommand();
Command ExplainCommand();
Command DiffCommand();
Command ImagesCommand();
Command DepsCommand();
Command ScheduleCommand();
Command PoolsCommand();
Command SchemaCommand();
Command RulesCommand();
Command CompletionCommand();
Command ManualCommand();

// Parses the arguments and runs the command that they name.
Exit RunCommandLine(int argc, const char* const* argv);

}  // namespace tronc
