// A DaemonSet is aimed at the nodes that its selectors allow. It misses those of them that a taint
// or its size keeps it from. A device plugin is aimed at every node with its devices.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "compiler/audit/audit.h"
#include "compiler/fit/node_pool_roles.h"
#include "compiler/kube/workload_rules.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

struct Daemon {
  Subject subject;
  Node name;
  Node spec;
  PodView pod;
  const Accelerator* plugin_for = nullptr;
  const Need* type_list = nullptr;
};

const Accelerator* DevicesServed(const Manifest& manifest, const Node& spec) {
  std::string words = manifest.name;
  for (const Node& container : spec["containers"].items())
    absl::StrAppend(&words, " ", container["image"].text());
  absl::AsciiStrToLower(&words);
  if (!absl::StrContains(words, "device-plugin")) return nullptr;
  for (const Accelerator& accelerator : kAccelerators) {
    if (absl::StrContains(words, accelerator.name)) return &accelerator;
  }
  return nullptr;
}

Daemon ReadDaemon(const Manifest& manifest) {
  const Node& spec = PodTemplateOf(manifest.object)["spec"];
  Daemon daemon{manifest.subject, manifest.object["metadata"]["name"], spec,
                PodView::FromSpec(spec, /*daemon=*/true), DevicesServed(manifest, spec)};
  for (const std::vector<Need>& needs : daemon.pod.alternatives) {
    for (const Need& need : needs) {
      if (need.key.text() == kInstanceTypeLabel && need.op == Operator::kIn)
        daemon.type_list = &need;
    }
  }
  return daemon;
}

using LabelTest = absl::FunctionRef<bool(const Need&)>;

bool AnyTermAllows(const Daemon& daemon, LabelTest allows) {
  return std::ranges::any_of(daemon.pod.alternatives, [&](const std::vector<Need>& needs) {
    return std::ranges::all_of(needs, [&](const Need& need) {
      return need.kind == Need::Kind::kResource || need.kind == Need::Kind::kTaints || allows(need);
    });
  });
}

bool PoolAllows(const NodeTemplate& pool, const Need& need, const Daemon& daemon) {
  const Verdict verdict = AllowsLabel(pool, need);
  if (verdict != Verdict::kUnknown) return verdict == Verdict::kPossible;
  // Asking for a label that the pool does not declare is taken as aiming elsewhere. A plugin asks
  // for labels that feature discovery gives to just the nodes with its devices.
  return daemon.plugin_for != nullptr && need.kind == Need::Kind::kLabel;
}

bool NodeAllows(const ClusterNode& node, const Need& need) {
  const Node& value = need.kind == Need::Kind::kName ? node.name : node.labels[need.key.text()];
  return need.Matches(value.absent() ? std::nullopt : std::optional(value.text()));
}

class DaemonAudit {
 public:
  DaemonAudit(const ClusterContext& context, Findings& findings)
      : context_(context), system_(context.system()), findings_(findings) {
    for (const Pool& pool : system_.pools) {
      if (pool.valid) pools_.push_back(TemplateOfPool(pool, system_));
    }
    std::ranges::copy_if(context.matcher().templates(), std::back_inserter(node_pools_),
                         [](const NodeTemplate& one) { return one.node_pool != nullptr; });
  }

  void CheckPools(const Daemon& daemon) {
    for (const NodeTemplate& pool : pools_) {
      if (daemon.plugin_for != nullptr && pool.pool->accelerator.text() != daemon.plugin_for->name)
        continue;
      // A stale list of types must not hide a missing toleration.
      const bool aimed = AnyTermAllows(daemon, [&](const Need& need) {
        return IsPluginList(need, daemon) || PoolAllows(pool, need, daemon);
      });
      if (!aimed) continue;
      for (const Taint& taint : pool.taints) ReportTaint(daemon, taint, pool.name);
    }
  }

