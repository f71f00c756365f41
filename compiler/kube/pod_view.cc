#include "compiler/kube/pod_view.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/kube/pod_totals.h"

namespace tronc {
namespace {

constexpr size_t kUsualNeeds = 8;

void AddResources(const Node& spec, std::vector<Need>& needs) {
  for (const auto& [resource, amount, origin] : PodTotalsWithOverhead(spec, Bound::kRequests)) {
    if (amount <= Quantity()) continue;
    needs.push_back({{.key = resource, .origin = origin},
                     Need::Kind::kResource,
                     resource.text() == "cpu" ? amount : amount.RoundedUp()});
  }
  needs.push_back({{"pods"}, Need::Kind::kResource, Quantity::Whole(1)});
}

Need Equals(const Node& key, const Node& value, Need::Kind kind) {
  return {{key, Operator::kIn, Node::List({&value, 1}), value.origin().Or(key.origin())}, kind};
}

void AddTerm(const Node& term, std::vector<Need>& needs) {
  const size_t before = needs.size();
  for (const auto& [key, kind] : {std::pair("matchExpressions", Need::Kind::kLabel),
                                  std::pair("matchFields", Need::Kind::kName)}) {
    for (const Node& test : term[key].items()) {
      const Operator op = ParseOperator(test["operator"].text()).value_or(Operator::kIn);
      // Nobody has checked the types in a snapshot's pod.
      const Node values = test["values"].is_list() ? test["values"] : Node();
      needs.push_back({{test["key"], op, values, test.origin()}, kind});
    }
  }
  // An empty term matches no node.
  if (needs.size() == before)
    needs.push_back({{"metadata.name", Operator::kIn, {}, term.origin()}, Need::Kind::kName});
}

// In an empty cluster, a hard spread excludes just the nodes that lack its key.
void AddTheRest(const Node& spec, std::vector<Need>& needs) {
  for (const Node& constraint : spec["topologySpreadConstraints"].items()) {
    if (constraint["whenUnsatisfiable"].text() != "DoNotSchedule") continue;
    needs.push_back({{constraint["topologyKey"], Operator::kExists, {}, constraint.origin()}});
  }
  if (!spec["nodeName"].empty())
    needs.push_back(Equals("metadata.name", spec["nodeName"], Need::Kind::kName));
  needs.push_back({{.origin = spec.KeyOrigin("tolerations")}, Need::Kind::kTaints});
  AddResources(spec, needs);
}

std::vector<Toleration> AllTolerations(const Node& spec, bool daemon) {
  std::vector<Toleration> tolerations;
  tolerations.reserve(spec["tolerations"].size() + 2);
  for (const Node& written : spec["tolerations"].items())
    tolerations.push_back(Toleration::FromNode(written));
  for (const string_view key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    // The API server takes a toleration for the key as enough, even if its value matches nothing.
    const bool has_one = std::ranges::any_of(tolerations, [&](const Toleration& own) {
      return (own.key.empty() || own.key == key) &&
             (own.effect.empty() || own.effect == kNoExecute);
    });
    if (daemon || !has_one) tolerations.push_back({.key = key, .effect = kNoExecute});
  }
  // A pod that names its node never meets the scheduler.
  if (!spec["nodeName"].empty()) tolerations.push_back({.effect = kNoSchedule});
  if (!daemon) return tolerations;
  for (const string_view key :
       {"node.kubernetes.io/disk-pressure", "node.kubernetes.io/memory-pressure",
        "node.kubernetes.io/pid-pressure", "node.kubernetes.io/unschedulable"}) {
    tolerations.push_back({.key = key, .effect = kNoSchedule});
  }
  if (spec["hostNetwork"].is_true()) {
    tolerations.push_back({.key = "node.kubernetes.io/network-unavailable", .effect = kNoSchedule});
  }
  return tolerations;
}

}  // namespace

std::string DescribeAmount(string_view resource, Quantity amount) {
  const bool bytes =
      resource == "memory" || resource == "ephemeral-storage" || IsHugePages(resource);
  return bytes ? amount.ToMebibytes() : amount.ToString();
}

std::string Need::ToString() const {
  if (kind == Kind::kTaints) return "a node whose taints it tolerates";
  if (kind == Kind::kName && values.empty()) return "an empty term, which matches no node";
  if (kind != Kind::kResource) return Requirement::ToString();
  return absl::StrCat(DescribeAmount(key.text(), amount), " ", key.text());
}

PodView PodView::FromSpec(const Node& spec, bool daemon) {
  const string_view scheduler = spec["schedulerName"].text();
  PodView pod{.tolerations = AllTolerations(spec, daemon),
              .has_own_scheduler = !scheduler.empty() && scheduler != "default-scheduler"};
  const Node& required =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  const std::span<const Node> terms = required["nodeSelectorTerms"].items();
  pod.alternatives.resize(std::max<size_t>(terms.size(), 1));
  for (size_t i = 0; i < pod.alternatives.size(); ++i) {
    std::vector<Need>& needs = pod.alternatives[i];
    needs.reserve(kUsualNeeds);
    for (const Entry& selector : spec["nodeSelector"].entries()) {
      const bool unset = selector.value.is_null();  // It reaches the API server as "".
      static constexpr Node kEmpty = "";
      needs.push_back(Equals(selector.key, unset ? kEmpty : selector.value, Need::Kind::kLabel));
    }
    if (!terms.empty()) AddTerm(terms[i], needs);
    AddTheRest(spec, needs);
  }
  pod.spec = spec;
  const std::span<const Node> preferences =
      spec["affinity"]["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].items();
  const auto heaviest = std::ranges::max_element(
      preferences, {}, [](const Node& one) { return one["weight"].integer(); });
  if (heaviest != preferences.end() && !(*heaviest)["preference"]["matchExpressions"].empty())
    AddTerm((*heaviest)["preference"], pod.preference);
  return pod;
}

PodView PodView::FromPod(const Node& pod) {
  PodView view = FromSpec(pod["spec"]);
  view.pod = pod;
  return view;
}

}  // namespace tronc
