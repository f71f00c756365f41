#include "compiler/cluster/listed_pods.h"

#include <algorithm>
#include <tuple>

#include "compiler/kube/pod_totals.h"

namespace tronc {
namespace {

// All that ListedPods::Record reads. The rest of a pod in JSON is checked and passed over.
std::span<const KeySelection> RecordedKeys() {
  using Keys = std::vector<KeySelection>;
  static const Keys kContainer = {{"name"}, {"ports"}, {"resources"}, {"restartPolicy"}};
  static const Keys kStatus = {{"name"}, {"resources", {{"requests"}}}};
  static const Keys kMetadata = {{"deletionTimestamp"},
                                 {"labels"},
                                 {"name"},
                                 {"namespace"},
                                 {"ownerReferences", {{"kind"}, {"name"}}}};
  static const Keys kSpec = {
      {"affinity", {{"podAntiAffinity", {{"requiredDuringSchedulingIgnoredDuringExecution"}}}}},
      {"containers", kContainer},
      {"hostNetwork"},
      {"initContainers", kContainer},
      {"nodeName"},
      {"overhead"},
      {"resources"},
      {"volumes", {{"persistentVolumeClaim"}}}};
  static const Keys kPod = {
      {"apiVersion"},
      {"kind"},
      {"metadata", kMetadata},
      {"spec", kSpec},
      {"status", {{"containerStatuses", kStatus}, {"initContainerStatuses", kStatus}, {"phase"}}}};
  return kPod;
}

// A container that is being resized holds the larger of its two sizes.
Node WithGranted(const Node& container, const Node& statuses, Arena& arena) {
  Node requests = container["resources"]["requests"];
  bool grown = false;
  for (const Node& status : statuses.items()) {
    if (status["name"].text() != container["name"].text()) continue;
    for (const auto& [resource, granted] : status["resources"]["requests"].entries()) {
      if (Quantity::FromNode(granted) <= Quantity::FromNode(requests[resource.text()])) continue;
      requests = arena.With(requests, {{resource, granted}});
      grown = true;
    }
  }
  if (!grown) return container;
  return arena.With(container,
                    {{"resources", arena.With(container["resources"], {{"requests", requests}})}});
}

std::vector<ListedPod::Held> HeldBy(const Node& pod) {
  Arena arena;
  const Node& spec = pod["spec"];
  const auto granted = [&](string_view containers, string_view statuses) {
    return arena.ListOf(spec[containers].items(), [&](const Node& container) {
      return WithGranted(container, pod["status"][statuses], arena);
    });
  };
  const ResourceAmounts totals = PodTotalsWithOverhead(
      arena.With(spec, {{"containers", granted("containers", "containerStatuses")},
                        {"initContainers", granted("initContainers", "initContainerStatuses")}}),
      Bound::kRequests);
  std::vector<ListedPod::Held> held;
  held.reserve(totals.size() + 1);
  for (const ResourceAmount& total : totals) {
    const string_view resource = total.resource.text();
    held.push_back({resource, resource == "cpu" ? total.amount : total.amount.RoundedUp()});
  }
  held.push_back({"pods", Quantity::Whole(1)});
  return held;
}

const Node& OwnerOfKind(const Node& pod, string_view kind) {
  for (const Node& owner : pod["metadata"]["ownerReferences"].items()) {
    if (owner["kind"].text() == kind) return owner;
  }
  return kAbsent;
}

}  // namespace

bool ListedPod::Matches(const PodTerm& term, const ClusterObjects& cluster) const {
  const auto label = [this](string_view key) -> std::optional<string_view> {
    const auto found = std::ranges::find(labels, key, &Label::first);
    return found != labels.end() ? std::optional((*found)->second) : std::nullopt;
  };
  return term.Matches(kube_namespace, label, cluster);
}

Node ListedPod::Whole(Arena& arena) const {
  if (whole != nullptr) return *whole;
  Findings told_already;
  const Node pod = ReadJsonAt(origin, {.limits = kManifestLimits}, arena, told_already);
  return pod["kind"].absent() ? arena.With(pod, {{"kind", "Pod"}}) : pod;
}

const PodTerm* ListedPods::Share(const PodTerm& term, Arena& arena) {
  const auto [shared, is_new] = terms_.try_emplace(term.Key(), term);
  // The lists of an abridged pod are about to die.
  for (auto* tests : {&shared->second.tests, &shared->second.namespace_tests}) {
    if (!is_new || !tests->has_value()) continue;
    for (Requirement& test : **tests) test.values = arena.List(test.values.items());
  }
  return &shared->second;
}

ListedPod& ListedPods::Record(const Node& pod, Arena& arena) {
  const Node& metadata = pod["metadata"];
  const Node& spec = pod["spec"];
  const string_view phase = pod["status"]["phase"].text();
  ListedPod& record =
      records_.emplace_back(ListedPod{.origin = pod.origin(),
                                      .kube_namespace = NamespaceOf(pod),
                                      .name = metadata["name"].text(),
                                      .node = spec["nodeName"].text(),
                                      .job = OwnerOfKind(pod, "Job")["name"].text(),
                                      .daemon = !OwnerOfKind(pod, "DaemonSet").absent(),
                                      .ended = phase == "Succeeded" || phase == "Failed",
                                      .terminating = metadata["deletionTimestamp"].has_value()});
  if (record.ended) return record;
  record.held = HeldBy(pod);
  record.ports = HostPortsOf(spec);
  record.labels.reserve(metadata["labels"].entries().size());
  for (const auto& [key, value] : metadata["labels"].entries())
    record.labels.push_back(&*labels_.insert(ListedPod::Label(key.text(), value.text())).first);
  for (const Node& volume : spec["volumes"].items()) {
    const string_view claim = volume["persistentVolumeClaim"]["claimName"].text();
    if (!claim.empty()) record.claims.push_back(claim);
  }
  for (const PodTerm& term : RequiredTerms(pod, "podAntiAffinity"))
    record.anti_affinity.push_back(Share(term, arena));
  return record;
}

Abridger ListedPods::MakeAbridger(Arena& arena) {
  const Node stand_in = arena.Map({{"kind", "Pod"}});
  return {"Pod", RecordedKeys(), [this, stand_in, &arena](const Node& pod) {
            // An item of a PodList need not name its kind.
            if (!pod["kind"].absent() && (pod["kind"].text() != "Pod" || !IsKnownObject(pod)))
              return Node();
            abridged_[pod.origin().written().data()] = &Record(pod, arena);
            return stand_in.At(pod.origin());
          }};
}

void ListedPods::Add(const Node& pod, Arena& arena) {
  if (const auto known = abridged_.find(pod.origin().written().data()); known != abridged_.end()) {
    listed_.push_back(known->second);
    return;
  }
  ListedPod& record = Record(pod, arena);
  record.whole = arena.List({pod}).items().data();
  listed_.push_back(&record);
}

void ListedPods::Sort() {
  const auto name = [](const ListedPod* pod) { return std::tie(pod->kube_namespace, pod->name); };
  std::ranges::reverse(listed_);
  std::ranges::stable_sort(listed_, {}, name);
  const auto same = [&](auto* left, auto* right) { return name(left) == name(right); };
  listed_.erase(std::unique(listed_.begin(), listed_.end(), same), listed_.end());
}

}  // namespace tronc
