#include "compiler/report/location.h"

#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr size_t kLongestExcerpt = 160;
constexpr int kLead = 40;

// The column at which the excerpt of that line starts.
int ExcerptColumn(string_view line, int column) {
  return line.size() > kLongestExcerpt && column > 2 * kLead ? column - kLead : 1;
}

// Where the character starts that is `count` before the one at `offset`.
size_t StepBack(string_view text, size_t offset, size_t count) {
  while (count > 0 && offset > 0) count -= CountCharacters(text.substr(--offset, 1));
  return offset;
}

}  // namespace

string_view ExcerptOf(Origin origin) {
  const auto [line, column] = origin.position();
  string_view text = origin.file->Line(line);
  if (ExcerptColumn(text, column) > 1) {
    const string_view whole = origin.file->text();
    text = text.substr(whole.data() + StepBack(whole, origin.offset, kLead) - text.data());
  }
  return FirstCharacters(text, kLongestExcerpt);
}

Location Locate(Origin origin, std::string label) {
  if (!origin) return {.label = std::move(label)};
  const auto [line, column] = origin.position();
  const bool shown = !origin.file->concealed();
  const string_view written = origin.written().substr(0, 4 * kLongestExcerpt);
  const Position end =
      origin.file->Locate(origin.offset + static_cast<uint32_t>(origin.written().size()));
  return {
      .file = origin.file->path(),
      .line = line,
      .column = column,
      .length = static_cast<int>(CountCharacters(written.substr(0, written.find_first_of("\r\n")))),
      .label = std::move(label),
      .excerpt = std::string(shown ? ExcerptOf(origin) : ""),
      .excerpt_column = shown ? ExcerptColumn(origin.file->Line(line), column) : 1,
      .end_line = end.line,
      .end_column = end.column};
}

}  // namespace tronc
