#include "tools/host/revision_files.h"

#include <algorithm>
#include <filesystem>
#include <future>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/host/git.h"

namespace tronc {
namespace {

constexpr int kMaxRevisionLinks = 40;  // As in Linux.
constexpr size_t kMaxRevisionLinkBytes = 4096;

// The directory of an absolute path.
std::string PathAbove(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

// The first part ends up last, where it is taken from.
void PushPathParts(const std::string& path, std::vector<std::string>& pending) {
  const std::vector<std::string> parts = absl::StrSplit(path, '/', absl::SkipEmpty());
  pending.insert(pending.end(), parts.rbegin(), parts.rend());
}

std::vector<std::string> GitRecords(const std::string& output) {
  return absl::StrSplit(output, absl::ByChar('\0'), absl::SkipEmpty());
}

absl::StatusOr<std::string> GitLine(const std::string& directory,
                                    const std::vector<std::string>& arguments) {
  auto line = RunGit(directory, arguments);
  if (line.ok() && line->ends_with('\n')) line->pop_back();
  return line;
}

absl::StatusOr<std::string> WorkTreeTop(std::string directory, const FileSystem& disk) {
  // The change under review may have deleted the directory.
  while (directory.size() > 1 && disk.Kind(directory) != FileKind::kDirectory) {
    directory = PathAbove(directory);
  }
  return GitLine(directory, {"rev-parse", "--show-toplevel"});
}

// A shallow clone, which is what CI makes by default, lacks other branches and older commits.
absl::Status NotInHistory(const std::string& top, std::string message) {
  if (GitLine(top, {"rev-parse", "--is-shallow-repository"}).value_or("") == "true") {
    message +=
        ": the clone is shallow; deepen it with `git fetch --unshallow` and fetch the branch "
        "that you compare with, or set `fetch-depth: 0` in GitHub Actions";
  }
  return absl::NotFoundError(message);
}

absl::StatusOr<std::string> CommitOfRevision(const std::string& top, const std::string& revision) {
  if (revision.starts_with('-')) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", revision, "' is not a git revision: it starts with '-'"));
  }
  auto commit = GitLine(top, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  // "^REV" passes verification, but excludes a commit instead of naming one.
  if (commit.ok() ? commit->starts_with('^') : absl::IsFailedPrecondition(commit.status())) {
    return NotInHistory(top, absl::StrCat("unknown git revision '", revision, "' in ", top));
  }
  return commit;
}

// As in git, "A...B" is where the two branched, and a side that is left out is HEAD.
absl::StatusOr<std::string> BaseCommit(const std::string& top, const std::string& revision) {
  const size_t dots = revision.find("...");
  if (dots == std::string::npos) return CommitOfRevision(top, revision);
  const auto side = [&](const std::string& name) {
    return CommitOfRevision(top, name.empty() ? "HEAD" : name);
  };
  const auto left = side(revision.substr(0, dots));
  if (!left.ok()) return left.status();
  const std::string right_name = revision.substr(dots + 3);
  const auto right = side(right_name);
  if (!right.ok()) return right.status();
  if (!right_name.empty() && right != side("HEAD")) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", revision,
                     "' ends at a commit that is not checked out, and the work tree is what gets "
                     "compared; check out ",
                     right_name, " first"));
  }
  auto base = GitLine(top, {"merge-base", *left, *right});
  if (!absl::IsFailedPrecondition(base.status())) return base;
  return NotInHistory(top, absl::StrCat("'", revision, "' has no merge base in ", top));
}

// Every path that it keeps is absolute, with no symbolic link above its last part.
class RevisionFiles : public FileSystem {
 public:
  RevisionFiles(std::string top, std::shared_ptr<const FileSystem> disk)
      : top_(std::move(top)), here_(disk->Identity(".")), disk_(std::move(disk)), blobs_(top_) {
    directories_[top_];
  }

