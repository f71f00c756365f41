// What a cluster's admission plugins make of a pod, as of Kubernetes 1.34 with its defaults.
#pragma once

#include "compiler/cluster/objects.h"
#include "schema/base/arena.h"
#include "schema/base/finding.h"

namespace tronc {

struct Admission {
  Node pod;  // As the scheduler will see it, with its namespace.
  bool admitted = true;
  bool can_be_placed = true;  // Without one, it is admitted and stays Pending.
};

// Takes a pod or a template that the API's own rules accept. Unlike the server, it goes on after a
// refusal, so that all the causes are told at once. `creator` is the pod that creates it, if one
// does.
Admission Admit(const Node& pod, const Node& kube_namespace, const ClusterObjects& cluster,
                Arena& arena, Findings& findings, const Node& creator = kAbsent);

// Takes a pod that the cluster has admitted already, and checks only what it needs in order to
// start.
Admission Revisit(const Node& pod, const Node& kube_namespace, const ClusterObjects& cluster,
                  Arena& arena, Findings& findings);

}  // namespace tronc
