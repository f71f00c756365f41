#include "schema/shape/type_hints.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "schema/base/text.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

std::string HintForString(const Node& value, const Shape& wanted) {
  const string_view written = value.origin().written();
  // Quotes alone would only lead to the next error.
  if (wanted.pattern != nullptr && !wanted.pattern->matches(written))
    return absl::StrCat("write ", wanted.pattern->expected);
  std::string reading(DescribeType(value.type()));

  if (value.is_int() && absl::StrContains(written, ':')) {
    reading = "a number in base 60";
  } else if (value.is_int() && written.size() > 1 && written[0] == '0' && written[1] <= '9') {
    reading = "an octal number";
  }
  return absl::StrCat("without quotes, YAML reads ", written, " as ", reading, "; write ",
                      Quote(written));
}

std::string HintForNumber(string_view text, const Shape& wanted) {
  if (double number = 0; absl::SimpleAtod(text, &number) && std::isfinite(number)) {
    // StrCat keeps six digits, and would turn 1048576 into another number.
    return absl::StrFormat("write it as %.15g, without quotes", number);
  }
  absl::ConsumeSuffix(&text, "B");
  const std::optional<Quantity> quantity = Quantity::Parse(text);
  if (quantity && wanted.unit == Shape::Unit::kMebibytes) {
    return absl::StrCat("write the number of MiB, with no unit: ",
                        std::llround(quantity->ToDouble() / (1 << 20)));
  }
  if (quantity && wanted.unit == Shape::Unit::kCores) {
    return absl::StrCat("write the number of cores, with no unit: ", quantity->ToDouble());
  }
  return "write a plain number, with no unit or quotes";
}

std::string Sketch(const Shape& shape) {
  if (!shape.positions.empty()) {
    const auto sketch = [](std::string* out, const Shape& item) { *out += Sketch(item); };
    return absl::StrCat("[", absl::StrJoin(shape.positions, ", ", sketch), "]");
  }
  if (shape.item) return absl::StrCat("[", Sketch(*shape.item), ", ...]");
  if (!shape.fields.empty()) return absl::StrCat("{", shape.fields[0].key, ": ...}");
  if (shape.value) return absl::StrCat("{name: ", Sketch(*shape.value), ", ...}");
  if ((shape.kinds & Shape::kString) != 0) return "\"text\"";
  if ((shape.kinds & ~Shape::kNull) == Shape::kBool) return "true or false";
  return shape.kinds == Shape::kAny ? "value" : "1";
}

}  // namespace

std::string TypeHint(const Node& value, const Shape& wanted) {
  const auto wants = [&](Shape::Kind kind) { return (wanted.kinds & kind) != 0; };
  const bool scalar = !value.is_list() && !value.is_map();
  if (value.is_null()) return "give it a value, or remove the key";
  if (wants(Shape::kString) && scalar) return HintForString(value, wanted);
  if ((wanted.kinds & ~Shape::kNull) == Shape::kString && value.is_map() &&
      absl::StartsWith(value.origin().written(), "{")) {
    return "an unquoted { starts a mapping; put the whole value in quotes";
  }
  if (wants(Shape::kInt) && value.is_string()) return HintForNumber(value.text(), wanted);
  if (wants(Shape::kInt) && value.is_number()) return "write a whole number, with no decimal point";
  if (wanted.item && (wanted.item->kinds & Shape::kString) != 0 && value.is_string()) {
    return absl::StrCat("write [", value.origin().written(), "]");
  }
  return "write it as " + Sketch(wanted);
}

}  // namespace tronc
