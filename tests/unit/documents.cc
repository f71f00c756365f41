#include "tests/unit/documents.h"

#include <ostream>

#include "schema/io/json_reader.h"
#include "schema/io/writer.h"
#include "schema/io/yaml_reader.h"

namespace tronc {

Node Documents::Yaml(string_view text, const ReadOptions& options) {
  const Node all = ReadYaml(sources.Add("test.yaml", std::string(text)), options, arena, findings);
  if (all.invalid()) return all;
  return all.empty() ? Node::Null() : all.items()[0];
}

Node Documents::Json(string_view text, const ReadOptions& options) {
  return ReadJson(sources.Add("test.json", std::string(text)), options, arena, findings);
}

std::vector<std::string> Documents::Reported() const {
  std::vector<std::string> reported;
  for (const Finding& finding : findings.all()) {
    const Position at = finding.place.origin.position();
    reported.push_back(absl::StrCat(Describe(finding.rule).id, " ", at.line, ":", at.column));
  }
  return reported;
}

void PrintTo(const Node& node, std::ostream* out) {
  *out << (node.absent() ? "(absent)" : node.invalid() ? "(invalid)" : CompactJson(node));
}

}  // namespace tronc
