// A patch goes to standard output, and what it does and leaves undone to standard error.
#pragma once

#include "compiler/edit/move_patch.h"
#include "compiler/edit/repair_patch.h"

namespace tronc {

// The file's part of a unified diff, under the name `path`.
std::string UnifiedDiff(const FilePatch& file, const std::string& path);

// Unless `verbose`, it names only the first few actions for each reason.
void PrintMovePatch(const MovePatch& patch, bool verbose);
void PrintRepairPatch(const RepairPatch& patch);

}  // namespace tronc
