#include "compiler/judge/clouds.h"

#include <algorithm>
#include <array>

#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr string_view kGkePoolLabel = "cloud.google.com/gke-nodepool";
constexpr std::array<string_view, 3> kCloudPoolLabels = {
    kGkePoolLabel, "kubernetes.azure.com/agentpool", "agentpool"};

bool SomeNodeHas(const ClusterSnapshot& snapshot, string_view key, const Node& value = kAbsent) {
  return std::ranges::any_of(snapshot.nodes, [&](const ClusterNode& node) {
    return node.labels[key].has_value() && (value.absent() || node.labels[key] == value);
  });
}

}  // namespace

void AddGkeToleration(PodView& pod, const ClusterSnapshot& snapshot) {
  const auto selects_arm = [](const Need& need) {
    return need.key.text() == kArchLabel && need.op == Operator::kIn &&
           need.values.Contains("arm64");
  };
  if (std::ranges::any_of(pod.alternatives[0], selects_arm) && SomeNodeHas(snapshot, kGkePoolLabel))
    pod.tolerations.push_back({.key = kArchLabel, .value = "arm64", .effect = kNoSchedule});
}

std::optional<Reason> FindPoolAtZero(const PodView& pod, const ClusterSnapshot& snapshot) {
  for (const std::vector<Need>& needs : pod.alternatives) {
    for (const Need& need : needs) {
      const string_view key = need.key.text();
      if (need.op != Operator::kIn || std::ranges::count(kCloudPoolLabels, key) == 0 ||
          !SomeNodeHas(snapshot, key))
        continue;
      for (const Node& name : need.values.items()) {
        if (!SomeNodeHas(snapshot, key, name))
          return Reason{Reason::Kind::kPoolAtZero, "the pool " + Quote(name.text())};
      }
    }
  }
  return std::nullopt;
}

}  // namespace tronc
