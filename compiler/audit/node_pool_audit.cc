// Where a NodePool would start nodes that contradict their declared pool.
#include <algorithm>

#include "compiler/audit/audit.h"
#include "compiler/fit/node_pool_roles.h"
#include "compiler/fit/type_facts.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

void AuditMakerTaints(const NodeTemplate& maker, const Pool& pool, Findings& findings) {
  for (const Taint& taint : pool.taints) {
    if (HasSlot(maker.taints, taint)) continue;
    findings
        .Report(Rule::kMissingTaint, taint.origin, maker.name, " lacks the taint ",
                taint.ToString(), " of the pool ", Quote(pool.name.text()))
        .Related(maker.node_pool->name.origin(), "the NodePool")
        .Help("any pod can land on its nodes; add the taint to its spec.template.spec.taints");
  }
  for (const Taint& taint : maker.taints) {
    if (HasSlot(pool.taints, taint) || IsSystemTaint(taint)) continue;
    findings
        .Report(Rule::kUndeclaredTaint, pool.name.origin(), maker.name, " has the taint ",
                taint.ToString(), ", which the pool ", Quote(pool.name.text()), " does not declare")
        .Related(taint.origin, "the taint")
        .Help(
            "add it to the pool's taints, so that its pods tolerate it, or remove it from the "
            "NodePool");
  }
}

// Those that no fact missing from the table could rule out.
std::vector<string_view> SureTypeNames(const NodeTemplate& maker) {
  std::vector<string_view> names;
  for (const InstanceType* type : maker.types) {
    const bool sure = std::ranges::all_of(maker.labels, [&](const auto& label) {
      return !IsTypeLabel(label.first) || LabelOfType(*type, label.first).known;
    });
    if (sure) names.push_back(type->name);
  }
  return names;
}

// A label that the NodePool leaves open shows nothing: the node class or the pod may settle it.
std::vector<string_view> ValuesGiven(const NodeTemplate& maker, string_view key) {
  if (key == kInstanceTypeLabel && !maker.types.empty()) return SureTypeNames(maker);
  const auto label = maker.labels.find(key);
  if (label == maker.labels.end() || !label->second.values.finite()) return {};
  std::vector<string_view> values = label->second.values.values();
  if (key == kArchLabel && !maker.types.empty()) {
    std::erase_if(values, [&](string_view arch) {
      return std::ranges::count(maker.types, arch, &InstanceType::arch) == 0;
    });
  }
  return values;
}

void AuditMakerLabel(const NodeTemplate& maker, string_view key, const Node& declared,
                     const Pool& pool, Findings& findings) {
  if (declared.empty()) return;
  std::vector<std::string> others;
  for (const string_view value : ValuesGiven(maker, key)) {
    if (declared.text() != value && !declared.Contains(value)) others.emplace_back(value);
  }
  if (others.empty()) return;
  const auto label = maker.labels.find(key);
  findings
      .Report(Rule::kPoolMismatch, declared.origin(), maker.name, " allows ", key, " = ",
              JoinWords(others, "and", 3), ", which the pool ", Quote(pool.name.text()),
              " does not allow")
      .Related(label != maker.labels.end() ? label->second.origin : maker.node_pool->name.origin(),
               "the NodePool")
      .Help("correct the pool's declaration, or the NodePool's requirements");
}

}  // namespace

void AuditNodePools(const ClusterContext& context, Findings& findings) {
  const SystemConfig& system = context.system();
  for (const NodeTemplate& maker : context.matcher().templates()) {
    const std::vector<string_view> names = PoolsMadeBy(maker, system);
    for (const string_view name : names) {
      const Pool* pool = system.FindPool(name);
      if (pool == nullptr || !pool->valid) continue;
      AuditMakerTaints(maker, *pool, findings);
      // What a NodePool of several pools allows may be meant for another of them.
      if (names.size() > 1) continue;
      AuditMakerLabel(maker, kArchLabel, pool->arch, *pool, findings);
      AuditMakerLabel(maker, kZoneLabel, pool->zones, *pool, findings);
      AuditMakerLabel(maker, kInstanceTypeLabel, pool->instance_types, *pool, findings);
      for (const auto& [key, values] : pool->labels.entries())
        AuditMakerLabel(maker, key.text(), values, *pool, findings);
    }
  }
}

}  // namespace tronc
