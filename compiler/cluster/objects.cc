#include "compiler/cluster/objects.h"

#include <algorithm>
#include <array>

namespace tronc {
namespace {

struct ObjectKind {
  string_view kind;
  string_view group;
  bool namespaced = true;
};

constexpr auto kObjectKinds = std::to_array<ObjectKind>({
    {"Pod", ""},
    {"ConfigMap", ""},
    {"LimitRange", ""},
    {"Namespace", "", false},
    {"PersistentVolume", "", false},
    {"PersistentVolumeClaim", ""},
    {"ResourceQuota", ""},
    {"Secret", ""},
    {"ServiceAccount", ""},
    {"Role", "rbac.authorization.k8s.io"},
    {"RoleBinding", "rbac.authorization.k8s.io"},
    {"ClusterRole", "rbac.authorization.k8s.io", false},
    {"ClusterRoleBinding", "rbac.authorization.k8s.io", false},
    {"LocalQueue", "kueue.x-k8s.io"},
    {"ClusterQueue", "kueue.x-k8s.io", false},
    {"Cohort", "kueue.x-k8s.io", false},
    {"ResourceFlavor", "kueue.x-k8s.io", false},
    {"AdmissionCheck", "kueue.x-k8s.io", false},
    {"Topology", "kueue.x-k8s.io", false},
    {"WorkloadPriorityClass", "kueue.x-k8s.io", false},
    {"DeviceClass", "resource.k8s.io", false},
    {"ResourceSlice", "resource.k8s.io", false},
    {"ResourceClaim", "resource.k8s.io"},
    {"ResourceClaimTemplate", "resource.k8s.io"},
    {"CronJob", "batch"},
    {"Job", "batch"},
    {"DaemonSet", "apps"},
    {"PriorityClass", "scheduling.k8s.io", false},
    {"RuntimeClass", "node.k8s.io", false},
    {"NodeOverlay", "karpenter.sh", false},
    {"EC2NodeClass", "karpenter.k8s.aws", false},
    {"AKSNodeClass", "karpenter.azure.com", false},
    {"NodeClass", "eks.amazonaws.com", false},
});

const ObjectKind* FindObjectKind(string_view kind) {
  const auto* found = std::ranges::find(kObjectKinds, kind, &ObjectKind::kind);
  return found != kObjectKinds.end() ? found : nullptr;
}

}  // namespace

bool IsKnownObject(const Node& object) {
  const ObjectKind* known = FindObjectKind(object["kind"].text());
  const string_view version = object["apiVersion"].text();
  const size_t slash = version.find('/');
  return known != nullptr &&
         (version.empty() ||
          known->group == version.substr(0, slash == string_view::npos ? 0 : slash));
}

ClusterObjects::Key ClusterObjects::KeyOf(string_view kind, string_view kube_namespace,
                                          string_view name) {
  const ObjectKind* known = FindObjectKind(kind);
  return {kind, known != nullptr && known->namespaced ? kube_namespace : "", name};
}

void ClusterObjects::Add(const Node& object, string_view fallback) {
  if (!IsKnownObject(object)) return;
  const Node& metadata = object["metadata"];
  objects_[KeyOf(object["kind"].text(), metadata["namespace"].UnlessEmpty().Or(fallback).text(),
                 metadata["name"].text())] = object;
}

bool ClusterObjects::Lists(string_view kind) const {
  if (snapshot_ != nullptr) return snapshot_->Lists(kind);
  if (kind == "Pod") return has_pods_;
  const auto first = objects_.lower_bound({kind, "", ""});
  return first != objects_.end() && std::get<0>(first->first) == kind;
}

const Node& ClusterObjects::Find(string_view kind, string_view kube_namespace,
                                 string_view name) const {
  const auto found = objects_.find(KeyOf(kind, kube_namespace, name));
  if (found != objects_.end()) return found->second;
  return snapshot_ != nullptr ? snapshot_->Find(kind, kube_namespace, name) : kAbsent;
}

bool ClusterObjects::IsNew(string_view kind, string_view kube_namespace, string_view name) const {
  return snapshot_ != nullptr && snapshot_->Find(kind, kube_namespace, name).absent() &&
         objects_.contains(KeyOf(kind, kube_namespace, name));
}

std::vector<Node> ClusterObjects::InNamespace(string_view kind, string_view kube_namespace) const {
  if (!Lists(kind)) return {};
  const Key first = KeyOf(kind, kube_namespace, "");
  std::map<string_view, Node> by_name;
  for (const ClusterObjects* layer : {this, snapshot_}) {
    if (layer == nullptr) continue;
    for (auto one = layer->objects_.lower_bound(first); one != layer->objects_.end(); ++one) {
      if (std::get<0>(one->first) != kind || std::get<1>(one->first) != std::get<1>(first)) break;
      by_name.emplace(std::get<2>(one->first), one->second);
    }
  }
  std::vector<Node> found;
  found.reserve(by_name.size());
  for (const auto& [name, object] : by_name) found.push_back(object);
  return found;
}

std::vector<Node> ClusterObjects::All(string_view kind) const {
  std::vector<Node> found;
  for (const ClusterObjects* layer : {snapshot_, this}) {
    if (layer == nullptr) continue;
    for (auto one = layer->objects_.lower_bound({kind, "", ""});
         one != layer->objects_.end() && std::get<0>(one->first) == kind; ++one) {
      if (layer == this || !objects_.contains(one->first)) found.push_back(one->second);
    }
  }
  return found;
}

}  // namespace tronc
