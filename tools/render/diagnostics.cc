#include "tools/render/diagnostics.h"

#include "absl/strings/str_cat.h"
#include "schema/base/text.h"

namespace tronc {

void PrintReport(const DiagnosticReport& report, string_view format) {
  // The other formats have no place for what was not checked, and a CI log does.
  if (format != "text" && format != "json" && !format.empty() &&
      (report.checked.empty() || !report.outdated.empty()))
    PrintError(SummaryText(report, Paint(Stream::kError)));
  if (format == "json") {
    PrintJsonReport(report);
    return;
  }
  Print(format == "sarif"    ? SarifReport(report)
        : format == "github" ? GithubReport(report)
        : format == "junit"  ? JunitReport(report)
                             : TextReport(report, Paint(Stream::kOutput)));
}

void PrintAside(std::span<const Diagnostic> diagnostics) {
  const Paint paint(Stream::kError);
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics)
    absl::StrAppend(&text, DiagnosticText(diagnostic, paint), "\n");
  PrintError(text);  // It has no buffer.
}

std::string FullMessage(const Diagnostic& diagnostic) {
  std::string text = Printable(diagnostic.message);
  if (!diagnostic.location.label.empty())
    absl::StrAppend(&text, "\n", Printable(diagnostic.location.label));
  for (const Location& place : diagnostic.related) {
    absl::StrAppend(&text, "\n", Printable(place.file), ":", place.line, ": ",
                    Printable(place.label));
  }
  for (const std::string& help : diagnostic.help)
    absl::StrAppend(&text, "\nhelp: ", Printable(help));
  return text;
}

}  // namespace tronc
