#include "tools/render/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "schema/base/text.h"
#include "tools/render/display_width.h"

namespace tronc {

std::string AlignColumns(const std::vector<Row>& rows, string_view indent) {
  // One long cell should not push a whole column off the screen.
  constexpr size_t kWidest = 76;
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::clamp(DisplayWidth(row[i]), widths[i], kWidest);
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      line += Printable(row[i]);
      line.append(widths[i] + 2 - std::min(DisplayWidth(row[i]), widths[i]), ' ');
    }
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

}  // namespace tronc
