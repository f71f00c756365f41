// The causes in a diff, as the reports for people word them.
#pragma once

#include "tools/render/diff_reports.h"
#include "tools/render/table.h"

namespace tronc {

struct CauseEntry {
  const DiffCause* cause = nullptr;
  std::string teams;
  std::vector<Row> places;  // The line, its actions and what is wrong there. Any may be empty.
  size_t more_places = 0;
  std::vector<const Diagnostic*> examples;
};

// Those of one kind.
struct CauseList {
  DiffCause::Kind kind;
  string_view heading;
  std::vector<CauseEntry> entries;
  size_t more_causes = 0;
};

// How much a format has room for. A verbose report has everything.
struct CauseLimits {
  size_t causes = 0;    // Of each kind.
  size_t places = 0;    // Of each cause.
  size_t examples = 0;  // In all.
};

std::vector<CauseList> ListCauses(const DiffReport& report, const CauseLimits& limits);
// The examples of all entries, for a format that shows them after the causes.
std::vector<const Diagnostic*> ExamplesOf(const std::vector<CauseList>& lists);
inline constexpr string_view kExamplesHeading = "In detail";

string_view TeamName(string_view team);
// "ads 12, web 3 and 4 more".
std::string TeamsText(const DiffReport& report, const Actions& actions);
// "ads.report.run, ads.report.mail, ...".
std::string ActionNames(const DiffReport& report, const Actions& actions, size_t most);

}  // namespace tronc
