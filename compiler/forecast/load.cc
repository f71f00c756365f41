#include "compiler/forecast/load.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "compiler/admission/cohorts.h"
#include "compiler/admission/quotas.h"

namespace tronc {
namespace {

constexpr string_view kNodePoolLabel = "karpenter.sh/nodepool";

bool CountsBytes(string_view resource) {
  return absl::EndsWith(resource, "memory") || absl::EndsWith(resource, "ephemeral-storage") ||
         absl::StrContains(resource, kHugePagesPrefix);
}

constexpr Amount kGibibyte = Amount{1024} * 1000;

// To a whole Mi or a tenth of a Gi, or to so many more digits.
double RoundMebibytes(Amount amount, int more_digits) {
  const double unit = amount < kGibibyte ? 1 : 1024;
  const double scale = std::pow(10, more_digits + (amount < kGibibyte ? 0 : 1));
  return std::round(static_cast<double>(amount) / 1000 / unit * scale) / scale * unit;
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

void AddPods(const JudgedPod& judged, string_view pool, const ClusterContext& context,
             std::vector<Load>& loads) {
  const Node& pod = judged.admitted;
  const int64_t count = judged.max.value_or(judged.min);
  const string_view kube_namespace = judged.kube_namespace.text();
  const Node& spec = pod["spec"];
  for (const ResourceAmount& total : PodTotalsWithOverhead(spec, Bound::kRequests)) {
    const string_view resource = total.resource.text();
    if (judged.queue.has_value()) {
      AddLoad({Supply::Kind::kQuota, absl::StrCat(kQueuePrefix, judged.queue.text()),
               std::string(resource)},
              AmountOf(resource, total.amount, count), loads);
    }
    if (resource == "ephemeral-storage" || IsHugePages(resource)) continue;
    AddLoad({Supply::Kind::kPool, std::string(pool), std::string(resource)},
            AmountOf(resource, total.amount, count), loads);
  }
  for (const QuotaLine& line : QuotaLinesFor(spec, kube_namespace, context.snapshot().objects)) {
    ResourceAmounts totals = PodTotalsWithOverhead(spec, line.bound);
    totals.push_back({"pods", Quantity::Whole(1)});
    if (const ResourceAmount* total = FindAmount(totals, line.resource)) {
      const std::string place =
          kube_namespace == context.kube_namespace() ? "" : absl::StrCat(kube_namespace, "/");
      AddLoad({Supply::Kind::kQuota, absl::StrCat(place, line.quota), std::string(line.name)},
              AmountOf(line.resource, total->amount, count), loads);
    }
  }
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
  const Node name(supply.owner);
  for (const NodeTemplate& maker : context.matcher().templates()) {
    if (maker.node_pool == nullptr ||
        AllowsLabel(maker, {label, Operator::kIn, Node::List({&name, 1})}) != Verdict::kPossible)
      continue;
    const Node& limit = maker.node_pool->limits[supply.resource];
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

// All that its flavors can give or borrow.
Capacity QueueCapacity(const Node& queue, string_view resource, const ClusterObjects& cluster) {
  const Cohorts cohorts(cluster);
  Capacity capacity{.source = Capacity::Source::kQuota};
  for (const Node& group : queue["spec"]["resourceGroups"].items()) {
    if (!group["coveredResources"].Contains(resource)) continue;
    for (const Node& flavor : group["flavors"].items()) {
      const string_view name = flavor["name"].text();
      constexpr double kMost = 1e15;
      const double most = std::min(cohorts.Most(queue, name, resource), kMost);
      capacity.amount += AmountOf(resource, Quantity::Milli(std::llround(most * 1000)));
      capacity.origin = capacity.origin.Or(Cohorts::QuotaOf(queue, name, resource).origin());
    }
  }
  return capacity;
}

std::optional<Capacity> QuotaCapacity(const Supply& supply, const ClusterContext& context) {
  const ClusterObjects& cluster = context.snapshot().objects;
  string_view name = supply.owner;
  if (absl::ConsumePrefix(&name, kQueuePrefix))
    return QueueCapacity(cluster.Find("ClusterQueue", "", name), supply.resource, cluster);
  const size_t slash = name.find('/');
  const std::string place =
      slash == string_view::npos ? context.kube_namespace() : std::string(name.substr(0, slash));
  const Node& quota = cluster.Find("ResourceQuota", place, name.substr(slash + 1));
  const Node hard = quota["status"]["hard"].Or(quota["spec"]["hard"])[supply.resource];
  const std::optional<Quantity> quantity = Quantity::FromNode(hard);
  if (!quantity) return std::nullopt;
  return Capacity{AmountOf(supply.resource, *quantity), Capacity::Source::kQuota, hard.origin()};
}

}  // namespace

std::string DescribeLoad(string_view resource, Amount amount) {
  return DescribeLoad(resource, amount, amount);
}

std::string DescribeLoad(string_view resource, Amount amount, Amount other) {
  if (!CountsBytes(resource)) return absl::StrFormat("%.10g", static_cast<double>(amount) / 1000);
  int digits = 0;
  while (amount != other && RoundMebibytes(amount, digits) == RoundMebibytes(other, digits))
    ++digits;
  const double mebibytes = RoundMebibytes(amount, digits);
  if (amount < kGibibyte) return absl::StrFormat("%.15gMi", mebibytes);
  return absl::StrFormat("%.15gGi", mebibytes / 1024);
}

void AddWorkloads(std::span<const CompiledJob> jobs, const ClusterContext& context,
                  FileWorkloads& workloads) {
  for (const CompiledJob& job : jobs) {
    for (const CompiledAction& action : job.actions) {
      Workload& workload = workloads[action.task.id];
      workload.pool = std::string(
          action.pod["spec"]["nodeSelector"][context.system().pool_label.text()].text());
      for (const JudgedPod& pod : action.pods)
        AddPods(pod, pod.role.empty() ? workload.pool : pod.pool.text(), context, workload.loads);
    }
  }
}

std::vector<Workload> TakeWorkloads(const JobGraph& graph, std::span<const size_t> chosen,
                                    std::span<FileWorkloads> files) {
  FileWorkloads all;
  for (const size_t index : chosen) all.merge(files[index]);
  std::vector<Workload> workloads;
  workloads.reserve(graph.actions.size());
  for (const JobGraph::Action& action : graph.actions)
    workloads.push_back(std::move(all[action.id]));
  return workloads;
}

std::optional<Capacity> CapacityOf(const Supply& supply, const ClusterContext& context) {
  return (supply.kind == Supply::Kind::kPool ? PoolCapacity : QuotaCapacity)(supply, context);
}

}  // namespace tronc
