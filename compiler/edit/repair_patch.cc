#include "compiler/edit/repair_patch.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/driver/validate.h"

namespace tronc {
namespace {

struct FileRepairs {
  std::string path;  // As a diagnostic has it.
  std::map<size_t, const Diagnostic*> by_offset;
};

using RepairsByFile = std::map<std::string, FileRepairs>;

size_t CountFaults(const std::vector<Diagnostic>& diagnostics) {
  return diagnostics.size() -
         std::ranges::count(diagnostics, Severity::kNote, &Diagnostic::severity);
}

// A repair keeps the lines where they are, so a fault is known by its rule, line and message.
std::set<std::string> FindFailedRepairs(const FileSystem& files, const RepairsByFile& repairs,
                                        const std::vector<Diagnostic>& before,
                                        const std::vector<Diagnostic>& after) {
  const auto key = [&](const Diagnostic& fault) {
    return std::tuple(files.Identity(fault.location.file), fault.location.line, fault.fingerprint);
  };
  // How many of each may remain.
  std::map<decltype(key({})), int> allowed;
  for (const Diagnostic& fault : before) allowed[key(fault)] += fault.fix ? 0 : 1;
  std::set<std::string> failed;
  for (const Diagnostic& fault : after) {
    const auto place = key(fault);
    const auto known = allowed.find(place);
    // Any other new fault was only hidden, as a pod that is too large is by `mem: 128Gi`.
    const bool bad = known != allowed.end() ? --known->second < 0
                                            : fault.rule == Describe(Rule::kSyntax).id ||
                                                  fault.rule == Describe(Rule::kDuplicateKey).id;
    if (bad && repairs.contains(std::get<0>(place))) failed.insert(std::get<0>(place));
  }
  return failed;
}

}  // namespace

absl::StatusOr<RepairPatch> PatchFaults(const ProjectState& project,
                                        const std::shared_ptr<const FileSystem>& files,
                                        const ValidateOptions& options,
                                        const std::vector<Diagnostic>& diagnostics) {
  RepairsByFile repairs;
  for (const Diagnostic& fault : diagnostics) {
    if (!fault.fix) continue;
    FileRepairs& file = repairs[files->Identity(fault.location.file)];
    file.path = fault.location.file;
    file.by_offset.emplace(fault.fix->offset, &fault);
  }
  RepairPatch result{.remaining = CountFaults(diagnostics)};
  for (const auto& [identity, file] : repairs) {
    absl::StatusOr<FilePatch> patch = StartPatch(*files, file.path);
    if (!patch.ok()) {
      result.refusals.emplace_back(patch.status().message());
      continue;
    }
    for (const auto& [offset, fault] : file.by_offset) {
      if (fault->fix) patch->edits.push_back(*fault->fix);
    }
    result.files.push_back(*std::move(patch));
  }
  // A second round only counts what remains without the files that failed.
  for (int round = 0; round < 2 && !result.files.empty(); ++round) {
    const auto after =
        Validate(ProjectState(project.inputs(), WithPatches(files, result.files)), options);
    if (!after.ok()) return after.status();
    result.remaining = CountFaults(after->diagnostics);
    if (round > 0) break;
    const auto failed = FindFailedRepairs(*files, repairs, diagnostics, after->diagnostics);
    const size_t dropped = std::erase_if(result.files, [&](const FilePatch& patch) {
      if (!failed.contains(patch.path)) return false;
      result.refusals.push_back("the repairs would not fix " + repairs[patch.path].path +
                                "; edit it by hand");
      return true;
    });
    if (dropped == 0) break;
    result.remaining = CountFaults(diagnostics);
  }
  for (const FilePatch& patch : result.files) result.repaired += patch.edits.size();
  return result;
}

}  // namespace tronc
