#include "compiler/workspace/workspace.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "schema/io/reader.h"

namespace tronc {

std::string Workspace::Path(string_view directory, string_view name) const {
  return JoinPath(root_,
                  directory.empty() ? std::string(name) : absl::StrCat(directory, "/", name));
}

Workspace::ParsedFile& Workspace::Find(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return parsed_[path];
}

// As MASTER.yml or Service.yaml, whose settings would be lost in silence.
void Workspace::ReportNearMiss(const std::string& missing, Findings& findings) {
  const std::filesystem::path path = missing;
  const std::string directory = path.has_parent_path() ? path.parent_path().string() : ".";
  const std::string wanted = path.filename().string();
  for (const DirectoryEntry& entry :
       files_.List(directory).value_or(std::vector<DirectoryEntry>())) {
    if (!absl::EqualsIgnoreCase(absl::StrReplaceAll(entry.name, {{".yml", ".yaml"}}), wanted))
      continue;
    findings
        .Report(Rule::kMisnamedFile, {&sources_.Add(JoinPath(directory, entry.name), "")},
                entry.name, " is not read under that name, so its settings do not apply")
        .Help("rename it to ", wanted)
        .Loses();
  }
}

Node Workspace::Read(const std::string& path, Decoder decode, Findings& findings) {
  ParsedFile& file = Find(path);
  if (const std::lock_guard lock(file.loading); !file.loaded) {
    const Node written = Reader(files_, sources_, file.arena, file.findings).ReadConfig(path);
    if (written.absent() && path.ends_with(".yaml")) ReportNearMiss(path, file.findings);
    file.value = decode(written, file.arena, file.findings);
    file.loaded = true;
  }
  findings.Adopt(file.findings);
  return file.value;
}

const std::vector<DirectoryEntry>& Workspace::ListRoot() {
  std::call_once(listed_, [this] {
    root_entries_ = files_.List(root_).value_or(std::vector<DirectoryEntry>());
  });
  return root_entries_;
}

}  // namespace tronc
