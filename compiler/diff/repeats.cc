#include "compiler/diff/repeats.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "compiler/diff/action_summary.h"

namespace tronc {
namespace {

constexpr string_view kZoneAffinityPath = "affinity.topology.kubernetes.io/zone In";

// Each follows from the second, in another spelling.
constexpr auto kFollowers = std::to_array<std::pair<string_view, string_view>>({
    {"env.PAASTA_RESOURCE_CPUS", "resources.cpu"},
    {"env.PAASTA_RESOURCE_MEM", "resources.memory"},
    {"env.PAASTA_RESOURCE_DISK", "resources.ephemeral-storage"},
    {"env.PAASTA_RESOURCE_GPUS", "resources.nvidia.com/gpu"},
    {"env.PAASTA_DOCKER_IMAGE", "image"},
    {"env.PAASTA_GIT_SHA", "image"},
    {"env.PAASTA_IMAGE_VERSION", "image"},
    {"env.PAASTA_MONITORING_TEAM", "job.monitoring.team"},
});

// The labels and annotations that tronc fills in from other settings.
bool IsCopiedLabel(string_view path) {
  const bool is_label = absl::StartsWith(path, "labels.") ||
                        absl::StartsWith(path, "annotations.") ||
                        absl::StartsWith(path, "spark_args.spark.kubernetes.executor.label.");
  return is_label && (absl::StrContains(path, "yelp.com/") || absl::StrContains(path, ".tronc/"));
}

void MarkCopiedLabels(std::vector<Change>& changes) {
  std::set<std::pair<std::string, std::string>> told;
  const auto tell = [&](const Change& change) {
    const auto text = [](const Node& value) {
      return value.type() == Node::Type::kBool ? std::string(value.is_true() ? "true" : "false")
                                               : std::string(value.text());
    };
    std::pair values(text(change.before), text(change.after));
    return values.first == values.second || told.insert(std::move(values)).second;
  };
  for (const Change& change : changes) {
    if (!IsCopiedLabel(change.path)) tell(change);
  }
  for (Change& change : changes) {
    if (IsCopiedLabel(change.path)) change.repeats = !tell(change);
  }
}

}  // namespace

void MarkRepeats(const std::vector<Diagnostic>& faults, ActionDiff& action) {
  absl::flat_hash_set<string_view> paths;
  for (const Change& change : action.changes) paths.insert(change.path);
  const auto unschedulable = [&](size_t index) {
    return faults[index].rule == Describe(Rule::kUnschedulable).id;
  };
  const bool fault_tells = std::ranges::any_of(action.new_faults, unschedulable) ||
                           std::ranges::any_of(action.fixed_faults, unschedulable);
  const auto affinity = std::ranges::find(action.changes, kZoneAffinityPath, &Change::path);
  for (Change& change : action.changes) {
    const auto follows = [&](const auto& pair) {
      return pair.first == change.path && paths.contains(pair.second);
    };
    change.repeats = std::ranges::any_of(kFollowers, follows) ||
                     (fault_tells && (change.path == kVerdictPath || change.path == kZonesPath)) ||
                     (change.path == kZonesPath && affinity != action.changes.end() &&
                      affinity->after == change.after);
  }
  if (std::ranges::any_of(action.changes, IsCopiedLabel, &Change::path))
    MarkCopiedLabels(action.changes);
}

}  // namespace tronc
