#include "compiler/edit/patch.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "schema/io/encoding.h"
#include "schema/io/limits.h"

namespace tronc {
namespace {

std::string PatchedText(const FilePatch& patch) {
  const string_view old_text = patch.text;
  std::string text;
  size_t done = 0;
  for (const TextEdit& edit : patch.edits) {
    absl::StrAppend(&text, old_text.substr(done, edit.offset - done), edit.text);
    done = edit.offset + edit.length;
  }
  absl::StrAppend(&text, old_text.substr(done));
  return text;
}

class PatchedFiles : public FileSystem {
 public:
  PatchedFiles(std::shared_ptr<const FileSystem> files, const std::vector<FilePatch>& patches)
      : files_(std::move(files)) {
    for (const FilePatch& patch : patches) texts_[patch.path] = PatchedText(patch);
  }

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override {
    const auto text = texts_.find(Identity(path));
    if (text == texts_.end()) return files_->Read(path, limit);
    if (text->second.size() > limit) return absl::OutOfRangeError("File too large");
    return text->second;
  }
  absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                        const Limits& limits) const override {
    return texts_.contains(Identity(path)) ? FileSystem::ReadStream(path, limits)
                                           : files_->ReadStream(path, limits);
  }
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override {
    return files_->List(path);
  }
  FileKind Kind(const std::string& path) const override { return files_->Kind(path); }
  std::string Identity(const std::string& path) const override { return files_->Identity(path); }

 private:
  std::shared_ptr<const FileSystem> files_;
  std::map<std::string, std::string> texts_;
};

}  // namespace

absl::StatusOr<FilePatch> StartPatch(const FileSystem& files, const std::string& path) {
  if (files.Kind(path) != FileKind::kFile)
    return absl::FailedPreconditionError(path + " is not a regular file");
  const absl::StatusOr<std::string> bytes = files.Read(path, kConfigLimits.bytes);
  if (!bytes.ok())
    return absl::UnavailableError(
        absl::StrCat("cannot read ", path, ": ", bytes.status().message()));
  FilePatch patch{.path = files.Identity(path), .text = ToUtf8(*bytes)};
  patch.has_bom = *bytes == absl::StrCat(kUtf8Bom, patch.text);
  if (!patch.has_bom && *bytes != patch.text)
    return absl::FailedPreconditionError(path +
                                         " is UTF-16, which a patch cannot hold; save it as UTF-8");
  return patch;
}

std::shared_ptr<const FileSystem> WithPatches(std::shared_ptr<const FileSystem> files,
                                              const std::vector<FilePatch>& patches) {
  return std::make_shared<PatchedFiles>(std::move(files), patches);
}

}  // namespace tronc
