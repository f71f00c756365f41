#include "tools/host/baseline_file.h"

#include <sys/stat.h>

#include <filesystem>

#include "tools/host/console.h"
#include "tools/host/directory_lock.h"
#include "tools/host/file_batch.h"

namespace tronc {
namespace {

bool IsStandardOutput(const std::string& path) {
  struct stat named {};
  struct stat output {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

}  // namespace

absl::StatusOr<BaselineFile> BaselineFile::Open(const std::string& path) {
  BaselineFile file;
  file.path_ = path;
  if (IsStandardOutput(path)) return file;
  const std::filesystem::path directory = std::filesystem::path(FollowLinks(path)).parent_path();
  absl::StatusOr<Descriptor> lock = LockDirectory(directory.empty() ? "." : directory.string());
  if (!lock.ok()) return lock.status();
  file.lock_ = *std::move(lock);
  return file;
}

absl::Status BaselineFile::Write(string_view text) const {
  if (!is_standard_output()) return WriteFile(path_, text);
  Print(text);
  return absl::OkStatus();
}

}  // namespace tronc
