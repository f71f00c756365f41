#include "compiler/fit/karpenter_rules.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/cluster/pod_terms.h"
#include "compiler/fit/karpenter_labels.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

using Why = Reason::Kind;

constexpr string_view kHard = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr string_view kSoft = "preferredDuringSchedulingIgnoredDuringExecution";

Objection Object(Verdict verdict, Why why, const NodeTemplate& candidate, string_view what) {
  return {verdict, {why, candidate.name, std::string(what)}};
}

// ValidateRequirement, which looks at every term.
bool IsInvalid(const Requirement& test) {
  const string_view key = test.key.text();
  if (key == kNodeHostLabel) return true;
  if (test.op == Operator::kGt || test.op == Operator::kLt)
    return test.values.size() != 1 ||
           ParseLabelInteger(test.values.items()[0].text()).value_or(-1) < 0;
  return key == kCapacityTypeLabel && test.op == Operator::kIn &&
         !test.values.Contains("on-demand") && !test.values.Contains("spot") &&
         !test.values.Contains("reserved");
}

// The key for which Provisioner.Validate passes the pod over, or its NodeClaim is refused.
string_view FindIgnoredKey(const PodView& pod, Provider provider) {
  for (const Node& term :
       pod.spec["affinity"]["nodeAffinity"][kHard]["nodeSelectorTerms"].items()) {
    for (const Requirement& test : LabelTests(term)) {
      if (IsInvalid(test)) return test.key.text();
    }
  }
  ValueSet node_pools = ValueSet::Present();
  for (const std::vector<Need>* needs : {pod.alternatives.data(), &pod.preference}) {
    for (const Need& need : *needs) {
      if (need.key.text() == kNodePoolLabel) node_pools.Narrow(ValueSet::Of(need));
    }
  }
  if (node_pools.empty()) return kNodePoolLabel;
  // A preference that any node meets is never relaxed, and so stays in the claim.
  const auto stays = std::ranges::find_if(pod.preference, [&](const Need& need) {
    return need.key.text() != kNodeHostLabel && IsRestrictedLabel(provider, need.key.text()) &&
           need.Matches(std::nullopt);
  });
  return stays != pod.preference.end() ? stays->key.text() : "";
}

// A topology key is not normalized, and its domains are the values that NodePools and types list.
bool HasDomains(const NodeTemplate& candidate, string_view key) {
  const Provider provider = candidate.node_pool->provider;
  if (key == kNodeHostLabel || provider == Provider::kOther) return true;
  if (NormalizedLabel(key) != key) return false;
  const auto label = candidate.labels.find(key);
  return IsWellKnownLabel(provider, key) || MayBeWellKnownLabel(provider, key) ||
         (label != candidate.labels.end() && label->second.values.finite() &&
          !label->second.values.values().empty());
}

std::vector<Node> TopologyTerms(const Node& spec, bool hard) {
  std::vector<Node> terms;
  for (const Node& one : spec["topologySpreadConstraints"].items()) {
    if ((one["whenUnsatisfiable"].text() == "DoNotSchedule") == hard) terms.push_back(one);
  }
  for (const string_view kind : {"podAffinity", "podAntiAffinity"}) {
    for (const Node& one : spec["affinity"][kind][hard ? kHard : kSoft].items())
      terms.push_back(one["podAffinityTerm"].Or(one));
  }
  return terms;
}

std::optional<Objection> FindKeyWithoutDomains(const Node& spec, bool hard,
                                               const NodeTemplate& candidate) {
  for (const Node& term : TopologyTerms(spec, hard)) {
    const string_view key = term["topologyKey"].text();
    if (!HasDomains(candidate, key))
      return Object(Verdict::kImpossible, Why::kNoDomains, candidate, key);
  }
  return std::nullopt;
}

// Karpenter starts a node only beside a partner that runs already, unless the pod is its own.
bool NeedsPartner(const PodView& pod) {
  return std::ranges::any_of(RequiredTerms(pod.pod, "podAffinity"), [&](const PodTerm& term) {
    return !term.Matches(pod.pod, ClusterObjects());
  });
}

bool MayClashWithDaemon(const PodView& pod, const Node& daemon) {
  for (const HostPort& port : HostPortsOf(pod.spec)) {
    if (std::ranges::any_of(HostPortsOf(daemon["spec"]),
                            [&](const HostPort& other) { return port.Clashes(other); }))
      return true;
  }
  return std::ranges::any_of(RequiredTerms(pod.pod, "podAntiAffinity"), [&](const PodTerm& term) {
    return term.tests && PassesAll(*term.tests, daemon["metadata"]["labels"]);
  });
}

}  // namespace

std::optional<Objection> FindObjection(const PodView& pod, const NodeTemplate& candidate) {
  if (const string_view key = FindIgnoredKey(pod, candidate.node_pool->provider); !key.empty())
    return Object(Verdict::kImpossible, Why::kIgnoredPod, candidate, key);
  if (auto objection = FindKeyWithoutDomains(pod.spec, /*hard=*/true, candidate)) return objection;
  if (NeedsPartner(pod))
    return Object(Verdict::kUnknown, Why::kUnmodelled, candidate, "its affinity to other pods");
  if (std::ranges::any_of(candidate.daemons,
                          [&](const Node& daemon) { return MayClashWithDaemon(pod, daemon); }))
    return Object(Verdict::kUnknown, Why::kUnmodelled, candidate,
                  "a DaemonSet that its host port or anti-affinity clashes with");
  return std::nullopt;
}

std::optional<Objection> FindObjectionToSoftRules(const PodView& pod,
                                                  const NodeTemplate& candidate) {
  const bool repelled = std::ranges::any_of(
      candidate.taints, [&](const Taint& taint) { return !Tolerates(pod.tolerations, taint); });
  if (repelled || FindKeyWithoutDomains(pod.spec, /*hard=*/false, candidate))
    return Object(Verdict::kImpossible, Why::kDroppedTerm, candidate, "");
  if (!pod.spec["affinity"]["podAffinity"][kSoft].empty())
    return Object(Verdict::kUnknown, Why::kUnmodelled, candidate, "its preference for other pods");
  return std::nullopt;
}

std::string KarpenterKey(const PodView& pod) {
  std::string key = NeedsPartner(pod) ? "\7p" : "\7";
  if (const Node& affinity = pod.spec["affinity"]; affinity.has_value())
    key += CompactJson(affinity);
  for (const Node& one : pod.spec["topologySpreadConstraints"].items())
    absl::StrAppend(&key, one["topologyKey"].text(), one["whenUnsatisfiable"].text());
  for (const HostPort& port : HostPortsOf(pod.spec))
    absl::StrAppend(&key, ",", port.number, port.protocol, port.address);
  return key;
}

}  // namespace tronc
