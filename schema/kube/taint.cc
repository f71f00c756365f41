#include "schema/kube/taint.h"

#include <algorithm>

namespace tronc {

Taint Taint::FromNode(const Node& node) {
  if (node.is_map()) {
    return {node["key"].text(), node["value"].text(), node["effect"].text(), node.origin()};
  }
  const auto after = [](string_view text, size_t mark) {
    return mark == string_view::npos ? string_view() : text.substr(mark + 1);
  };
  const size_t colon = node.text().rfind(':');
  const string_view pair = node.text().substr(0, colon);
  const size_t equals = pair.find('=');
  return {pair.substr(0, equals), after(pair, equals), after(node.text(), colon), node.origin()};
}

std::string Taint::ToString() const {
  return absl::StrCat(key, value.empty() ? "" : "=", value, ":", effect);
}

Node Taint::ToNode(Arena& arena) const {
  return arena.Map({{"key", key}, {"value", Node(value).UnlessEmpty()}, {"effect", effect}})
      .At(origin);
}

Node Taint::ToToleration(Arena& arena) const {
  return arena.Map({{"key", Node(key, origin)}, {"operator", "Exists"}, {"effect", effect}})
      .At(origin);
}

Toleration Toleration::FromNode(const Node& node) {
  return {.key = node["key"].text(),
          .any_value = node["operator"].text() == "Exists",
          .value = node["value"].text(),
          .effect = node["effect"].text()};
}

// Without Exists the values must be equal, so a bare key matches only a taint with no value.
bool Toleration::Tolerates(const Taint& taint) const {
  return (effect.empty() || effect == taint.effect) && (key.empty() || key == taint.key) &&
         (any_value || value == taint.value);
}

bool Tolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& t) { return t.Tolerates(taint); });
}

Node CanonicalToleration(const Node& written, Arena& arena) {
  std::vector<Entry> entries;
  for (const string_view key : {"key", "operator", "value", "effect", "tolerationSeconds"}) {
    if (const Entry* entry = written.Find(key)) entries.push_back(*entry);
  }
  return arena.Map(entries).At(written.origin());
}

Shape EffectShape() { return shapes::OneOf({kNoSchedule, kPreferNoSchedule, kNoExecute}); }

Shape TolerationShape() {
  using namespace shapes;
  return Object({
      {"key", String(), "The taint's key.", "any key"},
      {"operator", OneOf({"Exists", "Equal"}), "`Exists` accepts any value.", "`Equal`"},
      {"value", String(), "The taint's value."},
      {"effect", EffectShape(), "The taint's effect.", "any effect"},
      {"tolerationSeconds", Int(), "How long to stay after a `NoExecute` taint appears."},
  });
}

}  // namespace tronc
