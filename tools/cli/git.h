// Runs git, with no shell and without letting it refresh the index.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/io/descriptor.h"

namespace tronc {

// What `git ARGUMENTS` prints in `directory`. FailedPrecondition, in git's words, if it refuses.
absl::StatusOr<std::string> RunGit(const std::string& directory,
                                   const std::vector<std::string>& arguments);

// Reads blobs through one process, because starting one for each of a fleet's files is slow.
// Safe to share between threads.
class GitBlobs {
 public:
  explicit GitBlobs(std::string directory) : directory_(std::move(directory)) {}
  ~GitBlobs();

  // OutOfRange if the blob has more than `limit` bytes.
  absl::StatusOr<std::string> Read(const std::string& id, size_t limit);

 private:
  absl::Status Start();
  absl::StatusOr<size_t> Request(const std::string& id);
  absl::Status Receive();
  absl::Status Skip(size_t count);

  const std::string directory_;
  std::mutex mutex_;
  pid_t process_ = -1;
  Descriptor channel_;
  std::string received_;
};

}  // namespace tronc
