// Runs git, with no shell and without letting it refresh the index.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/host/process.h"

namespace tronc {

// What `git ARGUMENTS` prints in `directory`. FailedPrecondition, in git's words, if it refuses.
absl::StatusOr<std::string> RunGit(const std::string& directory,
                                   const std::vector<std::string>& arguments);

// Whether the blob of this id has the text, by its hash. A repository's ids are SHA-1 or SHA-256.
bool IsBlobOf(const std::string& id, const std::string& text);

// Reads blobs through one process, because starting one for each of a fleet's files is slow.
// Safe to share between threads.
class GitBlobs {
 public:
  explicit GitBlobs(std::string directory) : directory_(std::move(directory)) {}

  // OutOfRange if the blob has more than `limit` bytes.
  absl::StatusOr<std::string> Read(const std::string& id, size_t limit);

 private:
  // The size of the blob, whose content is then the next thing that git prints.
  absl::StatusOr<size_t> Request(const std::string& id);

  const std::string directory_;
  std::mutex mutex_;
  std::unique_ptr<Coprocess> git_;
};

}  // namespace tronc
