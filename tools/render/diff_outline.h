// What the text and Markdown reports of a diff both say, before either marks it up.
#pragma once

#include "tools/render/diff_reports.h"
#include "tools/render/table.h"

namespace tronc {

struct DiffSection {
  std::string title;
  Row header;
  std::vector<Row> rows;
  std::string note;
};

// "3 changed, 8 unchanged; 1 regression", below how many are ready if something moves.
std::string DiffHeadline(const DiffReport& report);
// "2 of 12 actions ready to move", or "2 of 5 jobs ready to leave".
std::string ReadyText(const Diff& diff, size_t ready, size_t moved);

// Names the files whose actions are missing from the report. Empty if there are none.
std::string UnreadNote(const Diff& diff);
// Names the selectors that narrowed the report. Empty if there are none.
std::string SelectionNote(const DiffReport& report);
// Which clusters were compared, or which were left out. Empty if there is only the one.
std::string DiffScope(const Diff& diff);
// "Moving batch to arm64".
std::string MoveTitle(const Diff& diff);
// Of the moved actions whose images were not checked. Empty if there are none.
std::string ImagesNote(size_t unchecked);
// What comes before the causes, and what comes after them. Unless the report is verbose, each
// section is cut to a few rows.
std::vector<DiffSection> DiffOverview(const DiffReport& report);
std::vector<DiffSection> DiffDetails(const DiffReport& report);
// "And 3 more rows (use --verbose)."
std::string MoreToShow(size_t count, string_view noun);

}  // namespace tronc
