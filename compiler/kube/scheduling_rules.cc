// The API server's rules for selectors, affinity, tolerations and spread.
#include <algorithm>
#include <limits>

#include "compiler/kube/api_rules.h"
#include "schema/kube/names.h"
#include "schema/kube/requirement.h"
#include "schema/kube/taint.h"

namespace tronc {
namespace {

bool HasRightValueCount(const Node& expression, Operator op, Refusals& refusals) {
  const size_t count = expression["values"].size();
  const bool lists = op == Operator::kIn || op == Operator::kNotIn;
  const bool compares = op == Operator::kGt || op == Operator::kLt;
  if (expression["values"].invalid() || (lists ? count > 0 : count == (compares ? 1U : 0U)))
    return true;
  refusals
      .Add(expression.origin(), "the operator ", OperatorName(op), " with ", Count(count, "value"))
      .Help(lists      ? "give at least one value"
            : compares ? "give exactly one value"
                       : "remove the values");
  return false;
}

// The API server does not look at a preference's values, but the scheduler trips over them.
void WarnOfBrokenPreference(const Node& value, Operator op, Refusals& refusals) {
  const bool compares = op == Operator::kGt || op == Operator::kLt;
  if (kLabelValue.matches(value.text()) && (!compares || ParseLabelInteger(value.text()))) return;
  refusals.findings()
      .Report(Rule::kBrokenPreference, value.origin(), "the scheduler cannot score the preferred ",
              "value ", Quote(value.text()), ", so the pod stays Pending unless just one node fits")
      .Help("use ", compares ? "a whole number that is not negative" : kLabelValue.expected);
}

void CheckExpression(const Node& expression, bool preferred, Refusals& refusals) {
  refusals.Require(expression, "key", "a requirement");
  refusals.MatchIfSet(expression["key"], kLabelKey, "label key");
  refusals.Require(expression, "operator", "a requirement");
  refusals.Choose(expression["operator"], {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"},
                  "operator");
  const std::optional<Operator> op = ParseOperator(expression["operator"].text());
  if (!op || !HasRightValueCount(expression, *op, refusals)) return;
  for (const Node& value : expression["values"].items()) {
    if (preferred) {
      WarnOfBrokenPreference(value, *op, refusals);
    } else {
      refusals.Match(value, kLabelValue, "label value");
    }
  }
}

void CheckTerm(const Node& term, bool preferred, Refusals& refusals) {
  for (const Node& expression : term["matchExpressions"].items()) {
    CheckExpression(expression, preferred, refusals);
  }
  for (const Node& field : term["matchFields"].items()) {
    for (const string_view key : {"key", "operator", "values"})
      refusals.Require(field, key, "a field test");
    refusals.Choose(field["key"], {"metadata.name"}, "field");
    refusals.Choose(field["operator"], {"In", "NotIn"}, "operator");
    if (field["values"].size() > 1) {
      refusals.Add(field["values"].origin(), "several values in matchFields")
          .Help("write one term for each node");
    }
    for (const Node& name : field["values"].items())
      refusals.Match(name, kDnsSubdomain, "node name");
  }
}

void CheckNodeAffinity(const Node& affinity, Refusals& refusals) {
  const Node& required = affinity["requiredDuringSchedulingIgnoredDuringExecution"];
  if (required.is_map()) refusals.Require(required, "nodeSelectorTerms", "a required affinity");
  for (const Node& term : required["nodeSelectorTerms"].items()) CheckTerm(term, false, refusals);
  for (const Node& item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    refusals.Require(item, "weight", "a preference");
    refusals.Bound(item["weight"], 1, 100, "weight");
    CheckTerm(item["preference"], true, refusals);
  }
}

void CheckPodAffinityTerm(const Node& term, Refusals& refusals) {
  refusals.Require(term, "topologyKey", "a pod affinity term");
  refusals.MatchIfSet(term["topologyKey"], kLabelKey, "topology key");
  CheckLabelSelector(term["labelSelector"], refusals);
  CheckLabelSelector(term["namespaceSelector"], refusals);
  for (const Node& name : term["namespaces"].items()) refusals.Match(name, kDnsLabel, "namespace");
  for (const string_view list : {"matchLabelKeys", "mismatchLabelKeys"}) {
    if (!term[list].empty() && !term["labelSelector"].is_map())
      refusals.Require(term, "labelSelector", list);
    for (const Node& key : term[list].items()) refusals.Match(key, kLabelKey, "label key");
  }
  for (const Node& key : term["matchLabelKeys"].items()) {
    if (!term["mismatchLabelKeys"].Contains(key.text())) continue;
    refusals.Add(key.origin(), "a key in both matchLabelKeys and mismatchLabelKeys")
        .Help("remove it from one of the two");
  }
}

void CheckPodAffinity(const Node& affinity, Refusals& refusals) {
  for (const Node& term : affinity["requiredDuringSchedulingIgnoredDuringExecution"].items())
    CheckPodAffinityTerm(term, refusals);
  for (const Node& item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    refusals.Require(item, "weight", "a preference");
    refusals.Bound(item["weight"], 1, 100, "weight");
    refusals.Require(item, "podAffinityTerm", "a preference");
    if (!item["podAffinityTerm"].empty()) CheckPodAffinityTerm(item["podAffinityTerm"], refusals);
  }
}

// The server adds a requirement for each of these keys that is among `labels`.
void CheckMergedKeysOfTerm(const Node& term, const Node& labels, Refusals& refusals) {
  const Node& selector = term["labelSelector"];
  for (const Node& key : term["matchLabelKeys"].items()) {
    auto uses = std::ranges::count_if(selector["matchExpressions"].items(),
                                      [&](const Node& one) { return one["key"] == key; });
    if (!selector["matchLabels"][key.text()].absent()) ++uses;
    if (!labels[key.text()].absent()) ++uses;
    if (uses > 1)
      refusals.Add(key.origin(), "a key in both matchLabelKeys and labelSelector")
          .Help("remove it from one of the two");
  }
}

void CheckToleration(const Node& toleration, Refusals& refusals) {
  const bool exists = toleration["operator"].text() == "Exists";
  refusals.MatchIfSet(toleration["key"], kLabelKey, "toleration key");
  if (const Node& op = toleration["operator"]; op == "Gt" || op == "Lt") {
    refusals
        .Add(op.origin(), "the toleration operator ", op.text(),
             " unless a feature gate of 1.35 or later is on")
        .Help("use Equal or Exists");
  }
  refusals.Choose(toleration["operator"], {"Exists", "Equal"}, "toleration operator");
  refusals.Choose(toleration["effect"], {kNoSchedule, kPreferNoSchedule, kNoExecute}, "effect");
  if (toleration["key"].empty() && !exists) {
    refusals.Add(toleration.origin(), "a toleration with no key")
        .Help("name a key, or set operator: Exists to tolerate every taint");
  }
  if (exists && !toleration["value"].empty()) {
    refusals.Add(toleration["value"].origin(), "a toleration with both Exists and a value")
        .Help("remove the value, or use operator: Equal");
  }
  refusals.Match(toleration["value"], kLabelValue, "toleration value");
  if (toleration["tolerationSeconds"].is_int() && toleration["effect"].text() != kNoExecute) {
    refusals.Add(toleration.KeyOrigin("tolerationSeconds"), "tolerationSeconds without NoExecute")
        .Help("set effect: NoExecute, or remove it");
  }
}

void CheckSpread(const Node& constraint, std::span<const Node> earlier, Refusals& refusals) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  const Node& when = constraint["whenUnsatisfiable"];
  for (const string_view key : {"maxSkew", "topologyKey", "whenUnsatisfiable"}) {
    refusals.Require(constraint, key, "a spread constraint");
  }
  refusals.Bound(constraint["maxSkew"], 1, kLargest, "maxSkew");
  refusals.Bound(constraint["minDomains"], 1, kLargest, "minDomains");
  refusals.Choose(when, {"DoNotSchedule", "ScheduleAnyway"}, "whenUnsatisfiable");
  refusals.Choose(constraint["nodeAffinityPolicy"], {"Honor", "Ignore"}, "policy");
  refusals.Choose(constraint["nodeTaintsPolicy"], {"Honor", "Ignore"}, "policy");
  if (constraint["minDomains"].is_int() && when.text() == "ScheduleAnyway") {
    refusals.Add(constraint.KeyOrigin("minDomains"), "minDomains with ScheduleAnyway")
        .Help("use DoNotSchedule, or remove it");
  }
  CheckLabelSelector(constraint["labelSelector"], refusals);
  for (const Node& other : earlier) {
    if (other["topologyKey"] != constraint["topologyKey"] || other["whenUnsatisfiable"] != when)
      continue;
    refusals
        .Add(constraint.origin(),
             "two spread constraints with the same topologyKey and whenUnsatisfiable")
        .Related(other.origin(), "the first one")
        .Help("remove one of the two");
    return;
  }
}

}  // namespace

void CheckLabelSelector(const Node& selector, Refusals& refusals) {
  CheckLabels(selector["matchLabels"], refusals);
  for (const Node& expression : selector["matchExpressions"].items()) {
    refusals.Choose(expression["operator"], {"In", "NotIn", "Exists", "DoesNotExist"}, "operator");
    CheckExpression(expression, false, refusals);
  }
}

void CheckMergedKeys(const Node& spec, const Node& labels, Refusals& refusals) {
  for (const string_view kind : {"podAffinity", "podAntiAffinity"}) {
    const Node& affinity = spec["affinity"][kind];
    for (const Node& term : affinity["requiredDuringSchedulingIgnoredDuringExecution"].items())
      CheckMergedKeysOfTerm(term, labels, refusals);
    for (const Node& item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items())
      CheckMergedKeysOfTerm(item["podAffinityTerm"], labels, refusals);
  }
}

void CheckScheduling(const Node& spec, Refusals& refusals) {
  CheckLabels(spec["nodeSelector"], refusals);
  CheckNodeAffinity(spec["affinity"]["nodeAffinity"], refusals);
  CheckPodAffinity(spec["affinity"]["podAffinity"], refusals);
  CheckPodAffinity(spec["affinity"]["podAntiAffinity"], refusals);
  for (const Node& toleration : spec["tolerations"].items()) CheckToleration(toleration, refusals);
  CheckSpreads(spec, refusals);
}

void CheckSpreads(const Node& spec, Refusals& refusals) {
  const std::span<const Node> constraints = spec["topologySpreadConstraints"].items();
  for (size_t i = 0; i < constraints.size(); ++i) {
    CheckSpread(constraints[i], constraints.first(i), refusals);
  }
}

}  // namespace tronc
