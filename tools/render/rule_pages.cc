#include "tools/render/rule_pages.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace tronc {
namespace {

constexpr string_view kRuleManual =
#include "docs/rules.md.inc"
    ;

}  // namespace

string_view RulePage(string_view id) {
  const std::string heading = absl::StrCat("\n## ", id, "\n");
  const size_t start = kRuleManual.find(heading);
  if (start == string_view::npos) return "";
  const string_view rest = kRuleManual.substr(start + heading.size());
  return absl::StripAsciiWhitespace(rest.substr(0, rest.find("\n## ")));
}

std::string RuleSummary(string_view id) {
  const string_view page = RulePage(id);
  return absl::StrReplaceAll(page.substr(0, page.find("\n\n")), {{"\n", " "}});
}

}  // namespace tronc
