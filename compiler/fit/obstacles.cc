#include "compiler/fit/obstacles.h"

#include "absl/strings/match.h"
#include "compiler/cluster/pod_terms.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

using Obstacle = Fit::Obstacle;

std::string DescribeHeld(string_view resource, Quantity capacity, const std::string& holders) {
  const bool gpu = absl::EndsWith(resource, "/gpu");
  if (gpu && capacity == Quantity::Whole(1)) return "its only GPU is in use by " + holders;
  if (resource == "pods") return "all its pod slots are in use by " + holders;
  return absl::StrCat(gpu ? "too many" : "too much", " of its ", DescribeAmount(resource, capacity),
                      " ", gpu ? "GPUs are" : absl::StrCat(resource, " is"), " in use by ",
                      holders);
}

std::string DescribeExample(const Obstacle& obstacle, const Obstacle::Example& example,
                            string_view own_namespace) {
  std::vector<std::string> names;
  for (const auto& [kube_namespace, name] : example.holders) {
    names.push_back(kube_namespace == own_namespace ? std::string(name)
                                                    : absl::StrCat(kube_namespace, "/", name));
  }
  const std::string holders = JoinWords(names, "and", 3);
  if (obstacle.cause == Obstacle::Cause::kResource)
    return DescribeHeld(obstacle.what, example.capacity, holders);
  const bool beside = obstacle.cause == Obstacle::Cause::kAntiAffinity ||
                      obstacle.cause == Obstacle::Cause::kSpread;
  return absl::StrCat(Describe(ReasonFor(obstacle)),
                      names.empty() ? ""
                      : beside      ? ": "
                                    : " by ",
                      holders);
}

}  // namespace

Reason ReasonFor(const Fit::Obstacle& obstacle) {
  if (obstacle.cause == Reason::Kind::kResource && obstacle.what == "pods")
    return {Reason::Kind::kPodSlots};
  return {.kind = obstacle.cause, .what = obstacle.what};
}

std::vector<std::string> DescribeCrowding(const Fit::Crowding& crowding,
                                          string_view own_namespace) {
  std::vector<std::string> lines;
  for (const Obstacle& obstacle : crowding) {
    for (const Obstacle::Example& example : obstacle.examples) {
      lines.push_back(absl::StrCat("fits ", example.node, ", but ",
                                   DescribeExample(obstacle, example, own_namespace)));
    }
    if (const size_t more = obstacle.nodes - obstacle.examples.size(); more > 0)
      lines.push_back(
          absl::StrCat("fits ", Count(more, "more node"), ", but ", Describe(ReasonFor(obstacle))));
  }
  return lines;
}

void ReportNoRoom(const PodView& pod, const Fit& fit, Findings& findings, string_view which) {
  if (!fit.must_wait) return;
  Finding& finding = findings
                         .Report(Rule::kNoRoomNow, {}, which, "would have to wait: it fits ",
                                 Count(fit.node_count, "node"), ", but none has room now")
                         .AboutSubject();
  for (const std::string& line : DescribeCrowding(fit.crowding_now, NamespaceOf(pod.pod)))
    finding.Help("it ", line);
}

}  // namespace tronc
