// The manual's page for each rule, built into the program.
#pragma once

#include <string>

#include "schema/base/source.h"

namespace tronc {

// The Markdown under the rule's heading.
string_view RulePage(string_view id);
// Its first paragraph, on one line.
std::string RuleSummary(string_view id);

}  // namespace tronc
