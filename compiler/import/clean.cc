#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "compiler/import/cron_jobs.h"

namespace tronc {
namespace {

// Elsewhere an empty value can mean something, as `emptyDir: {}` and an empty selector do.
constexpr auto kSameIfEmpty = std::to_array<string_view>(
    {"metadata",    "labels",       "annotations", "securityContext",  "capabilities",
     "resources",   "limits",       "requests",    "command",          "args",
     "env",         "envFrom",      "ports",       "volumes",          "volumeMounts",
     "tolerations", "nodeSelector", "affinity",    "imagePullSecrets", "initContainers"});

constexpr auto kServerMetadata = std::to_array<string_view>(
    {"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"});

const auto kServerDefaults =
    std::to_array<Entry>({{"successfulJobsHistoryLimit", 3},
                          {"failedJobsHistoryLimit", 1},
                          {"dnsPolicy", "ClusterFirst"},
                          {"schedulerName", "default-scheduler"},
                          {"terminationGracePeriodSeconds", 30},
                          {"terminationMessagePath", "/dev/termination-log"},
                          {"terminationMessagePolicy", "File"},
                          {"protocol", "TCP"},
                          {"defaultMode", 420}});

bool IsDefaultPullPolicy(const Node& container) {
  const string_view image = container["image"].text();
  const string_view last = image.substr(image.rfind('/') + 1);
  const bool latest = absl::EndsWith(last, ":latest") || !absl::StrContains(last, ':');
  return container["imagePullPolicy"].text() == (latest ? "Always" : "IfNotPresent");
}

bool IsFilledIn(const Entry& entry, const Node& owner) {
  const string_view key = entry.key.text();
  if (key == "imagePullPolicy") return IsDefaultPullPolicy(owner);
  if (key == "serviceAccount") return entry.value == owner["serviceAccountName"];
  if (key == "apiVersion") return owner["fieldPath"].has_value();
  return std::ranges::any_of(kServerDefaults, [&](const Entry& one) {
    return one.key == entry.key && one.value == entry.value;
  });
}

// `stored`: it was read from a cluster, and so has every default.
Node Clean(const Node& value, string_view parent, bool stored, Arena& arena) {
  if (value.is_list())
    return arena.ListOf(value.items(),
                        [&](const Node& item) { return Clean(item, parent, stored, arena); });
  if (!value.is_map()) return value;
  const bool users_keys = parent == "labels" || parent == "annotations" ||
                          parent == "nodeSelector" || parent == "matchLabels";
  std::vector<Entry> kept;
  for (const Entry& entry : value.entries()) {
    const string_view key = entry.key.text();
    const Node inner = Clean(entry.value, key, stored, arena);
    const bool says_nothing =
        inner.is_null() || key == "kubectl.kubernetes.io/last-applied-configuration" ||
        (parent == "metadata" && std::ranges::count(kServerMetadata, key) > 0) ||
        (parent == "env" && key == "value" && inner == Node("")) ||
        (!users_keys && inner.empty() && std::ranges::count(kSameIfEmpty, key) > 0);
    if (!says_nothing && (users_keys || !stored || !IsFilledIn(entry, value)))
      kept.push_back({entry.key, inner});
  }
  return arena.Map(kept);
}

}  // namespace

Node CleanCronJob(const Node& cron_job, Arena& arena) {
  const bool stored = cron_job["metadata"]["uid"].has_value() ||
                      cron_job["metadata"]["resourceVersion"].has_value();
  const Node clean = Clean(arena.With(cron_job, {{"status", {}}}), "", stored, arena);
  const Node& spec = clean["spec"];
  // tronc always writes these two.
  return arena.With(
      clean,
      {{"spec", arena.With(spec, {{"suspend", spec["suspend"].Or(false)},
                                  {"concurrencyPolicy", spec["concurrencyPolicy"].Or("Allow")}})}});
}

}  // namespace tronc
