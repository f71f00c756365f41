#include "compiler/explain/snapshot_lookup.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/cluster/pod_terms.h"
#include "schema/base/suggest.h"

namespace tronc {
namespace {

string_view ObjectNameOf(const Node& object) { return object["metadata"]["name"].text(); }

// A Job or a CronJob, or else a Pod.
struct NamedWorkload {
  string_view kube_namespace;
  string_view name;
  Node object;
  const ListedPod* pod = nullptr;
};

std::vector<NamedWorkload> WorkloadsOfKind(string_view kind, const ClusterSnapshot& snapshot) {
  std::vector<NamedWorkload> all;
  for (const Node& object : snapshot.objects.All(kind))
    all.push_back({NamespaceOf(object), ObjectNameOf(object), object});
  if (kind != "Pod") return all;
  for (const ListedPod* pod : snapshot.pods.all())
    all.push_back({pod->kube_namespace, pod->name, {}, pod});
  return all;
}

// A controller ends a name with a random part, so the start of one is as good as a misspelling.
std::string SuggestWorkload(string_view name, const std::vector<NamedWorkload>& candidates) {
  std::vector<std::string> longer;
  for (const NamedWorkload& candidate : candidates) {
    if (absl::StartsWith(candidate.name, name)) longer.push_back(Quote(candidate.name));
  }
  if (!longer.empty()) return absl::StrCat("did you mean ", JoinWords(longer, "or", 3), "?");
  return DidYouMean(name, candidates, [](const NamedWorkload& one) { return one.name; })
      .value_or("check the name, or take a new snapshot");
}

}  // namespace

std::optional<WorkloadName> ParseWorkloadName(string_view text) {
  constexpr auto kSpellings = std::to_array<std::pair<string_view, string_view>>(
      {{"pod", "Pod"}, {"po", "Pod"}, {"job", "Job"}, {"cronjob", "CronJob"}, {"cj", "CronJob"}});
  const size_t slash = text.find('/');
  if (slash == string_view::npos || slash + 1 == text.size()) return std::nullopt;
  const std::string written = absl::AsciiStrToLower(text.substr(0, slash));
  const string_view singular = absl::StripSuffix(absl::StripSuffix(written, ".batch"), "s");
  for (const auto& [spelling, kind] : kSpellings) {
    if (singular == spelling) return WorkloadName{kind, std::string(text.substr(slash + 1))};
  }
  return std::nullopt;
}

absl::StatusOr<Node> FindWorkload(const WorkloadName& wanted, string_view kube_namespace,
                                  const ClusterSnapshot& snapshot, Arena& arena) {
  const std::vector<NamedWorkload> all = WorkloadsOfKind(wanted.kind, snapshot);
  if (all.empty()) {
    return absl::NotFoundError(absl::StrCat("the snapshot lists no ", wanted.kind, "; add ",
                                            absl::AsciiStrToLower(wanted.kind),
                                            "s to the kinds that `kubectl get` lists, with -A"));
  }
  std::vector<NamedWorkload> found;
  std::vector<std::string> homes;
  for (const NamedWorkload& one : all) {
    if (one.name != wanted.name) continue;
    homes.push_back(Quote(one.kube_namespace));
    if (kube_namespace.empty() || one.kube_namespace == kube_namespace) found.push_back(one);
  }
  if (found.size() == 1)
    return found[0].pod != nullptr ? found[0].pod->Whole(arena) : found[0].object;
  const std::string what = absl::StrCat(wanted.kind, " ", Quote(wanted.name));
  if (!found.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("the namespaces ", JoinWords(homes),
                                                   " each have a ", what, "; choose one with -n"));
  }
  if (!homes.empty()) {
    return absl::NotFoundError(absl::StrCat("the ", what, " is in the namespace ", JoinWords(homes),
                                            ", not in ", Quote(kube_namespace)));
  }
  return absl::NotFoundError(
      absl::StrCat("the snapshot has no ", what, "; ", SuggestWorkload(wanted.name, all)));
}

string_view EndingOf(const Node& object) {
  const string_view phase = object["status"]["phase"].text();
  if (phase == "Succeeded" || phase == "Failed") return phase;
  for (const Node& condition : object["status"]["conditions"].items()) {
    const string_view type = condition["type"].text();
    if ((type == "Complete" || type == "Failed") && condition["status"].text() == "True")
      return type;
  }
  return "";
}

std::vector<const ListedPod*> LivePodsOf(const Node& owner, const ListedPods& listed) {
  std::set<string_view> jobs;
  if (owner["kind"].text() == "Job") jobs.insert(ObjectNameOf(owner));
  if (owner["kind"].text() == "CronJob") {
    for (const Node& job : owner["status"]["active"].items()) jobs.insert(job["name"].text());
  }
  const string_view kube_namespace = NamespaceOf(owner);
  std::vector<const ListedPod*> pods;
  for (const ListedPod* pod : listed.all()) {
    if (jobs.contains(pod->job) && pod->kube_namespace == kube_namespace && !pod->ended)
      pods.push_back(pod);
  }
  return pods;
}

}  // namespace tronc