  // A NodePool that is scaled to zero has no node to show what it would miss.
  void CheckNodePools(const Daemon& daemon) {
    for (const NodeTemplate& candidate : node_pools_) {
      if (daemon.plugin_for != nullptr && !NeedsPlugin(candidate, daemon.plugin_for->name, system_))
        continue;
      if (!AnyTermAllows(daemon, [&](const Need& need) {
            return IsPluginList(need, daemon) || PoolAllows(candidate, need, daemon);
          }))
        continue;
      for (const Taint& taint : candidate.taints) {
        if (!reported_.contains({&daemon, taint.key, taint.effect}))
          ReportTaint(daemon, taint, candidate.name);
      }
    }
  }

  void CheckNodes(const Daemon& daemon) {
    std::map<std::string, std::pair<const Taint*, std::vector<std::string>>> by_taint;
    std::map<const Need*, std::vector<std::string>> by_size;
    for (const ClusterNode& node : context_.snapshot().nodes) {
      if (daemon.plugin_for != nullptr && AcceleratorOf(node) != daemon.plugin_for->name) continue;
      if (!AnyTermAllows(daemon, [&](const Need& need) { return NodeAllows(node, need); }))
        continue;
      for (const Taint& taint : node.taints) {
        if (IsSystemTaint(taint) || IsStartupTaint(taint, node, context_.snapshot()) ||
            reported_.contains({&daemon, taint.key, taint.effect}))
          continue;
        auto& [first, names] =
            by_taint.try_emplace(taint.ToString(), &taint, std::vector<std::string>())
                .first->second;
        names.emplace_back(node.name.text());
      }
      for (const Need& need : daemon.pod.alternatives[0]) {
        const std::optional<Quantity> capacity =
            Quantity::FromNode(node.allocatable[need.key.text()]);
        if (need.kind == Need::Kind::kResource && capacity && *capacity < need.amount)
          by_size[&need].emplace_back(node.name.text());
      }
    }
    for (const auto& [text, tainted] : by_taint)
      ReportTaint(daemon, *tainted.first, JoinWords(tainted.second, "or", 3));
    for (const auto& [need, names] : by_size) {
      findings_
          .Report(Rule::kDaemonSetMisses, need->origin, daemon.subject.Id(), " cannot run on ",
                  JoinWords(names, "or", 3), ", because it needs ", need->ToString())
          .Help("ask for less, or give small nodes a DaemonSet of their own");
    }
  }

  // Plugins may share the types out among themselves, so a type is missed only if all miss it.
  void CheckTypeLists(const Accelerator& accelerator, std::span<const Daemon> daemons) {
    std::map<string_view, Origin> missed = TypesWith(accelerator);
    const Daemon* lister = nullptr;
    for (const Daemon& daemon : daemons) {
      if (daemon.plugin_for != &accelerator) continue;
      if (daemon.type_list != nullptr) lister = &daemon;
      std::erase_if(missed,
                    [&](const auto& type) { return !OnlyListStandsInTheWay(daemon, type.first); });
    }
    if (lister == nullptr || missed.empty()) return;
    std::vector<std::string> names;
    names.reserve(missed.size());
    for (const auto& [name, origin] : missed) names.emplace_back(name);
    const Findings::Scope scope(findings_, lister->subject, lister->name.origin());
    findings_
        .Report(Rule::kStaleInstanceList, lister->type_list->origin, lister->subject.Id(),
                " does not list the instance ", names.size() > 1 ? "types " : "type ",
                JoinWords(names, "and", names.size()))
        .Related(missed.begin()->second, "this allows nodes of a missing type")
        .Help("add ", absl::StrJoin(names, ", "), ", or let `tronc pools render` write the list");
  }

 private:
  static bool IsPluginList(const Need& need, const Daemon& daemon) {
    return daemon.plugin_for != nullptr && need.key.text() == kInstanceTypeLabel &&
           need.op == Operator::kIn;
  }

  string_view AcceleratorOf(const ClusterNode& node) const {
    if (const InstanceType* type =
            system_.instance_types.Find(node.labels[kInstanceTypeLabel].text()))
      return type->accelerator;
    const Pool* pool = system_.FindPool(node.labels[system_.pool_label.text()].text());
    return pool != nullptr ? pool->accelerator.text() : "";
  }

