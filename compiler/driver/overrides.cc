#include "compiler/driver/overrides.h"

#include <algorithm>

#include "compiler/report/secrets.h"
#include "compiler/soa/config.h"
#include "schema/base/flag_sources.h"
#include "schema/io/writer.h"
#include "schema/io/yaml_reader.h"

namespace tronc {
namespace {

struct OverridePath {
  std::vector<string_view> keys;
  const Shape* shape = nullptr;  // Of the value. Null if it may be anything.
};

// Labels, resources and Spark's settings have dots in their names, so the shapes say where a key
// ends.
OverridePath SplitOverrideKey(string_view rest) {
  OverridePath path{.shape = &ActionTable(kKubernetesProfile).shape()};
  for (;;) {
    const string_view first = rest.substr(0, rest.find('.'));
    const Shape* outer = path.shape;
    const bool is_free = outer == nullptr || outer->kinds == Shape::kAny ||
                         (outer->value != nullptr && outer->value->kinds == Shape::kAny);
    const bool has_parts = is_free
                               ? path.keys.back() != "labels" && path.keys.back() != "annotations"
                               : outer->FindField(first) != nullptr;
    const bool has_room = path.keys.size() < kConfigLimits.depth;
    const string_view key = path.keys.emplace_back(has_parts && has_room ? first : rest);
    const Field* field = is_free ? nullptr : outer->FindField(key);
    path.shape = field != nullptr ? &field->shape : is_free ? nullptr : outer->value.get();
    if (key.size() == rest.size()) return path;
    rest.remove_prefix(key.size() + 1);
  }
}

bool MeansMoreThanText(const Node& value, string_view typed, const Shape* shape) {
  const bool may_be_text = shape == nullptr || (shape->kinds & Shape::kString) != 0;
  // YAML would make 10 of `012`, 750 of `12:30`, and false of `NO`.
  if (may_be_text && (value.is_number() || value.is_bool()) && CompactJson(value) != typed)
    return false;
  if (shape == nullptr || !may_be_text) return !value.invalid();
  if (value.is_number()) return (shape->kinds & (Shape::kInt | Shape::kFloat)) != 0;
  if (value.is_list()) return (shape->kinds & Shape::kList) != 0;
  return std::ranges::any_of(value.entries(), [&](const Entry& entry) {
    return (shape->kinds & Shape::kMap) != 0 &&
           (!shape->text_unless_keyed || shape->FindField(entry.key.text()) != nullptr);
  });
}

// Where a string may stand, `007`, `no` and `a #b` are the text that was typed.
Node ReadOverrideValue(const SourceFile& file, const Shape* shape, Arena& arena) {
  const Origin whole{&file, 0, static_cast<uint32_t>(file.text().size())};
  Findings not_yaml;
  const Node documents = ReadYaml(file, {}, arena, not_yaml);
  const bool is_yaml = documents.items().size() == 1 && not_yaml.size() == 0 &&
                       MeansMoreThanText(documents.items()[0], file.text(), shape);
  return is_yaml ? documents.items()[0] : Node(file.text(), whole);
}

Node WithValueAt(const Node& map, std::span<const string_view> keys, const Node& value,
                 Arena& arena) {
  if (keys.empty()) return value;
  const Node inner = WithValueAt(map[keys[0]], keys.subspan(1), value, arena);
  return arena
      .With(map.is_map() ? map : Node::Map({}), {{arena.Text(keys[0]).At(value.origin()), inner}})
      .At(value.origin());
}

}  // namespace

Overrides::Overrides(const std::map<std::string, std::string>& given) {
  for (const auto& [key, text] : given) {
    const SourceFile& file = sources_.Add(absl::StrCat(kWithPrefix, key), text);
    if (const std::string whole = absl::StrCat(key, "=", text); MaskText(whole) != whole)
      file.Conceal();
    const OverridePath path = SplitOverrideKey(key);
    keys_ = WithValueAt(keys_, path.keys, ReadOverrideValue(file, path.shape, arena_), arena_);
  }
}

}  // namespace tronc
