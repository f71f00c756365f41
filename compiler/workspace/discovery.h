// Finds the tron files of a tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/workspace/selection.h"
#include "compiler/workspace/workspace.h"

namespace tronc {

// Under the `kubernetes` profile it holds a service's jobs for every cluster.
inline constexpr string_view kSharedTronFile = "tron.yaml";

struct TronFile {
  std::string service;
  std::string cluster;  // Empty for kSharedTronFile, until ProjectState::ListFiles has seen to it.
  std::vector<std::string>
      siblings;  // The other files of the cluster, such as kubernetes-prod.yaml.
  std::vector<std::string> companions;  // See IsCompanionFile.
  bool shared = false;                  // The service's kSharedTronFile is read for it.

  auto operator<=>(const TronFile&) const = default;
};

// For a file that looks like a tron file, and is not read as one.
void ReportMisnamed(Workspace& workspace, const std::string& service, string_view name,
                    Findings& findings);

// Of every cluster, in the services that a selector names, sorted by service and cluster.
absl::StatusOr<std::vector<TronFile>> FindTronFiles(Workspace& workspace,
                                                    const std::vector<Selector>& selectors,
                                                    int threads, Findings& findings);

// Whether PaaSTA parses a file of this name with its service, though no job uses what it holds.
bool IsCompanionFile(string_view name);

// "prod", for "tron-prod.yaml".
std::optional<string_view> ClusterOfFile(string_view name);
std::string TronFileName(string_view cluster);

}  // namespace tronc
