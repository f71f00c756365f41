#include "tools/host/cluster_dirs.h"

#include <algorithm>

#include "compiler/driver/project_state.h"
#include "schema/io/file_system.h"
#include "tools/host/stamp.h"

namespace tronc {
namespace {

std::vector<DirectoryEntry> EntriesOrNone(const std::string& directory) {
  return Disk().List(directory.empty() ? "." : directory).value_or(std::vector<DirectoryEntry>());
}

bool HoldsFileOf(const std::string& directory, string_view cluster) {
  return std::ranges::any_of(EntriesOrNone(directory), [&](const DirectoryEntry& entry) {
    if (!entry.name.ends_with(".yaml")) return false;
    const auto text = Disk().Read(JoinPath(directory, entry.name), kManifestLimits.bytes);
    const std::optional<Stamp> stamp = ReadStamp(entry.name, text.value_or(""));
    return stamp && stamp->cluster == cluster;
  });
}

}  // namespace

std::set<std::string> FindWrittenClusters(const std::string& pattern) {
  const size_t hole = pattern.find(kClusterHole);
  if (hole == std::string::npos) return {};
  // The first part of the path that holds the name, as "k8s-{cluster}" in "out/k8s-{cluster}/jobs".
  const size_t start = pattern.rfind('/', hole) + 1;
  const std::string part = pattern.substr(start, pattern.find('/', hole) - start);
  const size_t offset = hole - start;
  std::set<std::string> clusters;
  for (const DirectoryEntry& entry : EntriesOrNone(pattern.substr(0, start))) {
    for (size_t length = 1; offset + length <= entry.name.size(); ++length) {
      const std::string name = entry.name.substr(offset, length);
      if (FillCluster(part, name) == entry.name && HoldsFileOf(FillCluster(pattern, name), name))
        clusters.insert(name);
    }
  }
  return clusters;
}

}  // namespace tronc
