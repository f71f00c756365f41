#include "system_config/load.h"

#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "schema/base/flag_sources.h"
#include "schema/base/suggest.h"
#include "schema/base/text.h"
#include "schema/io/json_reader.h"
#include "schema/io/reader.h"
#include "system_config/spark_site.h"

namespace tronc {
namespace {

struct SystemFiles {
  std::vector<std::string> json;      // With what cannot be reached, which reading will report.
  std::vector<std::string> misnamed;  // They look like config, and PaaSTA passes over them.
  // Stops a loop of symbolic links, and one file from clashing with a link to itself.
  std::set<std::string> seen;
};

bool LooksLikeSystemFile(string_view name) {
  if (name == kSparkSiteFile || name == kGpuPoolsFile) return false;
  return absl::EndsWithIgnoreCase(name, ".yaml") || absl::EndsWithIgnoreCase(name, ".yml") ||
         absl::EndsWithIgnoreCase(name, ".json");
}

// Such as macOS's ._a.json, an editor's lock or Jupyter's checkpoints. A mounted ConfigMap keeps
// its files in `..data`, but has a visible link to each. PaaSTA does read a plain `.name.json`.
bool IsLeftByTool(const std::string& name, FileKind kind) {
  return name.starts_with('.') &&
         (kind != FileKind::kFile || !name.ends_with(".json") || !absl::ascii_isalnum(name[1]));
}

absl::Status FindSystemFiles(const FileSystem& files, const std::string& directory,
                             SystemFiles& found) {
  if (!found.seen.insert(files.Identity(directory)).second) return absl::OkStatus();
  const auto entries = files.List(directory);
  if (!entries.ok()) {
    return absl::UnavailableError(
        absl::StrCat("cannot read ", directory, ": ", entries.status().message()));
  }
  for (const auto& [name, kind, may_be_link] : *entries) {
    if (IsLeftByTool(name, kind)) continue;
    std::string path = JoinPath(directory, name);
    if (kind == FileKind::kDirectory) {
      if (absl::Status status = FindSystemFiles(files, path, found); !status.ok()) return status;
    } else if (kind == FileKind::kBrokenLink || kind == FileKind::kUnreachable) {
      found.json.push_back(std::move(path));
    } else if (name.ends_with(".json")) {
      if (found.seen.insert(files.Identity(path)).second) found.json.push_back(std::move(path));
    } else if (LooksLikeSystemFile(name)) {
      found.misnamed.push_back(std::move(path));
    }
  }
  return absl::OkStatus();
}

Node MergeDeeply(const Node& first, const Node& second, Arena& arena, Findings& findings) {
  std::vector<Entry> merged(first.entries().begin(), first.entries().end());
  absl::flat_hash_map<string_view, size_t> places;
  for (size_t i = 0; i < merged.size(); ++i) places.emplace(merged[i].key.text(), i);
  bool intact = first.intact() && second.intact();
  for (const auto& [key, value] : second.entries()) {
    const auto place = places.find(key.text());
    if (place == places.end()) {
      merged.push_back({key, value});
    } else if (Entry& earlier = merged[place->second]; earlier.value.is_map() && value.is_map()) {
      earlier.value = MergeDeeply(earlier.value, value, arena, findings);
      intact = intact && earlier.value.intact();
    } else {
      intact = false;
      findings
          .Report(Rule::kSystemKeyRepeated, key.origin(), Quote(key.text()),
                  " is set in two files of the system config")
          .Related(earlier.key.origin(), "also set here")
          .Help("no file overrides another; keep one of the two");
    }
  }
  return arena.Map(merged).At(first.origin().Or(second.origin())).Partial(!intact);
}

Node MergeFile(const Node& merged, const Node& file, Arena& arena, Findings& findings) {
  if (file.has_value() && !file.is_map()) {
    findings
        .Report(Rule::kWrongType, file.origin(), "a system config file must hold a mapping, not ",
                DescribeType(file.type()))
        .Help("write {\"key\": value}");
    return MergeDeeply(merged, Node::Invalid(file.origin()), arena, findings);
  }
  return MergeDeeply(merged, file, arena, findings);
}

Entry ReadOverride(string_view text, Sources& sources, Arena& arena) {
  const string_view key = text.substr(0, text.find('='));
  const SourceFile& file =
      sources.Add(absl::StrCat(kSetPrefix, key), std::string(text.substr(key.size() + 1)));
  const Origin whole{&file, 0, static_cast<uint32_t>(file.text().size())};
  Findings not_json;
  const Node value = ReadJson(file, {}, arena, not_json);
  return {arena.Text(key).At(whole), value.invalid() ? Node(file.text(), whole) : value};
}

// A file may hold keys for the rest of PaaSTA, but an override is meant for tronc.
void CheckOverrideKey(const Node& key, Findings& findings) {
  const Shape& shape = SystemConfigShape();
  Speller speller(key.text(), 2);
  for (const Field& field : shape.fields) speller.Consider(field.key);
  if (speller.Suggestion()) return;  // Known, or a near miss, which ReadSystemConfig reports.
  Finding& finding =
      findings.Report(Rule::kSystemKeyMisspelt, key.origin(), "the system config key ",
                      Quote(key.text()), " has no effect on tronc");
  const string_view top = key.text().substr(0, key.text().find('.'));
  if (shape.FindField(top) != nullptr) {
    finding.Help("only a whole top-level key can be set; give all of its value as JSON: ", top,
                 "={...}");
  } else {
    finding.Suggest(DidYouMean(top, shape.fields, &Field::key),
                    "`tronc schema system --format markdown` lists the keys that tronc reads");
  }
}

absl::StatusOr<Node> ReadMerged(const FileSystem& files, const std::string& path, Sources& sources,
                                Arena& arena, Findings& findings) {
  const Reader reader(files, sources, arena, findings);
  if (files.Kind(path) != FileKind::kDirectory) {
    const Node file = reader.ReadNamedConfig(path);
    if (file.absent()) return absl::NotFoundError("the system config " + path + " does not exist");
    return MergeFile({}, file, arena, findings);
  }
  SystemFiles found;
  if (absl::Status status = FindSystemFiles(files, path, found); !status.ok()) return status;
  for (const std::string& file : found.misnamed) {
    findings
        .Report(Rule::kMisnamedFile, {&sources.Add(file, "")}, file,
                " is not read: only the *.json files of a system config directory are")
        .Help("move its keys to a .json file, or move it out of the directory");
  }
  Node merged;
  for (const std::string& file : found.json) {
    merged = MergeFile(merged, reader.ReadConfig(file), arena, findings);
  }
  if (found.json.empty()) {
    return absl::NotFoundError("the system config directory " + path +
                               " holds no .json file; name a YAML file directly");
  }
  return merged;
}

}  // namespace

absl::StatusOr<SystemConfig> LoadSystemConfig(const FileSystem& files, const std::string& path,
                                              std::span<const std::string> overrides,
                                              Sources& sources, Arena& arena, Findings& findings) {
  absl::StatusOr<Node> merged = Node();
  if (!path.empty()) merged = ReadMerged(files, path, sources, arena, findings);
  if (!merged.ok()) return merged.status();
  for (const std::string& text : overrides) {
    if (text.find('=') == std::string::npos || text[0] == '=') {
      return absl::InvalidArgumentError("--set takes KEY=VALUE, not " + Quote(text));
    }
    merged = arena.With(*merged, {ReadOverride(text, sources, arena)});
  }
  for (const auto& [key, value] : merged->entries()) {
    if (key.origin() && IsFromSet(key.origin().file->path())) CheckOverrideKey(key, findings);
  }
  return ReadSystemConfig(*merged, !path.empty(), arena, findings);
}

}  // namespace tronc
