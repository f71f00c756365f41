#include "compiler/judge/clouds.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

bool SomeNodeHas(const ClusterSnapshot& snapshot, string_view key, const Node& value = kAbsent) {
  return std::ranges::any_of(snapshot.nodes, [&](const ClusterNode& node) {
    return node.labels[key].has_value() && (value.absent() || node.labels[key] == value);
  });
}

bool NamesPools(const Need& need) {
  return need.op == Operator::kIn && std::ranges::count(kCloudPoolLabels, need.key.text()) > 0;
}

// The labels that the cloud gives each node of a pool.
bool TellsPoolsApart(const Need& need) {
  const string_view key = need.key.text();
  return NamesPools(need) || key == kArchLabel || key == kInstanceTypeLabel ||
         absl::StartsWith(key, "cloud.google.com/") ||
         absl::StartsWith(key, "kubernetes.azure.com/");
}

// A GPU, or a value of such a label, that no Node has. Otherwise empty.
std::string UnseenPart(const Need& need, const ClusterSnapshot& snapshot) {
  const string_view key = need.key.text();
  const auto has_gpus = [](const ClusterNode& node) {
    return Quantity::FromNode(node.allocatable[kGpuResource]) > Quantity();
  };
  if (need.kind == Need::Kind::kResource)
    return key == kGpuResource && std::ranges::none_of(snapshot.nodes, has_gpus) ? "a GPU" : "";
  if (need.op != Operator::kIn || !TellsPoolsApart(need)) return "";
  for (const Node& value : need.values.items()) {
    if (!SomeNodeHas(snapshot, key, value)) return absl::StrCat(key, "=", value.text());
  }
  return "";
}

}  // namespace

void AddGkeToleration(PodView& pod, const ClusterSnapshot& snapshot) {
  const auto selects_arm = [](const Need& need) {
    return need.key.text() == kArchLabel && need.op == Operator::kIn &&
           need.values.Contains("arm64");
  };
  if (snapshot.has_cloud_pools && std::ranges::any_of(pod.alternatives[0], selects_arm) &&
      SomeNodeHas(snapshot, kGkePoolLabel))
    pod.tolerations.push_back({.key = kArchLabel, .value = "arm64", .effect = kNoSchedule});
}

std::optional<Reason> FindPoolAtZero(const PodView& pod, const ClusterSnapshot& snapshot) {
  if (!snapshot.has_cloud_pools) return std::nullopt;
  for (const std::vector<Need>& needs : pod.alternatives) {
    // The nodes of a pool are alike, so one that has some shows what it can give.
    const bool names_pools = std::ranges::any_of(needs, NamesPools);
    for (const Need& need : needs) {
      if (names_pools && !NamesPools(need)) continue;
      if (std::string what = UnseenPart(need, snapshot); !what.empty())
        return Reason{.kind = Reason::Kind::kPoolAtZero, .what = std::move(what)};
    }
  }
  return std::nullopt;
}

}  // namespace tronc
