// How Argo puts the two levels together again is in its workflow/controller/workflowpod.go.
#include "compiler/targets/argo_sharing.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"

namespace tronc {
namespace {

// Calls `take` on each owner's value for the key, and puts back what it leaves of them.
template <typename Take>
Node TakeAt(std::span<Node> owners, string_view key, Arena& arena, Take take) {
  std::vector<Node> values;
  values.reserve(owners.size());
  for (const Node& owner : owners) values.push_back(owner[key]);
  const Node taken = take(std::span(values), arena);
  if (taken.absent()) return {};
  for (size_t i = 0; i < owners.size(); ++i) {
    owners[i] = arena.With(owners[i], {{key, values[i].UnlessEmpty()}});
  }
  return taken;
}

// The value, if all are equal.
Node TakeWhole(std::span<Node> values, Arena& /*arena*/) {
  const Node first = values.front();
  if (!std::ranges::all_of(values, [&](const Node& value) { return value == first; })) return {};
  std::ranges::fill(values, Node());
  return first;
}

// The entries that all the maps have.
Node TakeEntries(std::span<Node> maps, Arena& arena) {
  const Node first = maps.front();
  std::vector<Entry> taken;
  taken.reserve(first.size());
  for (const Entry& entry : first.entries()) {
    taken.push_back({entry.key, TakeAt(maps, entry.key.text(), arena, TakeWhole)});
  }
  return arena.Map(taken).UnlessEmpty();
}

// The items that all the lists have. No list may hold an item twice.
Node TakeItems(std::span<Node> lists, Arena& arena) {
  absl::flat_hash_map<Node, size_t, NodeHash> holders;
  for (const Node& list : lists) {
    for (const Node& item : list.items()) ++holders[item];
  }
  const auto select = [&](const Node& list, bool common) {
    return arena.ListOf(list.items(), [&](const Node& item) {
      return (holders[item] == lists.size()) == common ? item : Node();
    });
  };
  const Node taken = select(lists.front(), true);
  for (Node& list : lists) list = select(list, false);
  return taken.UnlessEmpty();
}

// addMetadata merges these by key.
Node TakeMetadata(std::span<Node> metadata, Arena& arena) {
  return arena
      .Map({{"labels", TakeAt(metadata, "labels", arena, TakeEntries)},
            {"annotations", TakeAt(metadata, "annotations", arena, TakeEntries)}})
      .UnlessEmpty();
}

// A merge reorders variables, which matters if one refers to another or two have the same name.
bool DependsOnOrder(const Node& env) {
  absl::flat_hash_map<string_view, int> uses;
  return std::ranges::any_of(env.items(), [&](const Node& variable) {
    return absl::StrContains(variable["value"].text(), "$(") || ++uses[variable["name"].text()] > 1;
  });
}

// mergedTemplateDefaultsInto makes a strategic merge, which joins variables by name.
Node TakeContainer(std::span<Node> containers, Arena& arena) {
  const bool ordered = std::ranges::any_of(
      containers, [](const Node& container) { return DependsOnOrder(container["env"]); });
  std::vector<Entry> taken = {{"name", containers.front()["name"]}};
  for (const string_view key : {"image", "command", "resources", "securityContext", "volumeMounts"})
    SetEntry(taken, {key, TakeAt(containers, key, arena, TakeWhole)});
  taken.push_back({"env", TakeAt(containers, "env", arena, ordered ? TakeWhole : TakeItems)});
  return arena.Map(taken);
}

bool HasBlockDevice(const Node& step) {
  const auto has_one = [](const Node& container) { return !container["volumeDevices"].empty(); };
  return has_one(step["container"]) || std::ranges::any_of(step["sidecars"].items(), has_one) ||
         std::ranges::any_of(step["initContainers"].items(), has_one);
}

}  // namespace

Node ShareAmongSteps(std::span<Node> steps, Arena& arena) {
  // A container is easier to read in one piece, so it is split only where the size calls for it.
  constexpr size_t kManySteps = 20;
  if (steps.size() < 2) return {};
  std::vector<Entry> shared = {{"podMetadata", TakeAt(steps, "metadata", arena, TakeMetadata)}};
  // A template's value for one of these replaces the workflow's.
  for (const string_view key : {"serviceAccountName", "schedulerName", "nodeSelector", "affinity",
                                "tolerations", "securityContext"}) {
    SetEntry(shared, {key, TakeAt(steps, key, arena, TakeWhole)});
  }
  // A volume is looked up by name at both levels, and both patches are applied.
  // But one of the workflow's reaches a pod only if it is mounted, which a block device is not.
  if (std::ranges::none_of(steps, HasBlockDevice))
    shared.push_back({"volumes", TakeAt(steps, "volumes", arena, TakeItems)});
  shared.push_back({"podSpecPatch", TakeAt(steps, "podSpecPatch", arena, TakeEntries)});
  if (steps.size() >= kManySteps && steps.back()["container"].has_value()) {
    const Node container = TakeAt(steps, "container", arena, TakeContainer);
    shared.push_back({"templateDefaults", arena.Map({{"container", container}})});
  }
  return arena.Map(shared);
}

}  // namespace tronc
