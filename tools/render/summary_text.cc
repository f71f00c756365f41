#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "schema/base/rule.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

// What each rule that can be skipped looks at, the most missed first.
constexpr auto kSkippable = std::to_array<std::pair<Rule, string_view>>({
    {Rule::kNoImage, "images"},
    {Rule::kImagePlatform, "the platforms of some images"},
    {Rule::kMissingSecret, "secrets"},
    {Rule::kUnpublishedTrigger, "some triggers"},
    {Rule::kDeployGroup, "deploy groups"},
    {Rule::kUnknownNode, "Tron's nodes"},
    {Rule::kMonitoringTeam, "teams"},
    {Rule::kPoolMismatch, "some pools"},
    {Rule::kKubernetesApi, "the other fields of workflows"},
    {Rule::kCannotEmit, "dates of the last success"},
});

std::string FaultCounts(const DiagnosticReport& report, const Paint& paint) {
  const size_t errors =
      std::ranges::count(report.diagnostics, Severity::kError, &Diagnostic::severity);
  const size_t notes =
      std::ranges::count(report.diagnostics, Severity::kNote, &Diagnostic::severity);
  const size_t warnings = report.diagnostics.size() - errors - notes;
  std::vector<std::string> found;
  if (errors > 0) found.push_back(paint.Red(Count(errors, "error")));
  if (warnings > 0) found.push_back(paint.Yellow(Count(warnings, "warning")));
  std::string text =
      report.checked.empty()
          ? (found.empty() ? "Nothing was checked" : "Checked no action: " + JoinWords(found))
          : absl::StrCat("Checked ", report.checked, ": ",
                         found.empty() ? paint.Green("no faults") : JoinWords(found));
  if (notes > 0) absl::StrAppend(&text, ", with ", Count(notes, "note"));
  if (report.baselined > 0)
    absl::StrAppend(&text, " (besides ", report.baselined, " in the baseline)");
  return text + ".";
}

// "Images were not checked: no deployments.json. Nor were teams (no monitoring.yaml)."
std::string SkippedChecks(const Summary& summary) {
  std::string first;
  std::vector<std::string> others;
  for (const auto& [rule, what] : kSkippable) {
    std::vector<std::string> reasons;
    for (const auto& [check, why] : summary.skipped) {
      if (check == Describe(rule).id) reasons.push_back(why);
    }
    if (reasons.empty()) continue;
    if (first.empty()) {
      first = absl::StrCat(" ", what, " were not checked: ", absl::StrJoin(reasons, ", or "), ".");
      first[1] = absl::ascii_toupper(first[1]);
    } else {
      others.push_back(absl::StrCat(what, " (", absl::StrJoin(reasons, ", or "), ")"));
    }
  }
  return others.empty() ? first : absl::StrCat(first, "\nNor were ", JoinWords(others, "or"), ".");
}

std::string UnreadFiles(const DiagnosticReport& report) {
  std::map<string_view, std::vector<std::string>> by_reason;
  for (const auto& [check, why] : report.summary.skipped) {
    if (FindRule(check) == nullptr) by_reason[why].push_back(check);
  }
  std::string text;
  for (const auto& [why, files] : by_reason)
    absl::StrAppend(&text, "\ntronc does not read ", Printable(JoinWords(files, "or", 3)), ": ",
                    Printable(why), ".");
  if (!report.summary.unread.empty()) {
    absl::StrAppend(&text, "\nThe jobs of ", Printable(JoinWords(report.summary.unread, "and", 3)),
                    " could not be read.");
  }
  return text;
}

std::string OutdatedEntries(std::span<const Diagnostic> outdated) {
  constexpr size_t kMostShown = 5;
  if (outdated.empty()) return "";
  std::string text = absl::StrCat("The baseline lists ", Count(outdated.size(), "fault"),
                                  " that no longer ", outdated.size() == 1 ? "occurs" : "occur",
                                  "; --write-baseline brings it up to date.\n");
  for (const Diagnostic& fault : outdated.first(std::min(outdated.size(), kMostShown))) {
    const std::string subject = fault.subjects.empty() ? "" : " in " + fault.subjects.front().Id();
    absl::StrAppend(&text, "  ", Printable(absl::StrCat(fault.rule, subject, ": ", fault.message)),
                    "\n");
  }
  return text + "\n";
}

}  // namespace

std::string SummaryText(const DiagnosticReport& report, const Paint& paint) {
  const size_t unknown = report.summary.unknown;
  const string_view noun = report.manifests != nullptr ? "object" : "action";
  return absl::StrCat(
      OutdatedEntries(report.outdated), FaultCounts(report, paint),
      unknown > 0 ? absl::StrCat(" Placement is unknown for ", Count(unknown, noun), ".") : "",
      SkippedChecks(report.summary), UnreadFiles(report), "\n");
}

}  // namespace tronc
