#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_outline.h"

namespace tronc {
namespace {

// Five columns are too wide for a terminal, so a change takes two lines.
std::string ChangeLines(const std::vector<Row>& rows, const Paint& paint) {
  std::string out;
  for (const Row& row : rows) {
    absl::StrAppendFormat(&out, "  %7s  %s: %s -> %s\n%11s%s\n", row[0], Printable(row[1]),
                          Printable(row[2]), Printable(row[3]), "", paint.Dim(Printable(row[4])));
  }
  return out;
}

std::string SectionLines(std::vector<DiffSection> sections, const Paint& paint) {
  std::string out;
  for (DiffSection& section : sections) {
    const bool is_changes = section.title == "Changes";
    if (!is_changes) section.rows.insert(section.rows.begin(), section.header);
    absl::StrAppend(
        &out, "\n", paint.Bold(Printable(section.title)), "\n",
        is_changes ? ChangeLines(section.rows, paint) : AlignColumns(section.rows, "  "),
        section.note.empty() ? "" : "  " + section.note + "\n");
  }
  return out;
}

std::string CauseLines(const CauseEntry& entry, const Paint& paint) {
  const DiffCause& cause = *entry.cause;
  std::string out = absl::StrCat(
      "  ", paint.Bold(Count(cause.actions.size(), "action") + ": " + Printable(cause.text)),
      cause.rule.empty() ? "" : absl::StrCat(" [", cause.rule, "]"),
      "\n    teams:   ", Printable(entry.teams), "\n    repair:  ", Printable(cause.repair), "\n");
  std::vector<Row> rows;
  for (Row row : entry.places) {
    std::erase(row, "");
    row.insert(row.begin(), rows.empty() ? "where: " : "");
    rows.push_back(std::move(row));
  }
  if (entry.more_places > 0)
    rows.push_back({"", absl::StrCat("and ", entry.more_places, " more (use --verbose)")});
  return out + AlignColumns(rows, "    ");
}

}  // namespace

std::string DiffText(const DiffReport& report, const Paint& paint) {
  std::string out = paint.Bold(DiffHeadline(report)) + "\n";
  if (!report.diff.unread.empty()) out += paint.Red(Printable(UnreadNote(report.diff))) + "\n";
  if (!report.selectors.empty()) out += Printable(SelectionNote(report)) + "\n";
  if (!report.diff.clusters.empty()) out += Printable(DiffScope(report.diff)) + "\n";
  out += SectionLines(DiffOverview(report), paint);
  const std::vector<CauseList> lists =
      ListCauses(report, {.causes = 8, .places = 3, .examples = 3});
  for (const CauseList& list : lists) {
    const bool bad = list.kind == DiffCause::Kind::kRegression;
    absl::StrAppend(&out, "\n", bad ? paint.Red(list.heading) : paint.Bold(list.heading));
    for (const CauseEntry& entry : list.entries)
      absl::StrAppend(&out, "\n", CauseLines(entry, paint));
    if (list.more_causes > 0)
      absl::StrAppend(&out, "\n  ", MoreToShow(list.more_causes, "more cause"), "\n");
  }
  const std::vector<const Diagnostic*> examples = ExamplesOf(lists);
  if (!examples.empty()) absl::StrAppend(&out, "\n", paint.Bold(kExamplesHeading));
  for (const Diagnostic* example : examples)
    absl::StrAppend(&out, "\n", DiagnosticText(*example, paint));
  return out + SectionLines(DiffDetails(report), paint);
}

}  // namespace tronc
