#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "schema/source.h"

namespace tronc {

// Writes files so that none is ever seen half written, and a full disk changes none of them.
class FileBatch {
 public:
  FileBatch() = default;
  FileBatch(const FileBatch&) = delete;
  FileBatch& operator=(const FileBatch&) = delete;
  ~FileBatch();

  // Writes the text under a temporary name beside `path`.
  absl::Status Add(const std::string& path, string_view text);
  // Gives each file its real name.
  absl::Status Commit();

 private:
  struct Pending {
    std::string temporary;
    std::string path;
  };

  std::vector<Pending> pending_;
};

absl::Status WriteFile(const std::string& path, string_view text);

}  // namespace tronc
