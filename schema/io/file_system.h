// The one seam between tronc and the files that it reads.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/base/source.h"
#include "schema/io/limits.h"

namespace tronc {

enum class FileKind {
  kMissing,
  kFile,
  kDirectory,
  kBrokenLink,   // It, or a directory on the way to it, is a symbolic link to nothing.
  kUnreachable,  // Behind a loop of links, or a directory that may not be entered.
  kOther,
};

// What reading or listing a FileKind::kBrokenLink gives.
inline absl::Status BrokenLinkError() {
  return absl::FailedPreconditionError("It is a broken link, or its path goes through one");
}

struct DirectoryEntry {
  std::string name;
  FileKind kind = FileKind::kFile;  // Of the target, for a symbolic link.
  bool may_be_link = true;
};

absl::StatusOr<SharedText> Shared(absl::StatusOr<std::string> text);

// Implementations are safe to share between threads.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // NotFound if there is no such file, and OutOfRange if it has more than `limit` bytes.
  virtual absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const = 0;
  // Sorted by name.
  virtual absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const = 0;
  virtual FileKind Kind(const std::string& path) const = 0;
  // For a path that the user gave, which may be a pipe, or "-" for standard input.
  virtual absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                                const Limits& limits) const {
    return Shared(Read(path, limits.json_bytes));
  }
  // Whether Read would give this text.
  virtual bool Holds(const std::string& path, const std::string& text) const {
    const absl::StatusOr<std::string> own = Read(path, text.size());
    return own.ok() && *own == text;
  }
  // The same for any two paths that reach one file.
  virtual std::string Identity(const std::string& path) const;
};

class Disk : public FileSystem {
 public:
  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override;
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override;
  FileKind Kind(const std::string& path) const override;
  absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                        const Limits& limits) const override;
  std::string Identity(const std::string& path) const override;
};

// Files by path. A directory exists when there is a file in it.
class MemoryFiles : public FileSystem {
 public:
  explicit MemoryFiles(const std::map<std::string, std::string>& files);

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override;
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override;
  FileKind Kind(const std::string& path) const override;

 private:
  std::map<std::string, std::string> files_;
};

// "directory/name", or just the name in ".", or if it is absolute.
std::string JoinPath(string_view directory, string_view name);
// Without "." and ".." parts, doubled slashes or a trailing one.
std::string NormalPath(const std::string& path);
// Whether a name from a config can be joined to a directory without leaving it.
bool IsPlainFileName(string_view name);

}  // namespace tronc
