#pragma once

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "schema/base/text.h"

namespace tronc {

// Writes files so that none is ever seen half written, and a full disk changes none of them. While
// it lives, the signals that end a program wait until its temporary files are gone.
class FileBatch {
 public:
  FileBatch();
  FileBatch(const FileBatch&) = delete;
  FileBatch& operator=(const FileBatch&) = delete;
  ~FileBatch();

  // Writes the text under a temporary name beside `path`, or beside its target if it is a link. A
  // file that is there passes on its mode and its owner.
  absl::Status Add(const std::string& path, string_view text);
  // Gives each file its real name.
  absl::Status Commit();

  // Whether only a batch that was killed would leave a file of this name.
  static bool IsLeftover(string_view name);

 private:
  struct Pending {
    std::string temporary;
    std::string path;
  };

  bool Interrupted() const;

  std::vector<Pending> pending_;
  size_t names_tried_ = 0;
  sigset_t held_{};
  sigset_t earlier_mask_{};
};

absl::Status WriteFile(const std::string& path, string_view text);

// The file that writing to `path` would reach, which need not exist yet.
std::string FollowLinks(const std::string& path);

// Writes the texts to their paths as one batch, and makes the directories that they need.
absl::Status WriteWithDirectories(const std::map<std::string, std::string>& files);

}  // namespace tronc
