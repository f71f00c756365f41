#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tools/cli/command.h"
#include "tools/host/console.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

// Text that roff prints as it is, so that it can be pasted into a shell.
std::string Roff(string_view text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"\"", "\\(dq"},
                                            {"^", "\\(ha"},
                                            {"~", "\\(ti"},
                                            {"\n", "\n\\&"}});
}

std::string RoffBold(string_view text) { return absl::StrCat("\\fB", Roff(text), "\\fR"); }
std::string RoffItalic(string_view text) { return absl::StrCat("\\fI", Roff(text), "\\fR"); }

// `tag` is roff already.
std::string ManualEntry(string_view tag, string_view text) {
  return absl::StrCat(".TP\n", tag, "\n", Roff(text), "\n");
}

std::string ManualTag(const Flag& flag) {
  std::vector<std::string> names;
  for (const string_view name : absl::StrSplit(flag.names, ',')) {
    names.push_back(flag.positional() ? RoffItalic(name) : RoffBold(name));
  }
  std::string tag = absl::StrJoin(names, ", ");
  if (!flag.choices.empty()) {
    absl::StrAppend(&tag, flag.positional() ? ": " : " ", Roff(absl::StrJoin(flag.choices, "|")));
  } else if (!flag.positional() && !flag.value_name.empty()) {
    absl::StrAppend(&tag, " ", RoffItalic(flag.value_name));
  }
  return tag;
}

bool Repeats(const Flag& flag) {
  return std::holds_alternative<std::vector<std::string>*>(flag.value);
}

std::string ManualUsage(const Command& command, string_view path) {
  std::string options;
  std::string arguments = command.subcommands.empty() ? "" : " " + RoffItalic("COMMAND");
  for (const Flag& flag : command.flags) {
    if (flag.positional()) {
      const std::string word = RoffItalic(flag.names) + (Repeats(flag) ? "..." : "");
      absl::StrAppend(&arguments, " ", flag.required ? word : "[" + word + "]");
    } else {
      options = " [" + RoffItalic("OPTIONS") + "]";
    }
  }
  return RoffBold(path) + options + arguments;
}

void AppendManualSection(const Command& command, string_view parent, std::string& page) {
  const std::string path = absl::StrCat(parent, " ", command.name);
  absl::StrAppend(&page, ".SS ", Roff(path), "\n", ManualUsage(command, path), "\n.PP\n",
                  Roff(command.summary), ".\n");
  for (const Flag& flag : command.flags) {
    const bool repeats = Repeats(flag) && !flag.positional();
    page += ManualEntry(ManualTag(flag), absl::StrCat(flag.help, repeats ? " (repeatable)" : ""));
  }
  absl::StrAppend(&page, ".PP\nExample:\n.RS 4\n.nf\n", Roff(command.example), "\n.fi\n.RE\n");
  for (const Command& sub : command.subcommands) AppendManualSection(sub, path, page);
}

struct ManualTerm {
  string_view name;
  string_view text;
};

std::string ManualList(string_view heading, std::initializer_list<ManualTerm> terms) {
  std::string list = absl::StrCat(".SH ", heading, "\n");
  for (const ManualTerm& term : terms) list += ManualEntry(RoffBold(term.name), term.text);
  return list;
}

Exit PrintManual() {
  // No date, so that a build can be reproduced. No hyphenation, which would split flags.
  std::string page = absl::StrCat(
      R"(.TH TRONC 1 "" "tronc )", Version(), "\" \"User Commands\"\n.nh\n.ad l\n",
      ".SH NAME\ntronc \\- compile Tron and PaaSTA job configs to Kubernetes\n",
      ".SH SYNOPSIS\n\\fBtronc\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] [\\fIARGUMENTS\\fR]\n",
      ".SH DESCRIPTION\n", Roff(kAbout), "\n");
  page += ManualList("OPTIONS", {{"-h, --help", "Describe the program, or the command before it"},
                                 {"--version", "Print the version"}});
  page += ".SH COMMANDS\n";
  for (const Command& command : AllCommands()) AppendManualSection(command, "tronc", page);
  page += ManualList("EXIT STATUS",
                     {{"0", "Success."},
                      {"1",
                       "The input has errors, or warnings under --strict, or diff found what "
                       "--fail-on names."},
                      {"2", "The command could not run."}});
  page += ManualList(
      "ENVIRONMENT",
      {{"PAASTA_SYSTEM_CONFIG_DIR", "The system config, if --system-config is not given."},
       {"NO_COLOR", "If it is not empty, output has no colour."},
       {"TERM", "If it is dumb, output has no colour and no progress line."},
       {"TMPDIR", "Where compile holds very large output until all is checked, in place of /tmp."},
       {"TZDIR", "The time zone database, in place of /usr/share/zoneinfo."},
       {"PATH", "Where diff --base finds git."}});
  page += ManualList(
      "FILES",
      {{"SERVICE/tron-CLUSTER.yaml", "In the soa-configs tree: a service's jobs in one cluster."},
       {".tronc.ini", "At the top of the tree: settings that apply where no flag is given."},
       {"/etc/paasta", "The system config, if nothing else names one."},
       {"/usr/share/zoneinfo", "The time zone database."},
       {"PREFIX/share/tronc", "JSON Schemas of tron files and the system config, for editors."}});
  Print(page + ".SH SEE ALSO\n.BR git (1),\n.BR kubectl (1)\n");
  return Exit::kSuccess;
}

}  // namespace

Command ManualCommand() {
  return {.name = "manual",
          .summary = "Print the man page, as roff",
          .example = "tronc manual | man -l -",
          .run = PrintManual};
}

}  // namespace tronc
