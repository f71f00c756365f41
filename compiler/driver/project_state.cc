#include "compiler/driver/project_state.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "compiler/targets/target.h"
#include "compiler/workspace/discovery.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

class DiskWithReplay : public Disk {
 public:
  absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                        const Limits& limits) const override {
    if (path != "-" && Kind(path) != FileKind::kOther) return Disk::ReadStream(path, limits);
    const std::lock_guard lock(mutex_);
    const auto [text, is_new] = streams_.try_emplace(path);
    if (is_new) text->second = Disk::ReadStream(path, limits);
    return text->second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::string, absl::StatusOr<SharedText>> streams_;
};

// Each context reports the settings' faults.
Settings ApplySettings(const FileSystem& files, Inputs& inputs) {
  constexpr const char* kPaastaDirectory = "/etc/paasta";
  Sources sources;
  Arena arena;
  Findings faults;
  Settings settings = ReadSettings(Reader(files, sources, arena, faults), inputs.soa_dir, faults);
  if (inputs.cluster.empty()) inputs.cluster = settings.cluster;
  if (inputs.system_config.empty()) inputs.system_config = settings.system_config;
  if (inputs.system_config.empty() && files.Kind(kPaastaDirectory) == FileKind::kDirectory)
    inputs.system_config = kPaastaDirectory;
  if (inputs.spark_config.empty()) inputs.spark_config = settings.spark_config;
  if (inputs.node_files.empty()) inputs.node_files = settings.node_files;
  if (inputs.images.empty()) inputs.images = settings.images;
  if (inputs.threads <= 0) inputs.threads = settings.threads;
  inputs.overrides.insert(inputs.overrides.begin(), settings.overrides.begin(),
                          settings.overrides.end());
  return settings;
}

Inputs InputsOfCluster(Inputs inputs, const std::string& cluster) {
  inputs.cluster = cluster;
  inputs.system_config = FillCluster(inputs.system_config, cluster);
  inputs.spark_config = FillCluster(inputs.spark_config, cluster);
  for (std::string& path : inputs.node_files) path = FillCluster(path, cluster);
  return inputs;
}

}  // namespace

std::string FillCluster(string_view path, string_view cluster) {
  return absl::StrReplaceAll(path, {{kClusterHole, cluster}});
}

std::shared_ptr<const FileSystem> MakeDiskWithReplay() {
  return std::make_shared<DiskWithReplay>();
}

ProjectState::ProjectState(Inputs inputs, std::shared_ptr<const FileSystem> files)
    : inputs_(std::move(inputs)), files_(std::move(files)) {
  if (files_ == nullptr && inputs_.files) files_ = std::make_shared<MemoryFiles>(*inputs_.files);
  const bool on_disk = files_ == nullptr;
  if (on_disk) files_ = std::make_shared<Disk>();
  inputs_.files.reset();
  inputs_.soa_dir = NormalPath(inputs_.soa_dir);
  target_ = ChooseTarget(ApplySettings(*files_, inputs_).emit).value_or(nullptr);
  if (on_disk && varies()) files_ = MakeDiskWithReplay();
}

bool VariesByCluster(const Inputs& inputs) {
  const auto has_hole = [](string_view path) { return absl::StrContains(path, kClusterHole); };
  return has_hole(inputs.system_config) || has_hole(inputs.spark_config) ||
         std::ranges::any_of(inputs.node_files, has_hole);
}

