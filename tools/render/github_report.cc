// Workflow commands, which GitHub Actions shows as annotations on a pull request.
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "schema/base/flag_sources.h"
#include "schema/base/rule.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

std::string EscapeData(string_view text) {
  return absl::StrReplaceAll(text, {{"%", "%25"}, {"\n", "%0A"}});
}

std::string EscapeProperty(string_view text) {
  return absl::StrReplaceAll(EscapeData(Printable(text)), {{":", "%3A"}, {",", "%2C"}});
}

}  // namespace

std::string GithubReport(const DiagnosticReport& report) {
  std::string out;
  std::map<Severity, int> counts;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const Location& place = diagnostic.location;
    absl::StrAppend(
        &out,
        "::", diagnostic.severity == Severity::kNote ? "notice" : SeverityName(diagnostic.severity),
        " ");
    std::string message = FullMessage(diagnostic);
    // GitHub annotates ten of each level, and logs the rest without their file and line.
    constexpr int kMostAnnotations = 10;
    const bool only_logged = ++counts[diagnostic.severity] > kMostAnnotations;
    if (IsFromSet(place.file)) {
      message = absl::StrCat(Printable(place.file), ": ", message);
    } else if (!place.file.empty()) {
      absl::StrAppend(&out, "file=", EscapeProperty(place.file), ",line=", place.line,
                      ",col=", place.column, ",");
      if (only_logged)
        message =
            absl::StrCat(Printable(place.file), ":", place.line, ":", place.column, ": ", message);
    }
    absl::StrAppend(&out, "title=", diagnostic.rule, "::", EscapeData(message), "\n");
  }
  return out;
}

}  // namespace tronc
