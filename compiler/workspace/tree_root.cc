#include "compiler/workspace/tree_root.h"

#include <algorithm>

#include "compiler/workspace/discovery.h"
#include "compiler/workspace/settings.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr int kDeepestTree = 3;

std::vector<DirectoryEntry> EntriesOf(const FileSystem& files, const std::string& directory) {
  return files.List(directory).value_or(std::vector<DirectoryEntry>());
}

bool HoldsTronFile(const FileSystem& files, const std::string& directory) {
  return std::ranges::any_of(EntriesOf(files, directory), [](const DirectoryEntry& entry) {
    return ClusterOfFile(entry.name).has_value() || entry.name == kSharedTronFile;
  });
}

std::string ParentOf(const std::string& path) { return NormalPath(path + "/.."); }

}  // namespace

std::string FindTreeAbove(const FileSystem& files, std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    std::string directory =
        files.Kind(path) == FileKind::kDirectory ? NormalPath(path) : ParentOf(path);
    for (int depth = 0; depth < kDeepestTree; ++depth, directory = ParentOf(directory)) {
      if (files.Kind(JoinPath(directory, kSettingsFile)) == FileKind::kFile) return directory;
      if (HoldsTronFile(files, directory)) return ParentOf(directory);
      const auto is_service = [&](const DirectoryEntry& entry) {
        return HoldsTronFile(files, JoinPath(directory, entry.name));
      };
      if (std::ranges::any_of(EntriesOf(files, directory), is_service)) return directory;
      if (directory == ".") break;
    }
  }
  return "";
}

absl::StatusOr<std::string> FindTreeBelow(const FileSystem& files) {
  std::vector<std::string> level = {"."};
  for (int depth = 0; depth <= kDeepestTree; ++depth) {
    std::vector<std::string> trees;
    std::vector<std::string> below;
    for (const std::string& directory : level) {
      for (const DirectoryEntry& entry : EntriesOf(files, directory)) {
        if (entry.kind != FileKind::kDirectory || entry.name[0] == '.') continue;
        if (!HoldsTronFile(files, below.emplace_back(JoinPath(directory, entry.name)))) continue;
        trees.push_back(directory);
        break;
      }
    }
    if (trees.size() == 1) return trees[0];
    if (!trees.empty())
      return absl::InvalidArgumentError("found the trees " + JoinWords(trees) +
                                        "; choose one with --soa-dir");
    level = std::move(below);
  }
  return ".";
}

}  // namespace tronc
