#include "schema/io/syntax_hints.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace tronc {
namespace {

string_view YamlHint(string_view problem, string_view context, Origin origin) {
  const string_view line = origin.file->Line(origin.position().line);
  const string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  if (absl::StrContains(origin.file->text(), "\n<<<<<<< ")) {
    return "the file has git conflict markers; finish the merge";
  }
  if (absl::StrContains(indent, '\t') || origin.written() == "\t") {
    return "this line has a tab, and YAML is indented with spaces only";
  }
  if (absl::StrContains(line, "\u00a0")) {
    return "this line has a no-break space (U+00A0); type an ordinary one";
  }
  if (absl::StrContains(context, "quoted scalar") && absl::StrContains(problem, "escape")) {
    return "a backslash starts an escape in double quotes; use single quotes, or double it";
  }
  if (absl::StrContains(context, "quoted scalar")) return "close the quote";
  if (absl::StrContains(problem, "mapping values")) {
    return "quote a value that contains \": \"; otherwise check the indentation";
  }
  if (absl::StrContains(problem, "expected ':'")) return "write `key: value`, with a space";
  if (absl::StrContains(problem, "control characters")) {
    return "remove the character, or write it as an escape in double quotes";
  }
  if (absl::StrContains(context, "flow")) {
    return "close the bracket, and quote any item that contains brackets, braces or commas";
  }
  return "check the indentation, and quote a value that starts with punctuation";
}

string_view JsonHint(Origin origin) {
  const string_view text = origin.file->text();
  const string_view before = absl::StripTrailingAsciiWhitespace(text.substr(0, origin.offset));
  const string_view rest = text.substr(origin.offset);
  if (absl::StripAsciiWhitespace(text).empty()) return "the file is empty; write at least {}";
  if (rest.empty()) return "the file ends early; close its brackets and quotes";
  if (rest[0] == '/' || rest[0] == '#') return "JSON has no comments; remove this one";
  if (rest[0] == '\'') return "JSON strings take double quotes";
  if ((rest[0] == '}' || rest[0] == ']') && absl::EndsWith(before, ",")) {
    return "JSON allows no trailing comma; remove the one before this bracket";
  }
  return "check the commas, brackets and double quotes here";
}

string_view FileName(Origin origin) {
  const string_view path = origin.file->path();
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

void ReportYamlError(string_view problem, Origin origin, string_view context, Origin start,
                     Findings& findings) {
  // These are noticed long after the line that is at fault.
  const bool late = absl::StrContains(problem, "unexpected end of stream") ||
                    absl::StrContains(problem, "unexpected document") ||
                    absl::StrContains(problem, "expected ':'");
  Finding& finding = findings.Report(Rule::kSyntax, late ? start.Or(origin) : origin,
                                     FileName(origin), " is not valid YAML: ", problem);
  if (start.position().line != finding.place.origin.position().line)
    finding.Related(start, context);
  finding.Help(YamlHint(problem, context, finding.place.origin));
}

void ReportJsonError(string_view problem, Origin origin, Findings& findings) {
  findings.Report(Rule::kSyntax, origin, FileName(origin), " is not valid JSON: ", problem)
      .Help(JsonHint(origin));
}

}  // namespace tronc
