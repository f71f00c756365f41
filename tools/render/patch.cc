#include "tools/render/patch.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "schema/base/text.h"
#include "tools/host/console.h"
#include "tools/render/diff_outline.h"

namespace tronc {
namespace {

// git applies a patch only below the directory that it runs in.
void PrintFilePatches(const std::vector<FilePatch>& files) {
  const std::filesystem::path here = Disk().Identity(".");
  std::filesystem::path base = here;
  for (const FilePatch& file : files) {
    while (base.has_relative_path() && !file.path.starts_with(base.string() + "/"))
      base = base.parent_path();
  }
  for (const FilePatch& file : files)
    Print(UnifiedDiff(file, std::filesystem::path(file.path).lexically_relative(base).string()));
  if (base == here) return;
  PrintNote(absl::StrCat("git applies no patch outside its directory, so use `git -C ",
                         base.lexically_relative(here).string(), " apply < PATCH`"));
}

using NamesByReason = std::map<std::string, std::vector<std::string>>;

void PrintLeftActions(string_view heading, const NamesByReason& groups, bool verbose) {
  constexpr size_t kMostNames = 10;
  if (!groups.empty()) PrintError(absl::StrCat(heading, "\n"));
  for (const auto& [reason, names] : groups) {
    PrintError(absl::StrCat("  ", Printable(reason), "\n"));
    const size_t shown = verbose ? names.size() : std::min(names.size(), kMostNames);
    for (size_t i = 0; i < shown; ++i) PrintError(absl::StrCat("    ", Printable(names[i]), "\n"));
    if (shown < names.size())
      PrintError(absl::StrCat("    and ", names.size() - shown, " more, which -v lists\n"));
  }
}

}  // namespace

void PrintMovePatch(const MovePatch& patch, bool verbose) {
  PrintFilePatches(patch.files);
  PrintError(patch.files.empty()
                 ? "The patch is empty: it moves no action.\n"
                 : absl::StrCat("The patch moves ", Count(patch.moved.size(), "action"), " in ",
                                Count(patch.files.size(), "file"), ".\n"));
  if (const auto unchecked = std::ranges::count(patch.moved, true, &ActionDiff::images_unchecked))
    PrintError(ImagesNote(unchecked) + "\n");
  NamesByReason not_ready;
  for (const ActionDiff* action : patch.not_ready)
    not_ready[absl::StrCat(ReadinessName(action->readiness.value_or(Readiness::kUnknown)), ": ",
                           action->cause)]
        .push_back(action->Name());
  PrintLeftActions("Not ready, so not moved: " + Count(patch.not_ready.size(), "action"), not_ready,
                   verbose);
  NamesByReason unedited;
  for (const auto& [action, why] : patch.unedited) unedited[why].push_back(action->Name());
  PrintLeftActions("Ready, but not safe to edit: " + Count(patch.unedited.size(), "action"),
                   unedited, /*verbose=*/true);
}

void PrintRepairPatch(const RepairPatch& patch) {
  PrintFilePatches(patch.files);
  PrintError(patch.files.empty()
                 ? "The patch is empty: it repairs no fault.\n"
                 : absl::StrCat("The patch repairs ", Count(patch.repaired, "fault"), " in ",
                                Count(patch.files.size(), "file"), ".\n"));
  for (const std::string& why : patch.refusals) PrintError("Not edited: " + Printable(why) + "\n");
  if (patch.remaining > 0)
    PrintError(absl::StrCat("That leaves ", Count(patch.remaining, "fault"),
                            ", which `tronc validate` then shows.\n"));
}

}  // namespace tronc
