#include "compiler/report/report.h"

#include <set>
#include <tuple>

#include "compiler/report/subjects.h"

namespace tronc {
namespace {

std::vector<Diagnostic> MergeDiagnostics(std::vector<Diagnostic> diagnostics) {
  const auto place = [](const Diagnostic& one) {
    return std::tie(one.location.file, one.location.line, one.location.column, one.rule,
                    one.fingerprint, one.severity);
  };
  std::ranges::stable_sort(diagnostics, {}, place);
  std::vector<Diagnostic> merged;
  for (Diagnostic& one : diagnostics) {
    if (merged.empty() || place(merged.back()) != place(one)) {
      merged.push_back(std::move(one));
    } else if (merged.back().subjects != one.subjects) {
      one.subjects.insert(one.subjects.end(), merged.back().subjects.begin(),
                          merged.back().subjects.end());
      SetSubjects(one.subjects, merged.back());
    }
  }
  return merged;
}

}  // namespace

Report MergeReports(std::vector<Report> reports) {
  if (reports.size() == 1) return std::move(reports.front());
  Report all;
  std::set<Summary::Skipped> skipped;
  std::set<std::string> unread;
  for (Report& report : reports) {
    all.strict = report.strict;
    std::ranges::move(report.diagnostics, std::back_inserter(all.diagnostics));
    AddCounts(report.summary, all.summary);
    skipped.insert(report.summary.skipped.begin(), report.summary.skipped.end());
    unread.insert(report.summary.unread.begin(), report.summary.unread.end());
  }
  all.diagnostics = MergeDiagnostics(std::move(all.diagnostics));
  all.summary.skipped.assign(skipped.begin(), skipped.end());
  all.summary.unread.assign(unread.begin(), unread.end());
  return all;
}

}  // namespace tronc
