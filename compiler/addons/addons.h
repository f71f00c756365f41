// The manifests that make pools ready for their pods, a file for each add-on.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/cluster_context.h"

namespace tronc {

struct AddonObject {
  Node node;
  std::string comment;  // For the top of its document. May have several lines.
};

struct Rendering {
  const SystemConfig& system;
  const ClusterSnapshot& snapshot;
  const Node& settings;  // The add-on's entry under `addons`. It may be absent.
  Arena& arena;
  Findings& findings;
  std::vector<AddonObject>& objects;
};

void RenderDevicePlugins(const Rendering& rendering);
void RenderTaintPolicy(const Rendering& rendering);
void RenderNodeAgents(const Rendering& rendering);

}  // namespace tronc
