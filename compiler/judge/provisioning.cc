#include "compiler/judge/provisioning.h"

#include <algorithm>

#include "compiler/fit/karpenter_labels.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// Karpenter counts the zones of every NodePool, less those that the pod's own zone needs rule out.
std::set<std::string> UnreachedZones(const PodView& pod, const Fit& fit,
                                     const ClusterSnapshot& snapshot) {
  std::set<std::string> zones;
  for (const NodePool& node_pool : snapshot.node_pools) {
    for (const Requirement& requirement : node_pool.requirements) {
      if (NormalizedLabel(requirement.key.text()) != kZoneLabel || requirement.op != Operator::kIn)
        continue;
      for (const string_view zone : TextsOf(requirement.values)) {
        const bool counted = std::ranges::all_of(pod.alternatives[0], [&](const Need& need) {
          return NormalizedLabel(need.key.text()) != kZoneLabel || need.Matches(zone);
        });
        if (counted && !fit.zones.contains(std::string(zone))) zones.emplace(zone);
      }
    }
  }
  return zones;
}

void CheckZoneSpread(const Node& constraint, const PodView& pod, const Fit& fit,
                     const ClusterSnapshot& snapshot, Findings& findings) {
  if (constraint["whenUnsatisfiable"].text() != "DoNotSchedule" ||
      constraint["topologyKey"].text() != kZoneLabel || !constraint["labelSelector"].has_value())
    return;
  const Node& least = constraint["minDomains"];
  if (least.is_int() && least.integer() > std::ssize(fit.zones)) {
    findings
        .Report(Rule::kUnservedZone, least.origin(), "these pods must spread over ",
                least.integer(), " zones, but can get nodes in only ", fit.zones.size())
        .Label("once each zone has maxSkew pods, the rest stay Pending")
        .Help("lower minDomains, or add zones to their NodePool");
    return;
  }
  // With the policy Honor, Karpenter leaves out NodePools whose taints the pod does not tolerate.
  if (constraint["nodeTaintsPolicy"].text() == "Honor") return;
  const std::set<std::string> zones = UnreachedZones(pod, fit, snapshot);
  if (zones.empty()) return;
  findings
      .Report(Rule::kUnservedZone, constraint.origin(), "Karpenter may count ",
              JoinWords({zones.begin(), zones.end()}),
              " in this spread constraint, but no NodePool can start a node for these pods there")
      .Label("once each other zone has maxSkew pods, the rest stay Pending")
      .Help("select their zones with ", kZoneLabel, ", or use ScheduleAnyway");
}

void CheckHugePages(const Need& need, const Fit& fit, const ClusterSnapshot& snapshot,
                    Findings& findings) {
  const string_view resource = need.key.text();
  if (need.kind != Need::Kind::kResource || !IsHugePages(resource) || fit.sources.empty()) return;
  const auto is_karpenters = [](const Fit::Source& source) { return source.node_pool != nullptr; };
  const auto declares = [&](const Node& overlay) {
    return overlay["spec"]["capacity"][resource].has_value();
  };
  if (!std::ranges::all_of(fit.sources, is_karpenters) ||
      std::ranges::any_of(snapshot.objects.All("NodeOverlay"), declares))
    return;
  findings
      .Report(Rule::kUnschedulable, need.origin, "Karpenter knows of no ", resource,
              " on any instance type, so it starts no node for this")
      .Help("declare them in a NodeOverlay, or keep such a node running")
      .unproven = true;  // The snapshot may leave NodeOverlays out.
}

}  // namespace

void CheckNewNodes(const Node& spec, const PodView& pod, const Fit& fit,
                   const ClusterSnapshot& snapshot, Findings& findings) {
  if (snapshot.node_pools.empty() || fit.verdict == Verdict::kImpossible) return;
  for (const Need& need : pod.alternatives[0]) {
    if (fit.node_count == 0) CheckHugePages(need, fit, snapshot, findings);
    if (fit.unprovided_labels.contains(std::string(need.key.text()))) {
      findings
          .Report(Rule::kLabelAfterBoot, need.origin, "no NodePool sets the label ",
                  need.key.text(), ", so Karpenter will not start a node for this selector")
          .Help("select on karpenter.k8s.aws/instance-* labels, or add the label to the NodePool");
    }
    if (need.op != Operator::kNotIn || !fit.made_up_labels.contains(std::string(need.key.text())))
      continue;
    findings
        .Report(Rule::kMadeUpLabel, need.origin,
                "neither the pod nor the NodePool gives a value for ", need.key.text(),
                ", so Karpenter will label the node with a random number")
        .Help(
            "list the values in the NodePool with the operator In, or select the ones that you "
            "want");
  }
  if (fit.any_zone || fit.sources.empty()) return;
  for (const Node& constraint : spec["topologySpreadConstraints"].items())
    CheckZoneSpread(constraint, pod, fit, snapshot, findings);
}

}  // namespace tronc
