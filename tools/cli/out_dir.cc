#include "tools/cli/out_dir.h"

#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/soa/selection.h"
#include "schema/arena.h"
#include "schema/hash.h"
#include "schema/io/file_system.h"
#include "schema/io/limits.h"
#include "schema/io/writer.h"
#include "schema/text.h"
#include "tools/cli/file_batch.h"

namespace tronc {
namespace {

constexpr const char* kKustomization = "kustomization.yaml";
constexpr string_view kStampStart = "# Written by tronc for ";

// The stamp ties the text to the file's name, so a copy or an edit is no longer tronc's to remove.
std::string Stamped(string_view name, string_view subject, string_view text) {
  return absl::StrCat(kStampStart, Printable(subject), " (",
                      Md5Hex(absl::StrCat(name, "\n", text)).substr(0, 12), ")\n", text);
}

// The subject of a file that tronc wrote, and that is as it was then.
std::optional<std::string> ReadStamp(const std::string& directory, const std::string& name) {
  const absl::StatusOr<std::string> text =
      Disk().Read(JoinPath(directory, name), kInventoryLimits.bytes);
  if (!text.ok() || !text->starts_with(kStampStart.data())) return std::nullopt;
  const string_view whole = *text;
  const string_view line = whole.substr(0, whole.find('\n'));
  const string_view subject = absl::StripPrefix(line.substr(0, line.rfind(" (")), kStampStart);
  if (line.size() == whole.size() ||
      Stamped(name, subject, whole.substr(line.size() + 1)) != whole) {
    return std::nullopt;
  }
  return std::string(subject);
}

bool Covers(const Selection& selection, string_view subject) {
  std::vector<Selector> selectors;
  for (const std::string& text : selection.selectors)
    selectors.push_back(Selector::Parse(text).value_or(Selector()));
  for (const std::string& name : selection.services)
    selectors.push_back({.service = NormalPath(name)});
  std::vector<string_view> parts = absl::StrSplit(subject, '.');
  parts.resize(3, "*");
  return selectors.empty() || FileSelection(selectors, parts[0], "").HasAction(parts[1], parts[2]);
}

std::string FileName(const Document& document, Format format) {
  // Names may be as long as a file's, and the ending needs room too.
  constexpr size_t kLongestStem = 240;
  std::string stem = document.name;
  if (!document.kind.empty()) stem = absl::StrCat(absl::AsciiStrToLower(document.kind), "-", stem);
  if (stem.size() > kLongestStem) stem = stem.substr(0, kLongestStem - 32) + Md5Hex(stem);
  return stem + (format == Format::kJson ? ".json" : ".yaml");
}

absl::Status AddKustomization(const std::string& directory, const std::set<std::string>& names,
                              FileBatch& batch) {
  const std::string path = JoinPath(directory, kKustomization);
  if (Disk().Kind(path) != FileKind::kMissing && !ReadStamp(directory, kKustomization)) {
    return absl::FailedPreconditionError(path + " is not as tronc wrote it; move it away first");
  }
  Arena arena;
  std::string text;
  AppendYaml(arena.Map({{"apiVersion", "kustomize.config.k8s.io/v1beta1"},
                        {"kind", "Kustomization"},
                        {"resources", arena.Strings(names)}}),
             text);
  return batch.Add(path, Stamped(kKustomization, "this directory", text));
}

// Sorts the files of earlier runs into those that stay and those that go.
std::vector<std::string> FindStale(const OutDir& out, const Selection& selection,
                                   std::set<std::string>& names) {
  std::vector<std::string> stale;
  for (const DirectoryEntry& entry :
       Disk().List(out.path).value_or(std::vector<DirectoryEntry>())) {
    if (names.contains(entry.name) || entry.name == kKustomization) continue;
    const std::optional<std::string> subject = ReadStamp(out.path, entry.name);
    if (!subject) continue;
    // Jobs outside the selection may use a service account too.
    const bool partial = !selection.selectors.empty() || !selection.services.empty();
    const bool shared = partial && entry.name.starts_with("serviceaccount-");
    if (out.prune && !shared && Covers(selection, *subject)) {
      stale.push_back(JoinPath(out.path, entry.name));
    } else {
      names.insert(entry.name);
    }
  }
  return stale;
}

}  // namespace

absl::Status WriteOutDir(const OutDir& out, std::span<const Document> documents, Format format,
                         const Selection& selection) {
  std::error_code error;
  std::filesystem::create_directories(out.path, error);
  if (error) return absl::UnavailableError("cannot create " + out.path + ": " + error.message());

  FileBatch batch;
  std::set<std::string> names;
  for (const Document& document : documents) {
    const std::string& name = *names.insert(FileName(document, format)).first;
    const std::string text =
        format == Format::kYaml ? Stamped(name, document.subject, document.text) : document.text;
    if (absl::Status status = batch.Add(JoinPath(out.path, name), text); !status.ok())
      return status;
  }
  const std::vector<std::string> stale =
      out.prune || out.kustomize ? FindStale(out, selection, names) : std::vector<std::string>();
  absl::Status status = out.kustomize ? AddKustomization(out.path, names, batch) : absl::OkStatus();
  if (status.ok()) status = batch.Commit();
  if (!status.ok()) return status;
  for (const std::string& path : stale) {
    std::filesystem::remove(path, error);
    if (error) return absl::UnavailableError("cannot remove " + path + ": " + error.message());
  }
  return absl::OkStatus();
}

}  // namespace tronc
