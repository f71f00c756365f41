#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "schema/base/rule.h"
#include "schema/base/text.h"
#include "tools/cli/command.h"
#include "tools/host/console.h"
#include "tools/render/rule_pages.h"

namespace tronc {
namespace {

// Each task's title, and then the ids of its rules.
constexpr auto kRuleList = std::to_array<string_view>({
#define TRONC_TASK(title) title,
#define TRONC_RULE(name, id, severity, stage) id,
#include "schema/base/rules.def"
#undef TRONC_RULE
#undef TRONC_TASK
});

void ListRules(const Paint& paint) {
  for (const string_view line : kRuleList) {
    if (const RuleInfo* rule = FindRule(line)) {
      Print(absl::StrFormat("  %-25s %-8s %s\n", line, SeverityName(rule->severity),
                            RuleSummary(line)));
    } else {
      Print(absl::StrFormat("%s%s:\n", line == kRuleList[0] ? "" : "\n", paint.Bold(line)));
    }
  }
}

// Markdown reads well on a terminal once its fences have become indentation.
void PrintPage(const RuleInfo& rule, const Paint& paint) {
  Print(
      absl::StrFormat("%s (%s by default)\n\n", paint.Bold(rule.id), SeverityName(rule.severity)));
  bool fenced = false;
  for (const string_view line : absl::StrSplit(RulePage(rule.id), '\n')) {
    if (line.substr(0, 3) == "```") {
      fenced = !fenced;
    } else {
      Print(absl::StrFormat("%s%s\n", fenced && !line.empty() ? "    " : "", line));
    }
  }
}

Exit ShowRules(const std::string& id) {
  const Paint paint(Stream::kOutput);
  if (const RuleInfo* rule = FindRule(id)) {
    PrintPage(*rule, paint);
    return Exit::kSuccess;
  }
  if (!id.empty()) return Trouble("unknown rule " + Quote(id) + "; " + SuggestRule(id));
  ListRules(paint);
  return Exit::kSuccess;
}

}  // namespace

Command RulesCommand() {
  const auto id = std::make_shared<std::string>();
  return {.name = "rules",
          .summary = "List the rules, or explain one with a bad and a good example",
          .example = "tronc rules unknown-key",
          .flags = {{"RULE", id.get(), "", "A rule's id"}},
          .run = [id] { return ShowRules(*id); }};
}

}  // namespace tronc
