#include "compiler/workspace/compared_files.h"

#include <algorithm>

namespace tronc {

void ComparedFiles::Note(const std::string& path, bool same) const {
  if (same) return;
  const std::lock_guard lock(mutex_);
  different_.insert(path);
}

absl::StatusOr<std::string> ComparedFiles::Read(const std::string& path, size_t limit) const {
  absl::StatusOr<std::string> text = own_.Read(path, limit);
  Note(path, text.ok() ? other_.Holds(path, *text) : other_.Read(path, limit) == text);
  return text;
}

absl::StatusOr<std::vector<DirectoryEntry>> ComparedFiles::List(const std::string& path) const {
  const auto same = [](const DirectoryEntry& left, const DirectoryEntry& right) {
    return left.name == right.name && left.kind == right.kind;
  };
  absl::StatusOr<std::vector<DirectoryEntry>> own = own_.List(path);
  const absl::StatusOr<std::vector<DirectoryEntry>> other = other_.List(path);
  Note(path,
       own.status() == other.status() && (!own.ok() || std::ranges::equal(*own, *other, same)));
  return own;
}

FileKind ComparedFiles::Kind(const std::string& path) const {
  const FileKind kind = own_.Kind(path);
  Note(path, kind == other_.Kind(path));
  return kind;
}

// A file's directory is listed to find it, and to find one that was meant to be it.
bool ComparedFiles::AgreeOn(const ServiceFiles& files) const {
  const std::lock_guard lock(mutex_);
  const auto differs = [&](const std::string& path) { return different_.contains(path); };
  return std::ranges::none_of(files.listed(), differs) &&
         std::ranges::none_of(files.paths(), [&](const std::string& path) {
           const size_t slash = path.rfind('/');
           return differs(path) ||
                  differs(slash == std::string::npos ? "." : path.substr(0, slash));
         });
}

}  // namespace tronc
