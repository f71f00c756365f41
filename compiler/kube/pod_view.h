#pragma once

#include <vector>

#include "schema/kube/quantity.h"
#include "schema/kube/requirement.h"
#include "schema/kube/taint.h"

namespace tronc {

// One thing that a pod asks of a node.
struct Need : Requirement {
  enum class Kind : uint8_t {
    kLabel,
    kName,      // A requirement on the node's name, which can differ from its hostname label.
    kResource,  // `amount` of the resource `key`.
    kTaints,    // No taint that the pod does not tolerate.
  };

  Kind kind = Kind::kLabel;
  Quantity amount;

  std::string ToString() const;
};

// A pod as the scheduler sees it, whether tronc compiled it or not.
struct PodView {
  // A node must meet every need of one list. Each affinity term gives a list.
  std::vector<std::vector<Need>> alternatives;
  // With those that the API server adds.
  std::vector<Toleration> tolerations;
  bool has_own_scheduler = false;
  // Karpenter takes the heaviest preference of node affinity for a requirement, for as long as it
  // can.
  std::vector<Need> preference;
  Node spec;
  Node pod;  // Absent unless it is to be judged beside a cluster's other pods.

  // Takes a pod's `spec`, which must outlive the view. `daemon` adds the tolerations that the
  // DaemonSet controller adds.
  static PodView FromSpec(const Node& spec, bool daemon = false);
  // Takes a pod or a template, with its namespace.
  static PodView FromPod(const Node& pod);
};

// "4", or "512Mi" for a resource that counts bytes.
std::string DescribeAmount(string_view resource, Quantity amount);

}  // namespace tronc
