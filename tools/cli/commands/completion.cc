#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tools/cli/command.h"
#include "tools/host/console.h"

namespace tronc {
namespace {

// A command, with the words that lead to it: "pools render".
struct Context {
  std::string path;
  const Command* command;
};

void ListContexts(const Command& command, const std::string& path, std::vector<Context>& contexts) {
  for (const Command& sub : command.subcommands) {
    ListContexts(sub, absl::StrCat(path, path.empty() ? "" : " ", sub.name), contexts);
  }
  contexts.push_back({path, &command});
}

std::vector<string_view> NamesOf(const Flag& flag) { return absl::StrSplit(flag.names, ','); }

// What can stand next, other than a flag's value or a file.
std::string WordsOf(const Command& command) {
  std::vector<string_view> words;
  for (const Command& sub : command.subcommands) words.push_back(sub.name);
  for (const Flag& flag : command.flags) {
    words.insert(words.end(), flag.choices.begin(),
                 flag.positional() ? flag.choices.end() : flag.choices.begin());
    if (!flag.positional()) std::ranges::copy(NamesOf(flag), std::back_inserter(words));
  }
  words.emplace_back("--help");
  return absl::StrJoin(words, " ");
}

// bash and zsh share the syntax of `case`. It leaves `choices` empty where a file is wanted.
std::string ShellCases(const std::vector<Context>& contexts) {
  std::string cases = "  case \"$typed\" in\n";
  for (const auto& [path, command] : contexts) {
    absl::StrAppend(&cases, "    \"", path, "\"*) case \"$previous\" in\n");
    for (const Flag& flag : command->flags) {
      if (flag.positional() || std::holds_alternative<bool*>(flag.value)) continue;
      absl::StrAppend(&cases, "      ", absl::StrJoin(NamesOf(flag), "|"), ") choices='",
                      absl::StrJoin(flag.choices, " "), "' ;;\n");
    }
    absl::StrAppend(&cases, "      *) choices='", WordsOf(*command), "' ;;\n    esac ;;\n");
  }
  return cases + "  esac\n";
}

std::string BashScript(const std::vector<Context>& contexts) {
  return absl::StrCat(
      "_tronc() {\n"
      "  local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\" previous=\"${COMP_WORDS[COMP_CWORD-1]}\" "
      "choices\n",
      ShellCases(contexts),
      "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"${COMP_WORDS[COMP_CWORD]}\")\n"
      "}\ncomplete -o default -F _tronc tronc\n");
}

std::string ZshScript(const std::vector<Context>& contexts) {
  return absl::StrCat(
      "#compdef tronc\n_tronc() {\n"
      "  local typed=\"${words[2,CURRENT-1]}\" previous=\"${words[CURRENT-1]}\" choices\n",
      ShellCases(contexts),
      "  compadd -- ${=choices} || _files\n}\n"
      "if [[ $funcstack[1] == _tronc ]]; then _tronc \"$@\"; else compdef _tronc tronc; fi\n");
}

std::string FishQuoted(string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}), "'");
}

std::string FishScript(const std::vector<Context>& contexts) {
  std::string script;
  for (const auto& [path, command] : contexts) {
    const std::string start = absl::StrCat(
        "complete -c tronc -n ",
        FishQuoted(path.empty() ? "__fish_use_subcommand"
                                : absl::StrCat("__fish_seen_subcommand_from ", command->name)));
    for (const Command& sub : command->subcommands) {
      absl::StrAppend(&script, start, " -f -a ", sub.name, " -d ", FishQuoted(sub.summary), "\n");
    }
    for (const Flag& flag : command->flags) {
      if (flag.positional() && flag.choices.empty()) continue;
      script += start;
      for (const string_view name :
           flag.positional() ? std::vector<string_view>() : NamesOf(flag)) {
        absl::StrAppend(&script, name[1] == '-' ? " -l " : " -s ",
                        name.substr(name.find_first_not_of('-')));
      }
      if (!flag.positional() && !std::holds_alternative<bool*>(flag.value)) script += " -r";
      if (!flag.choices.empty())
        absl::StrAppend(&script, " -f -a ", FishQuoted(absl::StrJoin(flag.choices, " ")));
      absl::StrAppend(&script, " -d ", FishQuoted(flag.help), "\n");
    }
  }
  return script;
}

Exit PrintCompletion(const std::string& shell) {
  const Command root{.subcommands = AllCommands()};
  std::vector<Context> contexts;
  ListContexts(root, "", contexts);
  Print(shell == "bash"  ? BashScript(contexts)
        : shell == "zsh" ? ZshScript(contexts)
                         : FishScript(contexts));
  return Exit::kSuccess;
}

}  // namespace

Command CompletionCommand() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print a script that completes tronc's commands and flags",
          .example = "source <(tronc completion bash)",
          .flags = {{"SHELL", shell.get(), "", "The shell", {"bash", "zsh", "fish"}, true}},
          .run = [shell] { return PrintCompletion(*shell); }};
}

}  // namespace tronc
