#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/workspace/workspace.h"

namespace tronc {

// The directory of secrets that belong to no one service.
inline constexpr string_view kSharedOwner = "_shared";

// The workspace as one service sees it. It keeps the path of every file that the service asked for,
// whether or not that exists. A directory's name may come from a config, so one that would lead out
// of the tree holds nothing.
class ServiceFiles {
 public:
  explicit ServiceFiles(Workspace& workspace) : workspace_(workspace) {}

  const std::set<std::string>& paths() const { return paths_; }
  // The directories that it has listed.
  const std::vector<std::string>& listed() const { return listed_; }
  // The files that ReadUnshared has parsed, for as long as their arena lasts.
  const std::vector<Node>& unshared() const { return unshared_; }
  // For a file whose content reaches the service in another way.
  void DependOn(string_view directory, string_view name) { Use(directory, name); }

  // The conforming part of `<directory>/<name>`. Absent if there is no such file.
  Node Read(string_view directory, string_view name, const Shape& shape, Findings& findings);
  Node Read(string_view directory, string_view name, Workspace::Decoder decode, Findings& findings);
  // For a file that is large and of no use to others, so that it goes when the arena does.
  Node ReadUnshared(string_view directory, string_view name, Arena& arena, Findings& findings);

  bool HasSecret(string_view owner, string_view name);
  Node ReadSecret(string_view owner, string_view name, Findings& findings);
  bool HasService(string_view name);
  const std::vector<DirectoryEntry>& ListServices();
  std::vector<DirectoryEntry> ListService(string_view name);

 private:
  const std::string& Use(string_view directory, string_view name);

  Workspace& workspace_;
  std::set<std::string> paths_;
  std::vector<std::string> listed_;
  std::vector<Node> unshared_;
  // Files without a fault, by directory and name, since each action asks for the same few again.
  absl::flat_hash_map<std::pair<string_view, string_view>, Node> sound_;
  Arena names_;
};

}  // namespace tronc
