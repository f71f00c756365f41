#include "compiler/workspace/service_files.h"

#include "schema/io/reader.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

std::string SecretFile(string_view name) { return absl::StrCat("secrets/", name, ".json"); }

}  // namespace

const std::string& ServiceFiles::Use(string_view directory, string_view name) {
  return *paths_.insert(workspace_.Path(directory, name)).first;
}

Node ServiceFiles::Read(string_view directory, string_view name, Workspace::Decoder decode,
                        Findings& findings) {
  if (const auto known = sound_.find({directory, name}); known != sound_.end())
    return known->second;
  if (!directory.empty() && !IsPlainFileName(directory)) return {};
  Findings faults;
  const Node value = workspace_.Read(Use(directory, name), decode, faults);
  // One may be about a misnamed file that was meant to be this one.
  for (const Finding& fault : faults.all()) {
    if (fault.place.origin) paths_.insert(fault.place.origin.file->path());
  }
  if (faults.size() == 0) sound_[{names_.Text(directory).text(), names_.Text(name).text()}] = value;
  findings.Adopt(faults);
  return value;
}

Node ServiceFiles::Read(string_view directory, string_view name, const Shape& shape,
                        Findings& findings) {
  const auto conform = [&](const Node& file, Arena& arena, Findings& faults) {
    if (!file.has_value()) return file;
    const Node path(file.origin().file->path(), {file.origin().file});
    return Conform({path, file}, shape, arena, faults);
  };
  return Read(directory, name, conform, findings);
}

Node ServiceFiles::ReadUnshared(string_view directory, string_view name, Arena& arena,
                                Findings& findings) {
  if (!IsPlainFileName(directory)) return {};
  const Reader reader(workspace_.files(), workspace_.sources(), arena, findings);
  return unshared_.emplace_back(reader.ReadConfig(Use(directory, name)));
}

bool ServiceFiles::HasSecret(string_view owner, string_view name) {
  return IsPlainFileName(owner) && IsPlainFileName(name) &&
         workspace_.files().Kind(Use(owner, SecretFile(name))) != FileKind::kMissing;
}

Node ServiceFiles::ReadSecret(string_view owner, string_view name, Findings& findings) {
  if (!IsPlainFileName(owner) || !IsPlainFileName(name)) return {};
  return Read(owner, SecretFile(name), shapes::Any(), findings);
}

bool ServiceFiles::HasService(string_view name) {
  return IsPlainFileName(name) && workspace_.files().Kind(Use("", name)) != FileKind::kMissing;
}

const std::vector<DirectoryEntry>& ServiceFiles::ListServices() {
  listed_.push_back(workspace_.root());
  return workspace_.ListRoot();
}

std::vector<DirectoryEntry> ServiceFiles::ListService(string_view name) {
  if (!IsPlainFileName(name)) return {};
  return workspace_.files()
      .List(listed_.emplace_back(workspace_.Path("", name)))
      .value_or(std::vector<DirectoryEntry>());
}

}  // namespace tronc
