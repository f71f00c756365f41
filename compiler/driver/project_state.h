#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "compiler/driver/cluster_context.h"
#include "compiler/workspace/discovery.h"

namespace tronc {

// In a path, this stands for a cluster's name.
inline constexpr const char* kClusterHole = "{cluster}";
std::string FillCluster(string_view path, string_view cluster);

// Whether each cluster has a system config or a snapshot of its own.
bool VariesByCluster(const Inputs& inputs);

// For several clusters that may name one pipe, which can be read only once.
std::shared_ptr<const FileSystem> MakeDiskWithReplay();

struct Target;

// What a Project holds: a tree and its settings, before a cluster is chosen. Each context is read
// once, when it is first asked for. Safe to share between threads.
class ProjectState {
 public:
  using Loaded = absl::StatusOr<std::shared_ptr<const ClusterContext>>;

  // Reads from `files` if that is given, and otherwise from where `inputs` says.
  explicit ProjectState(Inputs inputs, std::shared_ptr<const FileSystem> files = nullptr);

  // With the settings and the defaults filled in, but not `{cluster}`.
  const Inputs& inputs() const { return inputs_; }
  const FileSystem& files() const { return *files_; }
  // What the settings say launches the jobs. Null if they do not.
  const Target* target() const { return target_; }

  // In place of the images file that the inputs or the settings name. Empty: none. Call it before
  // any context is loaded.
  void UseImages(std::string path) { inputs_.images = std::move(path); }
  bool varies() const { return VariesByCluster(inputs_); }
  bool needs_cluster() const { return inputs_.cluster.empty() && varies(); }
  // As FindTronFiles, but with each `tron.yaml` standing for a file of every cluster.
  absl::StatusOr<std::vector<TronFile>> ListFiles(Workspace& workspace,
                                                  const std::vector<Selector>& selectors,
                                                  Findings& findings) const;
  // Those for which a selected service has a tron file.
  absl::StatusOr<std::set<std::string>> FindClusters(const Selection& selection) const;

  Loaded Load(const std::string& cluster) const;
  // For the cluster that the inputs name. If the paths need one, the tree's only cluster will do.
  Loaded LoadNamed() const;
  // With no system config and no snapshot, which a cluster that has no jobs need not have.
  Loaded LoadBare() const;

 private:
  std::set<std::string> ClustersOfSharedFiles(Workspace& workspace) const;

  Inputs inputs_;
  std::shared_ptr<const FileSystem> files_;
  const Target* target_ = nullptr;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Loaded> contexts_;
};

}  // namespace tronc
