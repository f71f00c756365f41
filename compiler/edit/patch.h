// Edits to a tree's files, as data.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/io/file_system.h"
#include "tronc/diagnostic.h"

namespace tronc {

struct FilePatch {
  std::string path;  // Its FileSystem::Identity, so never a symbolic link.
  std::string text;  // As it is saved, but for a byte order mark.
  bool has_bom = false;
  std::vector<TextEdit> edits;  // In order, and apart.
};

// With no edits yet. Fails for UTF-16, which a patch cannot hold.
absl::StatusOr<FilePatch> StartPatch(const FileSystem& files, const std::string& path);

// The files as they would be once patched, by whichever path they are reached.
std::shared_ptr<const FileSystem> WithPatches(std::shared_ptr<const FileSystem> files,
                                              const std::vector<FilePatch>& patches);

}  // namespace tronc
