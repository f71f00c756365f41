#include "compiler/pools/daemon_set.h"

#include <algorithm>

#include "compiler/kube/workload_rules.h"

namespace tronc {

Node AddonMetadata(const Node& name, const Node& kube_namespace, const Node& annotations,
                   Arena& arena) {
  return arena.Map({{"name", name},
                    {"namespace", kube_namespace},
                    {"labels", arena.Map({{"app.kubernetes.io/managed-by", "tronc"}})},
                    {"annotations", annotations}});
}

void AddDaemonSet(const Node& name, const Node& kube_namespace, const Node& pod_spec,
                  std::string comment, const Rendering& rendering) {
  Arena& arena = rendering.arena;
  const Node labels =
      arena.Map({{"app.kubernetes.io/name", name}, {"app.kubernetes.io/managed-by", "tronc"}});
  const Node spec = arena.Map({
      {"selector", arena.Map({{"matchLabels", labels}})},
      {"updateStrategy", arena.Map({{"type", "RollingUpdate"}})},
      {"template", arena.Map({{"metadata", arena.Map({{"labels", labels}})}, {"spec", pod_spec}})},
  });
  const Node object = arena.Map({{"apiVersion", "apps/v1"},
                                 {"kind", "DaemonSet"},
                                 {"metadata", AddonMetadata(name, kube_namespace, {}, arena)},
                                 {"spec", spec}});
  Refusals refusals(rendering.findings, rendering.findings.size());
  CheckManifest(object, refusals);
  rendering.objects.push_back({object, std::move(comment)});
}

Node TolerateAll(std::vector<Taint> taints, std::initializer_list<Node> extra_lists, Arena& arena) {
  std::ranges::stable_sort(taints, {},
                           [](const Taint& taint) { return std::pair(taint.key, taint.effect); });
  std::vector<Node> tolerations;
  const auto add = [&](const Node& toleration) {
    if (std::ranges::count(tolerations, toleration) == 0) tolerations.push_back(toleration);
  };
  for (const Taint& taint : taints) add(taint.ToToleration(arena));
  for (const Node& list : extra_lists) {
    for (const Node& written : list.items()) add(CanonicalToleration(written, arena));
  }
  return arena.List(tolerations).UnlessEmpty();
}

}  // namespace tronc
