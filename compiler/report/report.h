#pragma once

#include <algorithm>
#include <vector>

#include "tronc/tronc.h"

namespace tronc {

// What every command returns beside its own data.
struct Report {
  std::vector<Diagnostic> diagnostics;
  bool strict = false;  // Warnings fail too, by a flag or by `.tronc.ini`.
  Summary summary;

  bool Fails(const Diagnostic& diagnostic) const {
    return diagnostic.severity == Severity::kError ||
           (strict && diagnostic.severity == Severity::kWarning);
  }
  bool passed() const {
    return summary.unread.empty() &&
           std::ranges::none_of(diagnostics, [this](const Diagnostic& one) { return Fails(one); });
  }
};

inline void AddCounts(const Summary& part, Summary& total) {
  for (const auto count : {&Summary::files, &Summary::actions, &Summary::possible,
                           &Summary::unknown, &Summary::impossible})
    total.*count += part.*count;
}

// Sorts by place, and tells once what several clusters have found in a file that they share.
Report MergeReports(std::vector<Report> reports);

// The same, in the library's terms.
inline void SetReport(Report report, Result& result) {
  result.passed = report.passed();
  result.strict = report.strict;

  result.diagnostics = std::move(report.diagnostics);
  result.summary = std::move(report.summary);
}

}  // namespace tronc
