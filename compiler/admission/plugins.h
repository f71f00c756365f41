// The steps of Admit, a file for each topic.
#pragma once

#include <vector>

#include "compiler/admission/admission.h"

namespace tronc {

struct AdmissionRequest {
  Node metadata;
  Node spec;  // Each step may change it.
  Node kube_namespace;
  const ClusterObjects& cluster;
  Arena& arena;
  Findings& findings;
  Node beside;  // The spec of a pod of this namespace that runs whenever this one is created.
  bool refused = false;

  template <typename... Pieces>
  Finding& Refuse(Rule rule, Origin origin, const Pieces&... message) {
    refused = true;
    return findings.Report(rule, origin, message...);
  }
  const Node& Find(string_view kind, string_view name) const {
    return cluster.Find(kind, kube_namespace.text(), name);
  }
};

// The init containers, and then the others.
std::vector<Node> AllContainers(const Node& spec);

// references.cc
bool CheckNamespace(AdmissionRequest& request);
void CheckServiceAccount(AdmissionRequest& request);
void CheckSecretsAndConfigMaps(AdmissionRequest& request);
bool CheckVolumeClaims(AdmissionRequest& request);
// Null if the object exists, or if its kind is not judged.
Finding* ReportIfMissing(string_view kind, const Node& name, const AdmissionRequest& request);

// classes.cc
void ApplyPriorityClass(AdmissionRequest& request);
void ApplyRuntimeClass(AdmissionRequest& request);

// limit_ranges.cc
void ApplyLimitDefaults(std::span<const Node> ranges, AdmissionRequest& request);
// As Kueue counts a pod: there a default request beats the container's own limit.
Node WithDefaultsFirst(const Node& spec, std::span<const Node> ranges, Arena& arena);
void CheckLimitBounds(std::span<const Node> ranges, AdmissionRequest& request);

// pod_security.cc
void CheckPodSecurity(AdmissionRequest& request);

// quotas.cc
void CheckQuotas(AdmissionRequest& request);

}  // namespace tronc
