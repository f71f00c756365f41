#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "schema/base/rule.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"
#include "tools/render/display_width.h"

namespace tronc {
namespace {

using Colour = std::string (Paint::*)(string_view) const;

void AppendSnippet(const Location& place, Colour colour, int gutter, const Paint& paint,
                   std::string& out) {
  if (place.file.empty()) return;
  const std::string margin(gutter, ' ');
  absl::StrAppend(
      &out, margin, paint.Blue("-->"), " ", Printable(place.file), ":", place.line, ":",
      place.column,
      place.excerpt.empty() && !place.label.empty() ? ": " + Printable(place.label) : "", "\n");
  // A finding about a whole file points at its top, and has no text to show.
  if (place.excerpt.empty() || (place.length == 0 && place.line == 1 && place.column == 1)) return;
  const string_view line = place.excerpt;
  const string_view before = FirstCharacters(line, place.column - place.excerpt_column);
  const string_view marked = FirstCharacters(line.substr(before.size()), place.length);
  const string_view cut = place.excerpt_column > 1 ? "..." : "";
  std::string mark(std::max<size_t>(DisplayWidth(marked), 1), '^');
  if (!place.label.empty()) absl::StrAppend(&mark, " ", Printable(place.label));
  const std::string bar = paint.Blue(margin + " |");
  absl::StrAppend(&out, bar, "\n", paint.Blue(absl::StrFormat("%*d |", gutter, place.line)), " ",
                  cut, Printable(line), "\n");
  absl::StrAppend(&out, bar, " ", std::string(cut.size() + DisplayWidth(before), ' '),
                  (paint.*colour)(mark), "\n");
}

}  // namespace

std::string DiagnosticText(const Diagnostic& diagnostic, const Paint& paint) {
  const Colour colour = diagnostic.severity == Severity::kError  ? &Paint::Red
                        : diagnostic.severity == Severity::kNote ? &Paint::Blue
                                                                 : &Paint::Yellow;
  const std::string title =
      absl::StrCat(SeverityName(diagnostic.severity), "[", diagnostic.rule, "]");
  std::string out =
      absl::StrCat((paint.*colour)(title), paint.Bold(": " + Printable(diagnostic.message)), "\n");
  int last_line = diagnostic.location.line;
  for (const Location& place : diagnostic.related) last_line = std::max(last_line, place.line);
  const int gutter = std::max(2, static_cast<int>(absl::StrCat(last_line).size()));
  AppendSnippet(diagnostic.location, colour, gutter, paint, out);
  for (const Location& place : diagnostic.related)
    AppendSnippet(place, &Paint::Blue, gutter, paint, out);

  const auto note = [&](string_view kind, string_view text) {
    absl::StrAppend(&out, std::string(gutter, ' '), paint.Blue(" = "), paint.Bold(kind), ": ",
                    Printable(text), "\n");
  };
  if (diagnostic.subjects.size() > 1)
    note("note", "this affects " + JoinWordsOf(diagnostic.subjects, &Subject::Id, "and", 4));
  for (const std::string& help : diagnostic.help) note("help", help);
  return out;
}

std::string TextReport(const DiagnosticReport& report, const Paint& paint) {
  std::string out;
  for (const Diagnostic& diagnostic : report.diagnostics)
    absl::StrAppend(&out, DiagnosticText(diagnostic, paint), "\n");
  return out + SummaryText(report, paint);
}

}  // namespace tronc
