#include "compiler/judge/bound_pods.h"

#include <algorithm>

#include "compiler/cluster/pod_terms.h"
#include "schema/base/text.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

// NVIDIA's plugin gives a container one share at most under MPS, and GKE's under time sharing.
bool GivesOneShare(const ClusterNode& node) {
  return node.labels["nvidia.com/gpu.sharing-strategy"].text() == "mps" ||
         node.labels["cloud.google.com/gke-gpu-sharing-strategy"].text() == "time-sharing";
}

void CheckGpuShares(const Node& spec, const Fit& fit, const ClusterSnapshot& snapshot,
                    Findings& findings) {
  for (const Node& container : spec["containers"].items()) {
    const Node& count = container["resources"]["limits"][kGpuResource];
    if (Quantity::FromNode(count) <= Quantity::Whole(1)) continue;
    size_t shared = 0;
    for (size_t i = 0; i < fit.nodes.size(); ++i) {
      if (fit.nodes[i] && GivesOneShare(snapshot.nodes[i])) ++shared;
    }
    if (shared == 0) continue;
    Finding& finding =
        findings
            .Report(Rule::kUnschedulable, count.origin(),
                    "a node that shares its GPUs, by MPS or GKE's time sharing, refuses a "
                    "container that asks for several")
            .Label(shared, " of the ", Count(fit.node_count, "node"), " that it fits do")
            .Help("ask for one, or select nodes that do not share their GPUs");
    finding.unproven = shared < fit.node_count || !fit.sources.empty();
  }
}

// A ReadWriteOnce volume attaches to one node at a time.
void CheckHeldVolumes(const Node& pod, const Fit& fit, const Matcher& matcher, Findings& findings) {
  const ClusterSnapshot& snapshot = matcher.snapshot();
  if (!snapshot.objects.Lists("Pod")) return;
  for (const Node& volume : pod["spec"]["volumes"].items()) {
    const Node& name = volume["persistentVolumeClaim"]["claimName"];
    const Node& modes = snapshot.objects.Find("PersistentVolumeClaim", NamespaceOf(pod),
                                              name.text())["spec"]["accessModes"];
    const Holder* user = modes.size() == 1 && modes.Contains("ReadWriteOnce")
                             ? matcher.holders().UserOfClaim(NamespaceOf(pod), name.text())
                             : nullptr;
    if (user == nullptr ||
        std::ranges::count(fit.nodes_now, true) <= (fit.nodes_now[user->node] ? 1 : 0))
      continue;
    findings
        .Report(Rule::kVolumeHeld, name.origin(), "the pod ", user->pod->name,
                " holds this volume on ", snapshot.nodes[user->node].name.text(),
                ", and it cannot be attached to another node meanwhile")
        .Help("add a pod affinity to that pod, or use a ReadWriteMany volume");
  }
}

}  // namespace

void CheckBoundPod(const Node& pod, const Fit& fit, const Matcher& matcher, Findings& findings) {
  if (fit.node_count == 0) return;
  CheckGpuShares(pod["spec"], fit, matcher.snapshot(), findings);
  CheckHeldVolumes(pod, fit, matcher, findings);
}

}  // namespace tronc
