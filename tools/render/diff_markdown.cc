#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"
#include "tools/render/diff_causes.h"
#include "tools/render/diff_outline.h"

namespace tronc {
namespace {

std::string FenceFor(string_view text, size_t least) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

// Only inside code does GitHub leave markup, links and @mentions alone.
std::string CodeSpan(string_view text) {
  constexpr size_t kLongestCell = 2000;
  if (ParseDigits(text) || text.empty()) return std::string(text);
  const std::string shown = Printable(FirstCharacters(text, kLongestCell)) +
                            (CountCharacters(text) > kLongestCell ? "..." : "");
  const std::string fence = FenceFor(shown, 1);
  return absl::StrCat(fence, " ", shown, " ", fence);
}

std::string TableCell(string_view text) {
  return absl::StrReplaceAll(CodeSpan(text), {{"\\|", "\\ \\|"}, {"|", "\\|"}});
}

// A pull request comment has room for 65,536 characters. Blocks are added whole or not at all.
class Comment {
 public:
  void Add(string_view block) {
    constexpr size_t kRoom = 65'000;
    full_ = full_ || text_.size() + block.size() > kRoom;
    if (!full_) absl::StrAppend(&text_, block);
  }
  std::string Finish() const {
    return full_ ? text_ + "\n_The rest does not fit in a comment._\n" : text_;
  }

 private:
  std::string text_;
  bool full_ = false;
};

void AddTable(const DiffSection& section, Comment& comment) {
  std::string head = "|";
  std::string rule = "|";
  for (const std::string& name : section.header) {
    absl::StrAppend(&head, " ", name, " |");
    rule += "---|";
  }
  const bool plain = std::ranges::all_of(
      section.title, [](char c) { return absl::ascii_isalnum(c) || c == ' ' || c == ','; });
  comment.Add(absl::StrCat("\n### ", plain ? section.title : CodeSpan(section.title), "\n\n", head,
                           "\n", rule, "\n"));
  for (const Row& row : section.rows) {
    std::string line = "|";
    for (const std::string& cell : row) absl::StrAppend(&line, " ", TableCell(cell), " |");
    comment.Add(line + "\n");
  }
  if (!section.note.empty()) comment.Add("\n" + section.note + "\n");
}

void AddCause(const CauseEntry& entry, Comment& comment) {
  const DiffCause& cause = *entry.cause;
  comment.Add(absl::StrCat("\n**", Count(cause.actions.size(), "action"), ":** ",
                           CodeSpan(cause.text),
                           cause.rule.empty() ? "" : absl::StrCat(" (", cause.rule, ")"),
                           "\n\n- Teams: ", CodeSpan(entry.teams),
                           "\n- Repair: ", CodeSpan(cause.repair), "\n- Where:\n"));
  for (const Row& row : entry.places) {
    std::string line = "  -";
    for (const std::string& cell : row) {
      if (!cell.empty()) absl::StrAppend(&line, " ", CodeSpan(cell));
    }
    comment.Add(line + "\n");
  }
  if (entry.more_places > 0)
    comment.Add(absl::StrCat("  - and ", entry.more_places, " more (use --verbose)\n"));
}

void AddExamples(const std::vector<const Diagnostic*>& examples, Comment& comment) {
  if (!examples.empty()) comment.Add(absl::StrCat("\n### ", kExamplesHeading, "\n"));
  for (const Diagnostic* example : examples) {
    const std::string text = DiagnosticText(*example, Paint());
    const std::string fence = FenceFor(text, 3);
    comment.Add(absl::StrCat("\n", fence, "text\n", text, fence, "\n"));
  }
}

}  // namespace

std::string DiffMarkdown(const DiffReport& report) {
  Comment comment;
  comment.Add(absl::StrCat("## tronc diff\n\n**", DiffHeadline(report), "**\n"));
  for (const std::string& note :
       {UnreadNote(report.diff), SelectionNote(report), DiffScope(report.diff)}) {
    if (!note.empty()) comment.Add(absl::StrCat("\n", CodeSpan(note), "\n"));
  }
  for (const DiffSection& section : DiffOverview(report)) AddTable(section, comment);
  const std::vector<CauseList> lists =
      ListCauses(report, {.causes = 20, .places = 5, .examples = 10});
  for (const CauseList& list : lists) {
    comment.Add(absl::StrCat("\n### ", list.heading, "\n"));
    for (const CauseEntry& entry : list.entries) AddCause(entry, comment);
    if (list.more_causes > 0) comment.Add("\n" + MoreToShow(list.more_causes, "more cause") + "\n");
  }
  AddExamples(ExamplesOf(lists), comment);
  for (const DiffSection& section : DiffDetails(report)) AddTable(section, comment);
  return comment.Finish();
}

}  // namespace tronc