  absl::Status Load(const std::string& commit) {
    auto listing = std::async([this] {
      return RunGit(
          top_, {"ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"});
    });
    const auto tree = RunGit(top_, {"ls-tree", "-r", "-z", commit});
    if (!tree.ok()) return tree.status();
    for (const std::string& record : GitRecords(*tree)) AddRecord(record);
    const auto lacking =
        RunGit(top_, {"rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit});
    if (!lacking.ok()) return lacking.status();
    for (const string_view line : absl::StrSplit(*lacking, '\n', absl::SkipEmpty()))
      lacking_.emplace(line.substr(1));  // After a question mark.
    const auto ignored = listing.get();
    if (!ignored.ok()) return ignored.status();
    for (const std::string& path : GitRecords(*ignored)) {
      borrowed_.insert(NormalPath(JoinPath(top_, path)));
    }
    return absl::OkStatus();
  }

  void BorrowIfMissing(const std::string& path) {
    const auto place = Find(path);
    if (place.ok() && place->origin == Origin::kNowhere) borrowed_.insert(place->path);
    // It may have been an untracked link, whose target can be untracked too.
    const auto target = Find(path);
    if (target.ok() && target->origin == Origin::kNowhere) borrowed_.insert(target->path);
  }

  void MakeEmptyIfMissing(const std::string& directory) {
    const auto place = Find(directory);
    if (!place.ok() || place->origin != Origin::kNowhere) return;
    directories_[place->path];
    AddToParents(place->path);
  }

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override {
    const auto place = Find(path);
    if (!place.ok()) return place.status();
    if (place->behind_broken_link) return BrokenLinkError();
    if (place->origin == Origin::kDisk) return disk_->Read(place->disk_path, limit);
    if (place->origin == Origin::kNowhere) return Missing();
    if (place->origin == Origin::kTree) return absl::UnavailableError("Is a directory");
    // Most files have not changed, and git answers one thread at a time.
    const std::string& id = files_.at(place->path).id;
    absl::StatusOr<std::string> present = disk_->Read(place->path, limit);
    return present.ok() && IsKnownAs(id, *present) ? std::move(present) : blobs_.Read(id, limit);
  }

  bool Holds(const std::string& path, const std::string& text) const override {
    const auto place = Find(path);
    if (!place.ok() || place->behind_broken_link || place->origin != Origin::kBlob)
      return FileSystem::Holds(path, text);
    return IsKnownAs(files_.at(place->path).id, text);
  }

  absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                        const Limits& limits) const override {
    if (path == "-") return disk_->ReadStream(path, limits);
    const auto place = Find(path);
    const bool on_disk = place.ok() && place->origin == Origin::kDisk && !place->behind_broken_link;
    return on_disk ? disk_->ReadStream(place->disk_path, limits)
                   : FileSystem::ReadStream(path, limits);
  }

  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override {
    const auto place = Find(path);
    if (!place.ok()) return place.status();
    if (place->behind_broken_link) return BrokenLinkError();
    if (place->origin == Origin::kDisk) return disk_->List(place->disk_path);
    if (place->origin != Origin::kTree) return Missing();
    std::vector<DirectoryEntry> entries;
    for (const std::string& name : NamesIn(place->path)) {
      const std::string whole = JoinPath(place->path, name);
      entries.push_back({name, Kind(whole), /*may_be_link=*/!directories_.contains(whole)});
    }
    return entries;
  }

  FileKind Kind(const std::string& path) const override {
    const auto place = Find(path);
    if (!place.ok()) return FileKind::kUnreachable;
    if (place->behind_broken_link) return FileKind::kBrokenLink;
    if (place->origin == Origin::kDisk) return disk_->Kind(place->disk_path);
    if (place->origin == Origin::kNowhere) return FileKind::kMissing;
    return place->origin == Origin::kTree ? FileKind::kDirectory : FileKind::kFile;
  }

  std::string Identity(const std::string& path) const override {
    const auto place = Find(path);
    return place.ok() ? place->path : NormalPath(path);
  }

 private:
  enum class Origin { kBlob, kTree, kDisk, kNowhere };

  struct Blob {
    std::string id;
    bool is_link = false;
  };

  struct Place {
    Origin origin;
    std::string path;
    // As it was given, if the disk gets there by itself: /dev/fd/63 links to no real path.
    std::string disk_path;
    bool behind_broken_link = false;
  };

  static absl::Status Missing() { return absl::NotFoundError("No such file or directory"); }

  // An object that the repository lacks is left for git to fetch, or to fail on.
  bool IsKnownAs(const std::string& id, const std::string& text) const {
    return !lacking_.contains(id) && IsBlobOf(id, text);
  }

  // "MODE TYPE ID<tab>PATH".
  void AddRecord(const std::string& record) {
    const size_t tab = record.find('\t');
    const size_t id = record.rfind(' ', tab) + 1;
    const std::string path = JoinPath(top_, record.substr(tab + 1));
    if (record.starts_with("160000")) {  // A submodule.
      borrowed_.insert(path);
    } else {
      files_[path] = {record.substr(id, tab - id), record.starts_with("120000")};
    }
    AddToParents(path);
  }

  void AddToParents(std::string path) {
    for (; path.size() > top_.size(); path = PathAbove(path)) {
      if (!directories_[PathAbove(path)].insert(path.substr(path.rfind('/') + 1)).second) return;
    }
  }

  std::set<std::string> NamesIn(const std::string& directory) const {
    std::set<std::string> names = directories_.at(directory);
    const std::string inside = JoinPath(directory, "");
    const auto borrowed = borrowed_.lower_bound(inside);
    const bool borrows =
        IsBorrowed(directory) || (borrowed != borrowed_.end() && borrowed->starts_with(inside));
    if (!borrows && names.contains("deployments.json")) return names;
    for (const DirectoryEntry& entry :
         disk_->List(directory).value_or(std::vector<DirectoryEntry>())) {
      if (OriginOf(inside + entry.name) == Origin::kDisk) names.insert(entry.name);
    }
    return names;
  }

  bool IsBorrowed(std::string path) const {
    for (; !borrowed_.empty() && path.size() > top_.size(); path = PathAbove(path)) {
      if (borrowed_.contains(path)) return true;
    }
    return false;
  }

  Origin OriginOf(const std::string& path) const {
    if (files_.contains(path)) return Origin::kBlob;
    if (directories_.contains(path)) return Origin::kTree;
    if (!path.starts_with(JoinPath(top_, "")) || path.ends_with("/deployments.json")) {
      return Origin::kDisk;
    }
    return IsBorrowed(path) ? Origin::kDisk : Origin::kNowhere;
  }

  // Empty unless `path` is a symbolic link. One on the disk may lead into the repository.
  absl::StatusOr<std::string> LinkTarget(const std::string& path) const {
    if (const auto file = files_.find(path); file != files_.end() && file->second.is_link) {
      return blobs_.Read(file->second.id, kMaxRevisionLinkBytes);
    }
    if (top_.starts_with(path + "/") || OriginOf(path) != Origin::kDisk) return std::string();
    std::error_code not_a_link;
    return std::filesystem::read_symlink(path, not_a_link).string();
  }

  // `redirected` is false while the disk would get to the path by itself, and can judge it.
  bool IsMissing(const std::string& path, bool redirected) const {
    const Origin origin = OriginOf(path);
    if (origin == Origin::kDisk) return redirected && disk_->Kind(path) == FileKind::kMissing;
    return origin == Origin::kNowhere;
  }

  // Part by part, because ".." after a link is the directory above the link's target.
  absl::StatusOr<Place> Find(const std::string& path) const {
    const std::string whole = JoinPath(here_, path);
    if (const auto file = files_.find(whole); file != files_.end() && !file->second.is_link)
      return Place{Origin::kBlob, whole};
    if (directories_.contains(whole)) return Place{Origin::kTree, whole};
    std::vector<std::string> pending;
    PushPathParts(whole, pending);
    std::string reached = "/";
    bool redirected = false;
    bool broken = false;
    // Parts above this height in `pending` come from a link, and not from the caller.
    size_t own_parts = pending.size();
    for (int links = 0; !pending.empty();) {
      const std::string part = std::move(pending.back());
      const bool ends_link = pending.size() == own_parts + 1;
      pending.pop_back();
      own_parts = std::min(own_parts, pending.size());
      if (part == ".") continue;
      reached = part == ".." ? PathAbove(reached) : JoinPath(reached, part);
      const auto target = LinkTarget(reached);
      if (!target.ok()) return target.status();
      redirected |= part == ".." || files_.contains(reached);
      if (target->empty()) {
        broken |= ends_link && IsMissing(reached, redirected);
        continue;
      }
      if (++links > kMaxRevisionLinks) {
        return absl::UnavailableError("Too many levels of symbolic links");
      }
      reached = target->starts_with('/') ? "/" : PathAbove(reached);
      PushPathParts(*target, pending);
    }
    return Place{OriginOf(reached), reached, redirected ? reached : path, broken};
  }

  const std::string top_;
  const std::string here_;
  const std::shared_ptr<const FileSystem> disk_;
  mutable GitBlobs blobs_;
  absl::flat_hash_map<std::string, Blob> files_;
  absl::flat_hash_map<std::string, std::set<std::string>> directories_;
  std::set<std::string> lacking_;  // The ids of objects.
  // At and below these, the disk supplies what the revision lacks.
  std::set<std::string> borrowed_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const FileSystem>> OpenRevision(
    const std::string& directory, const std::string& revision,
    const std::vector<std::string>& inputs, std::shared_ptr<const FileSystem> disk) {
  const auto top = WorkTreeTop(disk->Identity(directory), *disk);
  if (!top.ok()) return top.status();
  const auto commit = BaseCommit(*top, revision);
  if (!commit.ok()) return commit.status();
  auto files = std::make_shared<RevisionFiles>(*top, std::move(disk));
  if (absl::Status status = files->Load(*commit); !status.ok()) return status;
  // A tree that is newer than the revision had no services, which is no failure.
  files->MakeEmptyIfMissing(directory);
  for (const std::string& input : inputs) files->BorrowIfMissing(input);
  return files;
}

}  // namespace tronc
