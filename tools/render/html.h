// What the HTML reports share. Each is one page that needs no network.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "schema/base/source.h"
#include "tronc/diagnostic.h"

namespace tronc {

// Users' text enters a page through here only. It is safe in an element or a quoted attribute.
std::string HtmlText(string_view text);
std::string HtmlTag(string_view name, string_view classes, const absl::AlphaNum& markup);
// ` name="text"`, to follow a tag's name.
std::string HtmlAttribute(string_view name, const absl::AlphaNum& text);

// What a badge says of its subject. Each has a colour, and a sign for those who see none.
enum class Tone : uint8_t { kPlain, kGood, kWarn, kBad };
string_view ToneClass(Tone tone);
std::string HtmlBadge(Tone tone, string_view text);
// Something that the reader must know. Nothing if the text is empty.
std::string HtmlNote(string_view text);

// Nothing if there is nothing to put in it.
std::string HtmlSection(string_view heading, string_view body, string_view classes = "");
// `markup` goes below the message.
std::string HtmlFault(const Diagnostic& fault, string_view markup = "");
// `css` follows the styles that every page has.
std::string HtmlPage(string_view title, string_view css, string_view body);

}  // namespace tronc