  std::map<string_view, Origin> TypesWith(const Accelerator& accelerator) const {
    std::map<string_view, Origin> types;
    for (const Pool& pool : system_.pools) {
      if (pool.accelerator.text() != accelerator.name) continue;
      for (const Node& type : pool.instance_types.items())
        types.emplace(type.text(), type.origin());
    }
    for (const ClusterNode& node : context_.snapshot().nodes) {
      const Node& type = node.labels[kInstanceTypeLabel];
      if (type.has_value() && AcceleratorOf(node) == accelerator.name)
        types.emplace(type.text(), type.origin());
    }
    for (const NodeTemplate& maker : node_pools_) {
      if (!NeedsPlugin(maker, accelerator.name, system_)) continue;
      for (const InstanceType* type : maker.types) {
        if (type->accelerator == accelerator.name)
          types.emplace(type->name, maker.node_pool->name.origin());
      }
    }
    return types;
  }

  // Whether some pool or node of the type is reached by no term, though one would but for its list.
  bool OnlyListStandsInTheWay(const Daemon& daemon, string_view type) const {
    const auto missed = [&](LabelTest allows) {
      const auto with_list = [&](const Need& need) {
        return need.key.text() == kInstanceTypeLabel ? need.Matches(type) : allows(need);
      };
      const auto without = [&](const Need& need) {
        return IsPluginList(need, daemon) || with_list(need);
      };
      return AnyTermAllows(daemon, without) && !AnyTermAllows(daemon, with_list);
    };
    return std::ranges::any_of(
               pools_,
               [&](const NodeTemplate& pool) {
                 return pool.pool->instance_types.Contains(type) &&
                        missed([&](const Need& need) { return PoolAllows(pool, need, daemon); });
               }) ||
           std::ranges::any_of(
               node_pools_,
               [&](const NodeTemplate& maker) {
                 return NeedsPlugin(maker, daemon.plugin_for->name, system_) &&
                        std::ranges::count(maker.types, type, &InstanceType::name) > 0 &&
                        missed([&](const Need& need) { return PoolAllows(maker, need, daemon); });
               }) ||
           std::ranges::any_of(context_.snapshot().nodes, [&](const ClusterNode& node) {
             return node.labels[kInstanceTypeLabel].text() == type &&
                    missed([&](const Need& need) { return NodeAllows(node, need); });
           });
  }

  void ReportTaint(const Daemon& daemon, const Taint& taint, string_view what) {
    if (!taint.rejects() || Tolerates(daemon.pod.tolerations, taint)) return;
    reported_.insert({&daemon, taint.key, taint.effect});
    findings_
        .Report(Rule::kDaemonSetMisses, daemon.spec.KeyOrigin("tolerations"), daemon.subject.Id(),
                " cannot run on ", what, ", because it does not tolerate the taint ",
                taint.ToString())
        .Related(taint.origin, "the taint")
        .Help("add the toleration {key: ", taint.key, ", operator: Exists, effect: ", taint.effect,
              "}, or exclude those nodes with an affinity");
  }

  const ClusterContext& context_;
  const SystemConfig& system_;
  Findings& findings_;
  std::vector<NodeTemplate> pools_;
  std::vector<NodeTemplate> node_pools_;
  std::set<std::tuple<const Daemon*, string_view, string_view>> reported_;
};

}  // namespace

void AuditDaemonSets(std::span<const Manifest> manifests, const ClusterContext& context,
                     Findings& findings) {
  std::vector<Daemon> daemons;
  for (const Manifest& manifest : manifests) {
    if (manifest.valid && WorkloadKind(manifest.object) == "DaemonSet")
      daemons.push_back(ReadDaemon(manifest));
  }
  DaemonAudit audit(context, findings);
  for (const Daemon& daemon : daemons) {
    const Findings::Scope scope(findings, daemon.subject, daemon.name.origin());
    audit.CheckPools(daemon);
    audit.CheckNodePools(daemon);
    audit.CheckNodes(daemon);
  }
  for (const Accelerator& accelerator : kAccelerators) audit.CheckTypeLists(accelerator, daemons);
}

}  // namespace tronc
