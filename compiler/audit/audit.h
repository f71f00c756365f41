// Where a cluster has drifted from its declared pools.
#pragma once

#include <span>

#include "compiler/explain/manifests.h"

namespace tronc {

struct Audit {
  Report report;
  size_t daemon_sets = 0;
};

// `paths` name manifests with DaemonSets.
absl::StatusOr<Audit> AuditPools(const ClusterContext& context, std::span<const std::string> paths,
                                 bool strict);

// node_audit.cc
void AuditNodes(const ClusterContext& context, Findings& findings);
// Whether Kubernetes, a provisioner or a cloud puts the taint there, and no pool.
bool IsSystemTaint(const Taint& taint);
// Whether the node's NodePool puts the taint there only until the node is ready.
bool IsStartupTaint(const Taint& taint, const ClusterNode& node, const ClusterSnapshot& snapshot);
bool HasSlot(std::span<const Taint> taints, const Taint& taint);

// node_pool_audit.cc
void AuditNodePools(const ClusterContext& context, Findings& findings);

// daemon_audit.cc. Manifests of other kinds are passed over.
void AuditDaemonSets(std::span<const Manifest> manifests, const ClusterContext& context,
                     Findings& findings);

}  // namespace tronc
