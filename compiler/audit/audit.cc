#include "compiler/audit/audit.h"

#include <algorithm>

namespace tronc {

absl::StatusOr<Audit> AuditPools(const ClusterContext& context, std::span<const std::string> paths,
                                 bool strict) {
  if (context.system().node_pools.absent() && context.intact() && !context.snapshot().given) {
    return absl::InvalidArgumentError(
        "there is nothing to audit against; declare node_pools in the system config, or pass "
        "--state");
  }
  Sources sources;
  Arena arena;
  Findings findings;
  absl::StatusOr<std::vector<Manifest>> manifests = std::vector<Manifest>();
  if (!paths.empty()) manifests = ReadManifests(paths, context.files(), sources, arena, findings);
  if (!manifests.ok()) return manifests.status();
  if (context.system().placement_intact) {
    AuditDaemonSets(*manifests, context, findings);
    AuditNodes(context, findings);
    AuditNodePools(context, findings);
  }
  if (!context.system().placement_intact || !context.system().faulty_pools.empty())
    findings.Skip(Rule::kPoolMismatch, "the system config has a fault");
  return Audit{context.Diagnose(findings, {.policy = true, .strict = context.IsStrict(strict)}),
               static_cast<size_t>(std::ranges::count(*manifests, "DaemonSet", &Manifest::kind))};
}

}  // namespace tronc
