#include "compiler/admission/admission.h"

#include <algorithm>

#include "compiler/admission/plugins.h"

namespace tronc {
namespace {

void ApplyPolicies(std::span<const Node> ranges, AdmissionRequest& request) {
  ApplyLimitDefaults(ranges, request);
  CheckLimitBounds(ranges, request);
  CheckQuotas(request);
}

// Of several LimitRanges that give one default, any may win, so a refusal must hold for each.
void ApplyKindestOrder(AdmissionRequest& request) {
  std::vector<Node> ranges =
      request.cluster.InNamespace("LimitRange", request.kube_namespace.text());
  for (size_t tried = 0; ranges.size() > 1 && tried < ranges.size(); ++tried) {
    Findings unwanted;
    AdmissionRequest trial{request.metadata, request.spec, request.kube_namespace, request.cluster,
                           request.arena,    unwanted,     request.beside};
    ApplyPolicies(ranges, trial);
    if (!trial.refused) break;
    std::rotate(ranges.begin(), ranges.begin() + 1, ranges.end());
  }
  ApplyPolicies(ranges, request);
}

}  // namespace

std::vector<Node> AllContainers(const Node& spec) {
  std::vector<Node> containers;
  for (const string_view key : {"initContainers", "containers"})
    containers.insert(containers.end(), spec[key].items().begin(), spec[key].items().end());
  return containers;
}

Admission Admit(const Node& pod, const Node& kube_namespace, const ClusterObjects& cluster,
                Arena& arena, Findings& findings, const Node& creator) {
  if (cluster.empty()) return {pod};
  AdmissionRequest request{arena.With(pod["metadata"], {{"namespace", kube_namespace}}),
                           pod["spec"],
                           kube_namespace,
                           cluster,
                           arena,
                           findings};
  if (creator["metadata"]["namespace"] == kube_namespace) request.beside = creator["spec"];
  ApplyPriorityClass(request);
  ApplyRuntimeClass(request);
  bool has_claims = true;
  if (CheckNamespace(request)) {
    CheckServiceAccount(request);
    ApplyKindestOrder(request);
    CheckPodSecurity(request);
    CheckSecretsAndConfigMaps(request);
    has_claims = CheckVolumeClaims(request);
  }
  return {arena.With(pod, {{"metadata", request.metadata}, {"spec", request.spec}}),
          !request.refused, has_claims};
}

Admission Revisit(const Node& pod, const Node& kube_namespace, const ClusterObjects& cluster,
                  Arena& arena, Findings& findings) {
  AdmissionRequest request{pod["metadata"], pod["spec"], kube_namespace, cluster, arena, findings};
  CheckSecretsAndConfigMaps(request);
  return {.pod = pod, .can_be_placed = CheckVolumeClaims(request)};
}

}  // namespace tronc
