#include "compiler/spark/command.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "compiler/spark/executor_template.h"
#include "compiler/spark/launcher.h"
#include "schema/base/text.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// PaaSTA escapes nothing, so that the shell expands `$` names.
std::string SettingWord(string_view value) {
  return absl::StrContains(value, ' ') ? absl::StrCat("'", value, "'") : std::string(value);
}

std::string SettingOptions(const Task& task) {
  const bool mrjob = task.action->mrjob.is_true();
  std::vector<std::string> options;
  if (mrjob)
    options.push_back(absl::StrCat("--spark-master=", task.spark_settings["spark.master"].text()));
  for (const auto& [name, value] : task.spark_settings.entries()) {
    if (mrjob && name.text() == "spark.master") continue;
    options.push_back(absl::StrCat(mrjob ? "--jobconf " : "--conf ", name.text(), "=",
                                   SettingWord(value.text())));
  }
  return absl::StrJoin(options, " ");
}

// Whether the shell takes the text as one word.
bool IsOneShellWord(string_view text) {
  char quote = 0;
  int substitutions = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'') {
      ++i;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"' || c == '`') {
      quote = c;
    } else if (c == '(' && (substitutions > 0 || (i > 0 && text[i - 1] == '$'))) {
      ++substitutions;
    } else if (substitutions > 0) {
      if (c == ')') --substitutions;
    } else if (absl::StrContains(" \t\n;&|<>()", c)) {
      return false;
    }
  }
  return quote == 0 && substitutions == 0;
}

// Each setting is checked alone, so that a fault is told at its own line. False if Tron cannot
// render one.
bool CheckSettingWords(const Task& task, const SparkContext& context) {
  bool renders = true;
  for (const auto& [name, value] : task.spark_settings.entries()) {
    for (const Node& text : {name.At(value.origin()), value}) {
      if (text.text().find_first_of("{}") != string_view::npos)
        renders = ParseCommand(text, task.service->master.context, context.findings) && renders;
    }
    if (IsOneShellWord(name.text()) && IsOneShellWord(SettingWord(value.text()))) continue;
    context.findings
        .Report(context.BrokenRule(), value.origin(), "the shell would misread the setting ",
                Quote(name.text()), ", which goes into the command unescaped")
        .Help(absl::StrContains(value.text(), ' ')
                  ? "write each ' in the value as '\\''"
                  : "wrap the value in single quotes, as in \"'value'\"");
  }
  return renders;
}

// `max_runtime` in the only units that `timeout` knows.
std::string TimeoutDuration(string_view written) {
  const std::optional<int64_t> seconds = ParseDuration(written);
  if (IsTimeoutDuration(written) || !seconds) return std::string(written);
  if (*seconds % 3600 == 0) return absl::StrCat(*seconds / 3600, "h");
  return *seconds % 60 == 0 ? absl::StrCat(*seconds / 60, "m") : absl::StrCat(*seconds, "s");
}

// Empty: none. PaaSTA takes no notice of the job's, and has a default.
string_view TimeLimitOf(const Task& task, const SparkContext& context) {
  const bool has_default = context.system.spark.has_site_file && !context.system.plain();
  const Node of_job = context.is_paastas() ? Node() : task.job->max_runtime.UnlessEmpty();
  return task.max_runtime.UnlessEmpty().Or(of_job).Or(has_default ? "12h" : "").text();
}

void ReportPaastaMistakes(const Task& task, const LaunchOptions& meant, Findings& findings) {
  const string_view command = task.command.text();
  // The settings are left out of the message, where they would hide the fault.
  const LaunchOptions brief{"--conf ...", meant.time_limit};
  const std::string shown = LaunchAsPaasta(command, brief);
  if (LaunchAsPaasta(command, meant) != LaunchAsMeant(command, meant)) {
    findings.Report(Rule::kTronCannotRun, task.command.origin(), "PaaSTA breaks this Spark command")
        .Label("it becomes ", Quote(shown))
        .Help("call spark-submit once, with no path before it, and keep the words spark-submit, ",
              "pyspark and spark-shell out of the rest of the command and its settings");
  }
  const Node& limit = task.max_runtime;
  if (limit.has_value() && limit.text() != meant.time_limit &&
      absl::StrContains(shown, absl::StrCat("timeout ", meant.time_limit, " spark-submit"))) {
    findings
        .Report(Rule::kTronCannotRun, limit.origin(), "PaaSTA hands ", Quote(limit.text()),
                " to `timeout`, which cannot read it")
        .Help("write ", meant.time_limit);
  }
}

}  // namespace

void PlanSparkCommand(Task& task, const SparkContext& context) {
  const bool renders = CheckSettingWords(task, context);
  if (task.parsed_command == nullptr || !renders) return;
  const string_view command = task.command.text();
  if (!HasLauncher(command)) {
    context.findings
        .Report(
            Rule::kSparkNoLauncher, task.command.origin(),
            "the command has no spark-submit, pyspark or spark-shell to take the Spark settings")
        .Help("start Spark with one of them, or use executor: paasta")
        .unproven = context.is_paastas();
  }
  const string_view limit = TimeLimitOf(task, context);
  const LaunchOptions meant{SettingOptions(task), TimeoutDuration(limit)};
  if (context.follows_paasta()) ReportPaastaMistakes(task, meant, context.findings);
  const std::string text = context.follows_paasta()
                               ? LaunchAsPaasta(command, {meant.settings, std::string(limit)})
                               : LaunchAsMeant(command, meant);
  const std::string prologue = TemplatePrologue(task.spark_settings, context.system, context.arena);
  task.command = context.arena.Text(prologue, text).At(task.command.origin());
  // Each piece has been parsed, and its faults told at its own line.
  Findings again;
  if (auto parts = ParseCommand(task.command, task.service->master.context, again)) {
    task.rewritten_command = std::make_shared<const CommandParts>(*std::move(parts));
  } else {
    context.findings.Adopt(again);
  }
  task.parsed_command = task.rewritten_command.get();
}

}  // namespace tronc
