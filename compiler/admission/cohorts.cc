#include "compiler/admission/cohorts.h"

#include <algorithm>
#include <limits>

namespace tronc {
namespace {

string_view ParentOf(const Node& member) {
  const Node& spec = member["spec"];
  return spec["cohortName"].Or(spec["cohort"]).Or(spec["parentName"]).text();
}

double AmountOr(const Node& written, double otherwise) {
  const std::optional<Quantity> amount = Quantity::FromNode(written);
  return amount ? amount->ToDouble() : otherwise;
}

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

}  // namespace

Cohorts::Cohorts(const ClusterObjects& cluster) : cluster_(cluster) {
  for (const string_view kind : {"ClusterQueue", "Cohort"}) {
    for (const Node& member : cluster.All(kind)) {
      if (!ParentOf(member).empty()) children_[ParentOf(member)].push_back(member);
    }
  }
}

// A cohort needs no object.
Node Cohorts::CohortNamed(string_view name) const {
  return cluster_.Find("Cohort", "", name)
      .Or(arena_.Map({{"kind", "Cohort"}, {"metadata", arena_.Map({{"name", name}})}}));
}

bool Cohorts::IsBelowCycle(const Node& queue) const {
  string_view name = ParentOf(queue);
  for (size_t steps = 0; !name.empty() && steps <= children_.size(); ++steps)
    name = ParentOf(CohortNamed(name));
  return !name.empty();
}

const Node& Cohorts::QuotaOf(const Node& member, string_view flavor, string_view resource) {
  for (const Node& group : member["spec"]["resourceGroups"].items()) {
    for (const Node& one : group["flavors"].items()) {
      for (const Node& quota : one["resources"].items()) {
        if (one["name"].text() == flavor && quota["name"].text() == resource) return quota;
      }
    }
  }
  return kAbsent;
}

double Cohorts::Total(const Node& member, string_view flavor, string_view resource) const {
  double total = AmountOr(QuotaOf(member, flavor, resource)["nominalQuota"], 0);
  const auto children = children_.find(member["metadata"]["name"].text());
  if (member["kind"].text() != "Cohort" || children == children_.end()) return total;
  for (const Node& child : children->second)
    total += std::min(Total(child, flavor, resource),
                      AmountOr(QuotaOf(child, flavor, resource)["lendingLimit"], kNoLimit));
  return total;
}

double Cohorts::Kept(const Node& member, string_view flavor, string_view resource) const {
  return std::max(0.0, Total(member, flavor, resource) -
                           AmountOr(QuotaOf(member, flavor, resource)["lendingLimit"], kNoLimit));
}

double Cohorts::Most(const Node& member, string_view flavor, string_view resource) const {
  const double total = Total(member, flavor, resource);
  if (ParentOf(member).empty()) return total;
  return std::min(
      Kept(member, flavor, resource) + Most(CohortNamed(ParentOf(member)), flavor, resource),
      total + AmountOr(QuotaOf(member, flavor, resource)["borrowingLimit"], kNoLimit));
}

}  // namespace tronc
