#include "tools/host/kustomization.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "schema/io/reader.h"
#include "schema/io/writer.h"
#include "tools/host/stamp.h"

namespace tronc {

std::set<std::string> ReadKustomization(const std::string& directory) {
  const Disk disk;
  const std::string path = JoinPath(directory, kKustomization);
  if (disk.Kind(path) != FileKind::kFile) return {};
  Sources sources;
  Arena arena;
  Findings left_to_kustomize;
  const Node documents = Reader(disk, sources, arena, left_to_kustomize)
                             .ReadDocuments(path, {.dialect = Dialect::kKubectl});
  std::set<std::string> names;
  for (const Node& document : documents.items()) {
    for (const Node& name : document["resources"].items())
      names.emplace(absl::StripPrefix(name.text(), "./"));
  }
  return names;
}

std::optional<std::string> NameReferencesText(const std::set<std::string>& names) {
  const auto is = [](string_view start) {
    return [start](const std::string& name) { return absl::StartsWith(name, start); };
  };
  if (std::ranges::none_of(names, is("cronworkflow-")) ||
      std::ranges::none_of(names, is("serviceaccount-")))
    return std::nullopt;
  return AddStamp({"this directory"}, kNameReferences,
                  R"(# If Kustomize renames an account, this has the workflows follow.
nameReference:
- kind: ServiceAccount
  fieldSpecs:
  - {kind: CronWorkflow, path: spec/workflowSpec/serviceAccountName}
  - {kind: CronWorkflow, path: spec/workflowSpec/templates/serviceAccountName}
)");
}

std::string KustomizationText(const std::set<std::string>& names) {
  Arena arena;
  std::string text;
  AppendYaml(arena.Map({{"apiVersion", "kustomize.config.k8s.io/v1beta1"},
                        {"kind", "Kustomization"},
                        {"configurations",
                         NameReferencesText(names) ? arena.List({kNameReferences}) : Node()},
                        {"resources", arena.Strings(names)}}),
             text);
  return AddStamp({"this directory"}, kKustomization, text);
}

}  // namespace tronc
