#pragma once

#include <mutex>
#include <set>
#include <string>

#include "compiler/workspace/service_files.h"

namespace tronc {

// Answers as `own` does, and notes each path for which `other` would have answered differently. A
// build is decided by those answers, so one that touched no such path is that of `other` too.
class ComparedFiles : public FileSystem {
 public:
  ComparedFiles(const FileSystem& own, const FileSystem& other) : own_(own), other_(other) {}

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override;
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override;
  FileKind Kind(const std::string& path) const override;
  std::string Identity(const std::string& path) const override { return own_.Identity(path); }

  // Whether all that the service has asked for is the same in both, and so are the names beside it.
  bool AgreeOn(const ServiceFiles& files) const;

 private:
  void Note(const std::string& path, bool same) const;

  const FileSystem& own_;
  const FileSystem& other_;
  mutable std::mutex mutex_;
  mutable std::set<std::string, std::less<>> different_;
};

}  // namespace tronc
