#include "tools/cli/file_batch.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace tronc {
namespace {

absl::Status CannotWrite(const std::string& path, int error) {
  return absl::UnavailableError(
      absl::StrCat("cannot write ", path, ": ", std::generic_category().message(error)));
}

// Returns 0 or an errno, and closes the file either way.
int WriteAndClose(int descriptor, string_view text) {
  int error = 0;
  while (!text.empty() && error == 0) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) text.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

}  // namespace

FileBatch::~FileBatch() {
  for (const Pending& file : pending_) unlink(file.temporary.c_str());
}

absl::Status FileBatch::Add(const std::string& path, string_view text) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return CannotWrite(path, EISDIR);
  // Renaming over a device or a pipe would replace it, and not write to it.
  if (fs::is_other(path, ignored))
    return absl::InvalidArgumentError(path + " is not a regular file");
  const std::string temporary =
      fs::path(path)
          .replace_filename(absl::StrCat(".tronc-", getpid(), "-", pending_.size()))
          .string();
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return CannotWrite(path, errno);
  pending_.push_back({temporary, path});
  const int error = WriteAndClose(descriptor, text);
  return error == 0 ? absl::OkStatus() : CannotWrite(path, error);
}

absl::Status FileBatch::Commit() {
  for (; !pending_.empty(); pending_.pop_back()) {
    const Pending& file = pending_.back();
    if (rename(file.temporary.c_str(), file.path.c_str()) != 0)
      return CannotWrite(file.path, errno);
  }
  return absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, string_view text) {
  FileBatch batch;
  const absl::Status status = batch.Add(path, text);
  return status.ok() ? batch.Commit() : status;
}

}  // namespace tronc
