#include "tools/host/file_batch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "schema/io/descriptor.h"

namespace tronc {
namespace {

constexpr string_view kTemporaryStart = ".tronc-";
constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

absl::Status CannotWrite(const std::string& path, int error) {
  return absl::UnavailableError(
      absl::StrCat("cannot write ", path, ": ", std::generic_category().message(error)));
}

bool WriteAll(int descriptor, string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

// Only root may give a file away, so the owner is kept where that is allowed.
bool InheritRights(int descriptor, const struct stat& earlier) {
  return (fchown(descriptor, earlier.st_uid, earlier.st_gid) == 0 || errno == EPERM ||
          errno == EINVAL) &&
         fchmod(descriptor, earlier.st_mode & ALLPERMS) == 0;
}

}  // namespace

std::string FollowLinks(const std::string& path) {
  constexpr int kMostLinks = 40;  // As in Linux.
  std::filesystem::path reached = path;
  std::error_code not_a_link;
  for (int links = 0; links < kMostLinks; ++links) {
    const std::filesystem::path target = std::filesystem::read_symlink(reached, not_a_link);
    if (not_a_link) break;
    reached = reached.parent_path() / target;
  }
  return reached.string();
}

FileBatch::FileBatch() {
  sigemptyset(&held_);
  for (const int signal : kEndingSignals) {
    // Holding back a signal that `nohup` ignores would make it count.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held_, &earlier_mask_);
}

FileBatch::~FileBatch() {
  for (const Pending& file : pending_) unlink(file.temporary.c_str());
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

bool FileBatch::Interrupted() const {
  sigset_t waiting;
  sigpending(&waiting);
  return std::ranges::any_of(kEndingSignals, [&](int signal) {
    return sigismember(&waiting, signal) == 1 && sigismember(&held_, signal) == 1;
  });
}

bool FileBatch::IsLeftover(string_view name) {
  if (!absl::ConsumePrefix(&name, kTemporaryStart)) return false;
  const std::vector<string_view> numbers = absl::StrSplit(name, '-');
  return numbers.size() == 2 && ParseDigits(numbers[0]) && ParseDigits(numbers[1]);
}

absl::Status FileBatch::Add(const std::string& path, string_view text) {
  if (Interrupted()) return CannotWrite(path, EINTR);
  struct stat earlier {};
  const bool replaces = stat(path.c_str(), &earlier) == 0;
  if (!replaces && errno != ENOENT) return CannotWrite(path, errno);
  // Renaming over a device or a pipe would replace it, and not write to it.
  if (replaces && !S_ISREG(earlier.st_mode)) {
    return absl::InvalidArgumentError("cannot write " + path + ": it is not a regular file");
  }

  Pending pending{.path = FollowLinks(path)};
  Descriptor file;
  do {
    const std::string name = absl::StrCat(kTemporaryStart, getpid(), "-", names_tried_++);
    pending.temporary = std::filesystem::path(pending.path).replace_filename(name).string();
    file =
        Descriptor(open(pending.temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  } while (!file && errno == EEXIST);
  if (!file) return CannotWrite(path, errno);
  pending_.push_back(std::move(pending));

  const bool written = (!replaces || InheritRights(file.get(), earlier)) &&
                       WriteAll(file.get(), text) && file.Close();
  return written ? absl::OkStatus() : CannotWrite(path, errno);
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

absl::Status WriteWithDirectories(const std::map<std::string, std::string>& files) {
  FileBatch batch;
  for (const auto& [path, text] : files) {
    const std::filesystem::path directory = std::filesystem::path(path).parent_path();
    std::error_code error;
    if (!directory.empty()) create_directories(directory, error);
    if (error) {
      return absl::UnavailableError(
          absl::StrCat("cannot make the directory ", directory.string(), ": ", error.message()));
    }
    if (absl::Status status = batch.Add(path, text); !status.ok()) return status;
  }
  return batch.Commit();
}

}  // namespace tronc
