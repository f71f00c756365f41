#include "compiler/fit/device_tolerations.h"

#include "absl/strings/match.h"

namespace tronc {
namespace {

std::vector<Toleration> DeviceTolerations(const PodView& pod) {
  std::vector<Toleration> tolerations;
  for (const Need& need : pod.alternatives[0]) {
    const string_view key = need.key.text();
    if (need.kind == Need::Kind::kResource && absl::StrContains(key, '/') &&
        !absl::StrContains(key, "kubernetes.io/"))
      tolerations.push_back({.key = key, .effect = kNoSchedule});
  }
  return tolerations;
}

}  // namespace

Fit MatchWithDeviceTolerations(const PodView& pod, const Node& enabled,
                               absl::FunctionRef<Fit(const PodView&)> match) {
  const std::vector<Toleration> added = DeviceTolerations(pod);
  if (added.empty() || (enabled.has_value() && !enabled.is_true())) return match(pod);
  PodView tolerant = pod;
  tolerant.tolerations.insert(tolerant.tolerations.end(), added.begin(), added.end());
  if (enabled.is_true()) return match(tolerant);
  Fit bare = match(pod);
  if (bare.verdict != Verdict::kImpossible || match(tolerant).verdict == Verdict::kImpossible)
    return bare;
  return {.verdict = Verdict::kUnknown,
          .nodes = bare.nodes,
          .rejections = bare.rejections,
          .doubts = {{Reason::Kind::kDeviceTaint}}};
}

}  // namespace tronc
