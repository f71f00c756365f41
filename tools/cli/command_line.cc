#include <utf8.h>

#include <CLI/CLI.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "schema/base/suggest.h"
#include "tools/cli/command.h"
#include "tools/host/console.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

constexpr const char* kFooter =
    "Examples:\n  helm template . | tronc check -\n  tronc validate -d soa-configs\n\n`tronc "
    "COMMAND --help` describes a command.";

CLI::Validator OneOfChoices(const std::vector<std::string>& choices) {
  const auto check = [choices](const std::string& value) -> std::string {
    if (std::ranges::count(choices, value) > 0) return "";
    return "there is no " + Quote(value) + "; " +
           DidYouMean(value, choices).value_or("use " + JoinWords(choices, "or", choices.size()));
  };
  return {check, ""};
}

void AddFlag(const Flag& flag, CLI::App& app) {
  const std::string names(flag.names);
  const std::string help(flag.help);
  if (bool* const* on = std::get_if<bool*>(&flag.value)) {
    app.add_flag(names, **on, help);
    return;
  }
  CLI::Option* option =
      std::visit([&](auto* value) { return app.add_option(names, *value, help); }, flag.value);
  option->required(flag.required);
  option->type_name(flag.choices.empty() ? std::string(flag.value_name)
                                         : absl::StrJoin(flag.choices, "|"));
  if (!flag.choices.empty()) option->check(OneOfChoices(flag.choices));
  if (!std::holds_alternative<std::vector<std::string>*>(flag.value)) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  } else if (!flag.positional()) {
    option->allow_extra_args(false);  // So that `-s ads billing.report` names a selector too.
  }
}

// Only a command that is among the words gets its flags, because to add them all takes half as long
// as to check a service.
void AddCommands(const std::vector<Command>& commands, std::span<const char* const> words,
                 CLI::App& parent) {
  parent.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(std::string(command.name), std::string(command.summary));
    if (!command.task.empty()) app.group(std::string(command.task));
    if (std::ranges::count(words, command.name) == 0) continue;
    app.footer("Example:\n  " + absl::StrReplaceAll(command.example, {{"\n", "\n  "}}));
    for (const Flag& flag : command.flags) AddFlag(flag, app);
    if (!command.subcommands.empty()) AddCommands(command.subcommands, words, app);
  }
}

Exit RejectExtra(const std::string& extra, const Command& command, const std::string& path) {
  const string_view word = string_view(extra).substr(0, extra.find('='));
  const bool is_flag = absl::StartsWith(word, "-");
  Speller speller(word);
  for (const Command& sub : command.subcommands) speller.Consider(sub.name);
  for (const Flag& flag : command.flags) {
    for (const string_view name : absl::StrSplit(flag.names, ',')) {
      if (absl::StartsWith(name, "--")) speller.Consider(name);
    }
  }
  const string_view what = is_flag       ? "unknown flag "
                           : command.run ? "unexpected argument "
                                         : "unknown command ";
  return Trouble(absl::StrCat(what, Quote(word), "; ",
                              speller.Suggestion().value_or("see `" + path + " --help`")));
}

// The first long name, or the word for the arguments.
std::string MainName(const Flag& flag) {
  const size_t start = flag.names.find("--");
  const string_view rest = start == string_view::npos ? flag.names : flag.names.substr(start);
  return std::string(rest.substr(0, rest.find(',')));
}

// It is most often an unset shell variable, which must not pass for "everything" or "the default".
Exit RejectEmpty(string_view name) {
  return Trouble(absl::StrCat(name, " is empty; give it a value, or leave it out"));
}

// Why the flag, or one of its values, would be dropped. Empty if none would.
std::string WhyIgnored(const Flag& flag, const std::vector<std::string>& values) {
  if (values.empty()) return "";
  if (const std::string why = flag.no_effect ? flag.no_effect() : ""; !why.empty())
    return absl::StrCat("has no effect: ", why, "; leave it out");
  const auto first = std::ranges::adjacent_find(values, std::not_equal_to());
  if (std::holds_alternative<std::vector<std::string>*>(flag.value) || first == values.end())
    return "";
  return absl::StrCat("takes one value, and was given ", Quote(first[0]), " and ", Quote(first[1]));
}

Exit RunCommand(const Command& command, const CLI::App& app) {
  for (const Flag& flag : command.flags) {
    const std::vector<std::string>& values = app.get_option(MainName(flag))->results();
    if (std::ranges::count(values, "") > 0) return RejectEmpty(MainName(flag));
    // Such a value ends up in a pod, where its bytes would have to be changed.
    const auto is_text = [](const std::string& value) {
      return utf8::is_valid(value.begin(), value.end());
    };
    if (absl::StrContains(flag.value_name, '=') && !std::ranges::all_of(values, is_text))
      return Trouble(absl::StrCat(MainName(flag), " is not UTF-8; convert it, as with iconv"));
    if (const std::string why = WhyIgnored(flag, values); !why.empty())
      return Trouble(absl::StrCat(MainName(flag), " ", why));
  }
  return command.run();
}

Exit Dispatch(const Command& command, const CLI::App& app, const std::string& path) {
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") return RejectExtra(extra, command, path);
  }
  for (const Command& sub : command.subcommands) {
    const std::string name(sub.name);
    if (app.got_subcommand(name))
      return Dispatch(sub, *app.get_subcommand(name), absl::StrCat(path, " ", name));
  }
  if (command.run) return RunCommand(command, app);
  PrintError(app.help(path == "tronc" ? "" : "tronc"));
  return Exit::kTrouble;
}

}  // namespace

std::vector<Command> AllCommands() {
  std::vector<Command> all;
  const auto add = [&](string_view task, auto... commands) {
    ((all.emplace_back(std::move(commands)).task = task), ...);
  };
  add("Start a tree", InitCommand(), ImportCommand());
  add("Check before it runs", CheckCommand(), ValidateCommand(), DiffCommand());
  add("Run jobs", CompileCommand());
  add("See where and when they run", ExplainCommand(), ScheduleCommand(), DepsCommand());
  add("Describe the cluster", PoolsCommand(), ImagesCommand());
  add("Look up and set up", RulesCommand(), SchemaCommand(), CompletionCommand(), ManualCommand());
  return all;
}

Exit RunCommandLine(int argc, const char* const* argv) {
  // CLI11 would take the next argument as the value of `--base=`.
  for (int i = 1; i < argc && string_view(argv[i]) != "--"; ++i) {
    const string_view word = argv[i];
    if (absl::StartsWith(word, "--") && word.find('=') == word.size() - 1)
      return RejectEmpty(Printable(word.substr(0, word.size() - 1)));
  }
  const Command root{.subcommands = AllCommands()};
  CLI::App app(kAbout, "tronc");
  app.allow_extras();  // They are refused later, with a suggestion.
  app.get_formatter()->column_width(36);
  app.set_version_flag("--version", std::string("tronc ") + Version(),
                       "Print the version and exit");
  AddCommands(root.subcommands, std::span(argv, argc), app);
  app.footer(kFooter);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    Print(absl::StrCat(version.what(), "\n"));
    return Exit::kSuccess;
  } catch (const CLI::CallForHelp&) {
    Print(app.help());
    return Exit::kSuccess;
  } catch (const CLI::ParseError& error) {
    return Trouble(error.what());
  }
  return Dispatch(root, app, "tronc");
}

}  // namespace tronc
