#pragma once

#include "compiler/diff/diff.h"
#include "compiler/edit/patch.h"

namespace tronc {

// The edits that move the ready actions of a dry run. It points into that run's Diff.
struct MovePatch {
  struct Unedited {
    const ActionDiff* action;
    std::string why;
  };

  std::vector<FilePatch> files;
  std::vector<const ActionDiff*> moved;
  std::vector<const ActionDiff*> not_ready;
  std::vector<Unedited> unedited;  // Ready, but with no safe edit.
};

// `dry_run` compared `project`, which reads `files`, with itself, and shows secrets. A file is
// edited only if the patched text compiles to what the dry run found, and changes no other action.
absl::StatusOr<MovePatch> PatchMove(const ProjectState& project,
                                    const std::shared_ptr<const FileSystem>& files,
                                    const Selection& selection, const Diff& dry_run);

}  // namespace tronc
