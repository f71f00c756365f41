#include "tools/render/display_width.h"

#include <utf8proc.h>

namespace tronc {

size_t DisplayWidth(string_view text) {
  const std::string shown = Printable(text);
  size_t width = 0;
  for (string_view rest = shown; !rest.empty();) {
    const auto [code, size] = DecodeCharacter(rest).value_or(Character{'?', 1});
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
    rest.remove_prefix(size);
  }
  return width;
}

}  // namespace tronc
