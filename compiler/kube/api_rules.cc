#include "compiler/kube/api_rules.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "compiler/kube/resource_advice.h"
#include "schema/base/suggest.h"
#include "schema/kube/names.h"

namespace tronc {

void Refusals::Forbid(const Node& owner, string_view key, string_view where) {
  if (owner[key].has_value()) Add(owner.KeyOrigin(key), key, " ", where).Help("remove it");
}

void Refusals::ForbidNegative(const Node& owner, std::initializer_list<string_view> keys) {
  for (const string_view key : keys) {
    if (owner[key].integer() < 0)
      Add(owner[key].origin(), "a negative ", key).Help("use 0 or more");
  }
}

void Refusals::LimitItems(const Node& owner, string_view key, size_t most) {
  if (owner[key].size() <= most) return;
  Add(owner.KeyOrigin(key), owner[key].size(), " ", key).Help("use at most ", most);
}

void Refusals::RequireOne(const Node& owner, std::initializer_list<string_view> keys,
                          string_view what) {
  const auto count = std::ranges::count_if(
      keys, [&](string_view key) { return owner[key].is_map() || !owner[key].empty(); });
  // The one that was meant may be misspelt, or of a wrong type.
  if (count == 1 || (count == 0 && (!owner.intact() || owner.has_unknown_keys()))) return;
  Add(owner.origin(), what, count == 0 ? " with none of " : " with more than one of ",
      JoinWords({keys.begin(), keys.end()}))
      .Help("set exactly one");
}

void Refusals::Choose(const Node& value, std::initializer_list<string_view> choices,
                      string_view what) {
  if (value.empty() || std::ranges::count(choices, value.text()) > 0) return;
  Add(value.origin(), "the ", what, " ", Quote(value.text()))
      .Suggest(DidYouMean(value.text(), choices),
               "use " + JoinWords({choices.begin(), choices.end()}, "or"));
}

void Refusals::Bound(const Node& value, int64_t least, int64_t most, string_view what) {
  if (!value.is_int() || (value.integer() >= least && value.integer() <= most)) return;
  Add(value.origin(), "the ", what, " ", value.integer()).Help("use ", least, " to ", most);
}

void CheckLabels(const Node& labels, Refusals& refusals) {
  for (const auto& [key, value] : labels.entries()) {
    refusals.Match(key, kLabelKey, "label key");
    Finding* finding = refusals.Match(value, kLabelValue, "label value");
    if (finding != nullptr && absl::StartsWith(key.text(), "argocd.argoproj.io/sync-")) {
      finding->help = {absl::StrCat(key.text(), " belongs in annotations, where Argo CD reads it")};
    }
  }
}

void CheckLabelsAndAnnotations(const Node& metadata, Refusals& refusals) {
  constexpr size_t kAnnotationBudget = 262'144;
  CheckLabels(metadata["labels"], refusals);
  size_t bytes = 0;
  for (const auto& [key, value] : metadata["annotations"].entries()) {
    refusals.Match(key, kAnnotationKey, "annotation key");
    const size_t before = std::exchange(bytes, bytes + key.size() + value.size());
    if (before <= kAnnotationBudget && bytes > kAnnotationBudget) {
      refusals.Add(key.origin(), "annotations of more than ", kAnnotationBudget, " bytes in all")
          .Help("move large values to a ConfigMap");
    }
  }
}

bool HasValidNeeds(const Node& spec) {
  Findings told_elsewhere;
  Refusals refusals(told_elsewhere);
  CheckScheduling(spec, refusals);
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items())
      CheckResources(container["resources"], refusals);
  }
  return !refusals.any();
}

static void CheckImageEnds(const Node& spec, Refusals& refusals) {
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items()) {
      const Node& image = container["image"];
      if (absl::StripAsciiWhitespace(image.text()) == image.text()) continue;
      refusals.Add(image.origin(), "an image with a space at either end").Help("remove the space");
    }
  }
}

void CheckPod(const Node& pod, bool is_template, Refusals& refusals) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  const Node& spec = pod["spec"];
  CheckLabelsAndAnnotations(pod["metadata"], refusals);
  if (!spec.is_map()) {
    refusals.Require(pod, "spec", "a pod");
    return;
  }
  refusals.MatchIfSet(spec["serviceAccountName"], kDnsSubdomain, "service account name");
  refusals.Match(spec["runtimeClassName"], kDnsSubdomain, "runtime class name");
  refusals.MatchIfSet(spec["priorityClassName"], kDnsSubdomain, "priority class name");
  refusals.MatchIfSet(spec["nodeName"], kDnsSubdomain, "node name");
  refusals.MatchIfSet(spec["hostname"], kDnsLabel, "host name");
  refusals.MatchIfSet(spec["subdomain"], kDnsLabel, "subdomain");
  refusals.Choose(spec["restartPolicy"], {"Always", "OnFailure", "Never"}, "restart policy");
  refusals.Choose(spec["dnsPolicy"], {"ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"},
                  "DNS policy");
  refusals.Bound(spec["activeDeadlineSeconds"], 1, kLargest, "deadline");
  for (const string_view id : {"runAsUser", "runAsGroup", "fsGroup"}) {
    refusals.Bound(spec["securityContext"][id], 0, kLargest, id);
  }
  if (spec["dnsPolicy"].text() == "None") refusals.Require(spec, "dnsConfig", "dnsPolicy None");
  if (spec["shareProcessNamespace"].is_true() && spec["hostPID"].is_true()) {
    refusals.Add(spec.KeyOrigin("hostPID"), "hostPID with shareProcessNamespace")
        .Help("keep one of the two");
  }
  CheckScheduling(spec, refusals);
  CheckMergedKeys(spec, is_template ? kAbsent : pod["metadata"]["labels"], refusals);
  CheckVolumes(spec, refusals);
  CheckContainers(spec, refusals);
  CheckResourceClaims(spec, refusals);
  AdviseOnResources(spec, refusals.findings());
  WarnOfImageVolumes(spec, is_template, refusals.findings());
  if (!is_template) CheckImageEnds(spec, refusals);
}

void CheckOwnTexts(const Node& pod, Refusals& refusals) {
  const Node& spec = pod["spec"];
  CheckLabelsAndAnnotations(pod["metadata"], refusals);
  CheckSpreads(spec, refusals);
  CheckMergedKeys(spec, pod["metadata"]["labels"], refusals);
  for (const Node& container : spec["containers"].items())
    CheckImageAndVariables(container, refusals);
  CheckImageEnds(spec, refusals);
}

}  // namespace tronc
