#include "tools/render/html.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr string_view kPageCss =
#include "tools/render/assets/page.css.inc"
    ;

constexpr string_view kHtmlHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

std::string HtmlPlace(const Location& place) {
  if (place.file.empty()) return "";
  std::string out = HtmlTag("code", "", HtmlText(place.file));
  if (place.line > 0)
    out = HtmlTag("code", "", absl::StrCat(HtmlText(place.file), ":", place.line));
  if (!place.label.empty())
    absl::StrAppend(&out, " ", HtmlTag("span", "quiet", HtmlText(place.label)));
  const string_view line = absl::StripAsciiWhitespace(place.excerpt);
  if (!line.empty()) out += HtmlTag("pre", "", HtmlText(line));
  return HtmlTag("div", "place", out);
}

}  // namespace

std::string HtmlText(string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string HtmlTag(string_view name, string_view classes, const absl::AlphaNum& markup) {
  if (classes.empty()) return absl::StrCat("<", name, ">", markup, "</", name, ">");
  return absl::StrCat("<", name, " class=\"", classes, "\">", markup, "</", name, ">");
}

std::string HtmlAttribute(string_view name, const absl::AlphaNum& text) {
  return absl::StrCat(" ", name, "=\"", HtmlText(text.Piece()), "\"");
}

string_view ToneClass(Tone tone) {
  constexpr std::array<string_view, 4> kClasses = {"plain", "good", "warn", "bad"};
  return kClasses[static_cast<size_t>(tone)];
}

std::string HtmlBadge(Tone tone, string_view text) {
  return HtmlTag("span", absl::StrCat("badge ", ToneClass(tone)), HtmlText(text));
}

std::string HtmlNote(string_view text) {
  return text.empty() ? "" : HtmlTag("p", "note", HtmlText(text));
}

std::string HtmlSection(string_view heading, string_view body, string_view classes) {
  if (body.empty()) return "";
  return HtmlTag("section", classes, absl::StrCat("<h2>", heading, "</h2>\n", body)) + "\n";
}

std::string HtmlFault(const Diagnostic& fault, string_view markup) {
  std::string out =
      absl::StrCat("<h3>", HtmlText(fault.message), " ", HtmlBadge(Tone::kPlain, fault.rule),
                   "</h3>", markup, HtmlPlace(fault.location));
  for (const Location& place : fault.related) out += HtmlPlace(place);
  for (const std::string& help : fault.help)
    absl::StrAppend(&out, "<p><b>Help:</b> ", HtmlText(help), "</p>");
  return HtmlTag("article", fault.severity == Severity::kError ? "fault" : "fault warning", out);
}

std::string HtmlPage(string_view title, string_view css, string_view body) {
  return absl::StrCat(kHtmlHead, HtmlTag("title", "", HtmlText(title)), "\n<style>", kPageCss, css,
                      "</style>\n</head>\n<body>\n", body, "</body>\n</html>\n");
}

}  // namespace tronc
