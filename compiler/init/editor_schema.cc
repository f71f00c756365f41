#include "compiler/init/editor_schema.h"

#include "compiler/soa/config.h"
#include "schema/io/writer.h"
#include "schema/shape/describe.h"
#include "system_config/system_config.h"

namespace tronc {
namespace {

std::string TitledText(string_view title, const Node& schema, Arena& arena) {
  std::vector<Entry> entries = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                                {"title", title}};
  entries.insert(entries.end(), schema.entries().begin(), schema.entries().end());
  std::string text;
  AppendJson(arena.Map(entries), text);
  return text + "\n";
}

}  // namespace

std::string TronSchemaText(const Profile& profile) {
  Arena arena;
  const Node templates =
      arena.Map({{"^_", arena.Map({{"type", "object"}, {"description", "A template."}})}});
  const Node schema = arena.With(
      ToJsonSchema(shapes::MapOf(profile.paasta ? OfferedJobShape(profile)
                                                : OfferedJobShape(profile).OrNull()),
                   arena),
      {{"patternProperties", templates},
       {"definitions", arena.Map({{"part", ToJsonSchema(OfferedActionShape(profile), arena)}})}});
  return TitledText("tron-<cluster>.yaml", schema, arena);
}

std::string SystemSchemaText() {
  Arena arena;
  return TitledText("tronc system config", ToJsonSchema(SystemConfigShape(), arena), arena);
}

}  // namespace tronc