// Those that the settings or any service names, whatever is selected, unless they run PaaSTA.
std::set<std::string> ProjectState::ClustersOfSharedFiles(Workspace& workspace) const {
  Findings not_selected;
  const std::vector<TronFile> files =
      FindTronFiles(workspace, {{.service = "*"}}, inputs_.threads, not_selected)
          .value_or(std::vector<TronFile>());
  std::set<std::string> clusters = {inputs_.cluster};
  if (const Loaded context = varies() ? Loaded() : Load(""); context.ok())
    clusters.emplace((*context)->system().cluster.text());
  clusters.erase("");
  bool is_named = !clusters.empty();
  std::set<string_view> sharers;
  for (const TronFile& file : files) {
    if (file.cluster.empty()) sharers.insert(file.service);
  }
  for (const TronFile& file : files) {
    if (!file.cluster.empty()) clusters.insert(file.cluster);
    is_named = is_named || !sharers.contains(file.service);
  }
  // A first overlay, for staging, must not become the only cluster, and so go to production.
  if (!is_named && clusters.size() <= 1) clusters.insert("prod");
  std::erase_if(clusters, [&](const std::string& name) {
    const Loaded context = Load(name);
    return context.ok() && !(*context)->system().plain();
  });
  return clusters;
}

absl::StatusOr<std::vector<TronFile>> ProjectState::ListFiles(
    Workspace& workspace, const std::vector<Selector>& selectors, Findings& findings) const {
  absl::StatusOr<std::vector<TronFile>> found =
      FindTronFiles(workspace, selectors, inputs_.threads, findings);
  const auto is_shared = [](const TronFile& file) { return file.cluster.empty(); };
  if (!found.ok() || std::ranges::none_of(*found, is_shared)) return found;
  const std::set<std::string> clusters = ClustersOfSharedFiles(workspace);
  std::map<std::pair<std::string, std::string>, TronFile> files;
  for (const TronFile& file : *found) {
    if (!is_shared(file)) {
      files[{file.service, file.cluster}] = file;
    }
  }
  for (const TronFile& file : *found) {
    if (!is_shared(file)) continue;
    if (clusters.empty()) ReportMisnamed(workspace, file.service, kSharedTronFile, findings);
    for (const std::string& cluster : clusters) {
      if (FileSelection(selectors, file.service, cluster).any())
        files
            .try_emplace({file.service, cluster},
                         TronFile{file.service, cluster, {}, file.companions})
            .first->second.shared = true;
    }
  }
  found->clear();
  for (auto& [key, file] : files) found->push_back(std::move(file));
  return found;
}

absl::StatusOr<std::set<std::string>> ProjectState::FindClusters(const Selection& selection) const {
  // Any service may read a file that is named.
  const auto selectors = ReadSelectors(selection.files.empty() ? selection : Selection());
  if (!selectors.ok()) return selectors.status();
  Workspace workspace(*files_, inputs_.soa_dir);
  Findings left_to_the_runs;
  const auto files = ListFiles(workspace, *selectors, left_to_the_runs);
  if (!files.ok()) return files.status();
  std::set<std::string> clusters;
  for (const TronFile& file : *files) clusters.insert(file.cluster);
  return clusters;
}

ProjectState::Loaded ProjectState::LoadNamed() const {
  if (!needs_cluster()) return Load(inputs_.cluster);
  const auto clusters = FindClusters({}).value_or(std::set<std::string>());
  if (clusters.size() == 1) return Load(*clusters.begin());
  return absl::InvalidArgumentError(absl::StrCat(
      "the path of the system config or the snapshot has {cluster}, and ",
      clusters.empty() ? "no tron file names one"
                       : "the tree has the clusters " +
                             JoinWords(std::vector<std::string>(clusters.begin(), clusters.end())),
      "; choose one with --cluster"));
}

ProjectState::Loaded ProjectState::LoadBare() const {
  return ClusterContext::Read({.soa_dir = inputs_.soa_dir, .threads = inputs_.threads}, files_);
}

ProjectState::Loaded ProjectState::Load(const std::string& cluster) const {
  const std::lock_guard lock(mutex_);
  const auto [context, is_new] = contexts_.try_emplace(varies() ? cluster : "");
  if (is_new) context->second = ClusterContext::Read(InputsOfCluster(inputs_, cluster), files_);
  return context->second;
}

}  // namespace tronc
