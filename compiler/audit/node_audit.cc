#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "compiler/audit/audit.h"
#include "compiler/cluster/passing_taints.h"
#include "compiler/fit/karpenter_labels.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

// Each finding points at the pool's declaration, so that all the nodes with one fault are told
// once.
void AuditTaints(const ClusterNode& node, const Pool& pool, const ClusterSnapshot& snapshot,
                 Findings& findings) {
  for (const Taint& taint : pool.taints) {
    if (HasSlot(node.taints, taint)) continue;
    findings
        .Report(Rule::kMissingTaint, taint.origin, "is missing the taint ", taint.ToString(),
                " of the pool ", Quote(pool.name.text()))
        .AboutSubject()
        .Related(node.name.origin(), "the node")
        .Help(
            "any pod can land there; add the taint, or install the policy from `tronc pools render "
            "--addon taint-policy`");
  }
  for (const Taint& taint : node.taints) {
    if (HasSlot(pool.taints, taint) || IsSystemTaint(taint) ||
        IsStartupTaint(taint, node, snapshot))
      continue;
    findings
        .Report(Rule::kUndeclaredTaint, pool.name.origin(), "has the taint ", taint.ToString(),
                ", which the pool ", Quote(pool.name.text()), " does not declare")
        .AboutSubject()
        .Related(taint.origin, "the taint")
        .Help(
            "add it to the pool's taints, so that its pods tolerate it, or remove it from the "
            "node");
  }
}

void AuditLabel(const ClusterNode& node, string_view key, const Node& declared, const Pool& pool,
                Findings& findings) {
  const Node& value = node.labels[key];
  if (declared.empty() || value.absent() || declared == value || declared.Contains(value.text()))
    return;
  findings
      .Report(Rule::kPoolMismatch, declared.origin(), "has ", key, " = ", value.text(),
              ", which the pool ", Quote(pool.name.text()), " does not allow")
      .AboutSubject()
      .Related(value.origin(), "the node's label")
      .Help("correct the pool's declaration, or replace the node");
}

void AuditDevices(const ClusterNode& node, const Pool* pool, const SystemConfig& system,
                  Findings& findings) {
  const InstanceType* type = system.instance_types.Find(node.labels[kInstanceTypeLabel].text());
  const Node declared = pool != nullptr ? pool->accelerator : Node();
  // A type that is known to have no devices has none to advertise, whatever its pool says.
  const Accelerator* maker = FindAccelerator(type != nullptr ? type->accelerator : declared.text());
  if (maker == nullptr) return;
  const bool advertises =
      std::ranges::any_of(node.allocatable.entries(), [&](const Entry& resource) {
        return AcceleratorFor(resource.key.text()) == maker &&
               Quantity::FromNode(resource.value) > Quantity();
      });
  if (advertises) return;
  findings
      .Report(Rule::kNoDevices, declared.origin().Or(node.name.origin()), "advertises no ",
              maker->title, " devices")
      .AboutSubject()
      .Related(node.allocatable.origin(), "the node's allocatable resources")
      .Help(
          "the device plugin is probably not running there; to see why, pass its DaemonSet to "
          "`tronc pools audit`");
}

}  // namespace

bool IsSystemTaint(const Taint& taint) {
  constexpr std::array<string_view, 4> kStarts = {"node.kubernetes.io/", "node-role.kubernetes.io/",
                                                  "karpenter.sh/",
                                                  "eks.amazonaws.com/compute-type"};
  return IsPassingTaint(taint) || std::ranges::any_of(kStarts, [&](string_view start) {
           return absl::StartsWith(taint.key, start);
         });
}

bool IsStartupTaint(const Taint& taint, const ClusterNode& node, const ClusterSnapshot& snapshot) {
  return std::ranges::any_of(snapshot.node_pools, [&](const NodePool& maker) {
    return maker.name.text() == node.labels[kNodePoolLabel].text() &&
           HasSlot(maker.startup_taints, taint);
  });
}

bool HasSlot(std::span<const Taint> taints, const Taint& taint) {
  return std::ranges::any_of(taints, [&](const Taint& other) { return other.SameSlot(taint); });
}

void AuditNodes(const ClusterContext& context, Findings& findings) {
  const SystemConfig& system = context.system();
  for (const ClusterNode& node : context.snapshot().nodes) {
    const Subject subject{std::string(node.name.text())};
    const Findings::Scope scope(findings, subject, node.name.origin());
    const Pool* pool = system.FindPool(node.labels[system.pool_label.text()].text());
    AuditDevices(node, pool, system, findings);
    if (pool == nullptr || !pool->valid) continue;
    AuditTaints(node, *pool, context.snapshot(), findings);
    AuditLabel(node, kArchLabel, pool->arch, *pool, findings);
    AuditLabel(node, kZoneLabel, pool->zones, *pool, findings);
    AuditLabel(node, kInstanceTypeLabel, pool->instance_types, *pool, findings);
    for (const auto& [key, values] : pool->labels.entries())
      AuditLabel(node, key.text(), values, *pool, findings);
  }
}

}  // namespace tronc
