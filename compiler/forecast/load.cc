#include "compiler/forecast/load.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "compiler/admission/quotas.h"

namespace tronc {
namespace {

constexpr string_view kNodePoolLabel = "karpenter.sh/nodepool";

bool CountsBytes(string_view resource) {
  return absl::EndsWith(resource, "memory") || absl::EndsWith(resource, "ephemeral-storage") ||
         absl::StrContains(resource, kHugePagesPrefix);
}

Amount AmountOf(string_view resource, Quantity quantity, int64_t count = 1) {
  constexpr double kMost = 1e12;  // Times the most runs of a forecast, it still fits.
  const double units = quantity.ToDouble() / (CountsBytes(resource) ? 1 << 20 : 1);
  return std::llround(std::clamp(units * 1000 * static_cast<double>(count), 0.0, kMost));
}

void AddLoad(Supply supply, Amount amount, std::vector<Load>& loads) {
  if (amount == 0) return;
  const auto found = std::ranges::find(loads, supply, &Load::supply);
  (found != loads.end() ? *found : loads.emplace_back(Load{std::move(supply)})).amount += amount;
}

void AddPods(const Node& pod, string_view pool, int64_t count, const ClusterContext& context,
             std::vector<Load>& loads) {
  const Node& spec = pod["spec"];
  for (const ResourceAmount& total : PodTotalsWithOverhead(spec, Bound::kRequests)) {
    const string_view resource = total.resource.text();
    if (resource == "ephemeral-storage" || IsHugePages(resource)) continue;
    AddLoad({Supply::Kind::kPool, std::string(pool), std::string(resource)},
            AmountOf(resource, total.amount, count), loads);
  }
  for (const QuotaLine& line :
       QuotaLinesFor(spec, context.kube_namespace(), context.snapshot().objects)) {
    ResourceAmounts totals = PodTotalsWithOverhead(spec, line.bound);
    totals.push_back({"pods", Quantity::Whole(1)});
    if (const ResourceAmount* total = FindAmount(totals, line.resource)) {
      AddLoad({Supply::Kind::kQuota, std::string(line.quota), std::string(line.name)},
              AmountOf(line.resource, total->amount, count), loads);
    }
  }
}

bool MayServe(const NodePool& node_pool, string_view label, string_view pool) {
  if (label == kNodePoolLabel) return node_pool.name.text() == pool;
  bool labelled = false;
  for (const Requirement& requirement : node_pool.requirements) {
    if (requirement.key.text() != label) continue;
    if (!requirement.Matches(pool)) return false;
    labelled = true;
  }
  return labelled;
}

// The limits of the NodePools that serve it, and the Nodes that Karpenter did not make.
std::optional<Capacity> PoolCapacity(const Supply& supply, const ClusterContext& context) {
  const ClusterSnapshot& snapshot = context.snapshot();
  if (supply.owner.empty() || !snapshot.complete || !snapshot.foreign_node_pools.empty())
    return std::nullopt;
  const string_view label = context.system().pool_label.text();
  std::optional<Capacity> capacity;
  const auto add = [&](Quantity quantity, Capacity::Source source, Origin origin) {
    if (!capacity) capacity = {.source = source, .origin = origin};
    capacity->amount += AmountOf(supply.resource, quantity);
  };
  for (const NodePool& node_pool : snapshot.node_pools) {
    if (!MayServe(node_pool, label, supply.owner)) continue;
    const Node& limit = node_pool.limits[supply.resource];
    const std::optional<Quantity> quantity = Quantity::FromNode(limit);
    if (!quantity) return std::nullopt;
    add(*quantity, Capacity::Source::kNodePools, limit.origin());
  }
  const bool has_node_pool = capacity.has_value();
  for (const ClusterNode& node : snapshot.nodes) {
    if (node.labels[label].text() != supply.owner) continue;
    if (node.labels[kNodePoolLabel].has_value()) {
      if (has_node_pool) continue;
      return std::nullopt;  // The pool grows, and the snapshot does not say how far.
    }
    if (node.allocatable.empty()) return std::nullopt;
    add(Quantity::FromNode(node.allocatable[supply.resource]).value_or(Quantity()),
        Capacity::Source::kNodes, {});
  }
  return capacity;
}

std::optional<Capacity> QuotaCapacity(const Supply& supply, const ClusterContext& context) {
  const Node& quota =
      context.snapshot().objects.Find("ResourceQuota", context.kube_namespace(), supply.owner);
  const Node hard = quota["status"]["hard"].Or(quota["spec"]["hard"])[supply.resource];
  const std::optional<Quantity> quantity = Quantity::FromNode(hard);
  if (!quantity) return std::nullopt;
  return Capacity{AmountOf(supply.resource, *quantity), Capacity::Source::kQuota, hard.origin()};
}

}  // namespace

std::string DescribeLoad(string_view resource, Amount amount) {
  const double units = static_cast<double>(amount) / 1000;
  if (!CountsBytes(resource)) return absl::StrFormat("%.10g", units);
  if (units < 1024) return absl::StrFormat("%.0fMi", units);
  return absl::StrFormat("%.10gGi", std::round(units / 1024 * 10) / 10);
}

string_view PoolOf(const CompiledAction& action, const ClusterContext& context) {
  return action.pod["spec"]["nodeSelector"][context.system().pool_label.text()].text();
}

std::vector<Load> LoadsOf(const CompiledAction& action, const ClusterContext& context) {
  std::vector<Load> loads;
  if (action.pod.has_value()) AddPods(action.pod, PoolOf(action, context), 1, context, loads);
  for (const OtherPod& other : action.other_pods)
    AddPods(other.pod, other.pool.text(), other.max.value_or(other.min), context, loads);
  return loads;
}

std::optional<Capacity> CapacityOf(const Supply& supply, const ClusterContext& context) {
  return (supply.kind == Supply::Kind::kPool ? PoolCapacity : QuotaCapacity)(supply, context);
}

}  // namespace tronc
