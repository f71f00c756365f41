#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "schema/base/node.h"

namespace tronc {

// A cluster's objects besides its Nodes, NodePools and Pods, as they were written. Reading a Node
// never fails, so a field of the wrong type counts as unset.
class ClusterObjects {
 public:
  ClusterObjects() = default;
  // For objects that will be applied together with a pod. They count, but turn no check on.
  explicit ClusterObjects(const ClusterObjects* snapshot) : snapshot_(snapshot) {}

  // Replaces an object of the same name. `fallback` is the namespace of one that names none.
  void Add(const Node& object, string_view fallback = "default");
  // The Pods are kept in ListedPods, but count for `empty` and `Lists`.
  void NotePods() { has_pods_ = true; }

  // The cluster's version, N of 1.N, if anything says.
  std::optional<int64_t> minor() const {
    return snapshot_ != nullptr ? snapshot_->minor() : minor_;
  }
  void set_minor(int64_t minor) { minor_ = minor; }

  bool empty() const {
    return snapshot_ != nullptr ? snapshot_->empty() : objects_.empty() && !has_pods_;
  }
  // A kind of which the snapshot has no object is not judged, since the user may have left it out.
  bool Lists(string_view kind) const;
  // The namespace is ignored for a kind that has none. Absent if there is no such object.
  const Node& Find(string_view kind, string_view kube_namespace, string_view name) const;
  // Whether the object comes with the pod, and is not in the cluster yet.
  bool IsNew(string_view kind, string_view kube_namespace, string_view name) const;
  // Sorted by name.
  std::vector<Node> InNamespace(string_view kind, string_view kube_namespace) const;
  // The snapshot's and then the new ones, each sorted by namespace and name.
  std::vector<Node> All(string_view kind) const;

 private:
  using Key = std::tuple<string_view, string_view, string_view>;  // Kind, namespace and name.

  static Key KeyOf(string_view kind, string_view kube_namespace, string_view name);

  const ClusterObjects* snapshot_ = nullptr;
  std::map<Key, Node> objects_;
  bool has_pods_ = false;
  std::optional<int64_t> minor_;
};

// Whether it is of a kind that bears on a pod, and of the API group that defines that kind.
bool IsKnownObject(const Node& object);

}  // namespace tronc
