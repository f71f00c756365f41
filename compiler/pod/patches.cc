#include "compiler/pod/patches.h"

#include <algorithm>

#include "compiler/kube/manifest_shapes.h"
#include "compiler/pod/patch_merge.h"
#include "compiler/pod/pod.h"
#include "schema/base/flag_sources.h"
#include "schema/base/text.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

// The shell would run the first, and take the rest for its own $0 and $1.
void CheckShellArguments(const Node& container, const Task& task, Findings& findings) {
  const Node& args = container["args"];
  if (!task.command.is_string() || container["command"].origin() ||
      !container["command"].is_list() || args.size() == 1 || args.invalid())
    return;
  Origin origin = args.origin();
  for (const Node& patch : task.patches) origin = origin.Or(MainContainer(patch).KeyOrigin("args"));
  findings
      .Report(Rule::kCannotStart, origin, "these args go to /bin/sh -c, which runs only one string")
      .Help("set the container's command too, or `command: null` for the image's entry point");
}

// A patch for many actions must not send one of them where its own selector says it may not go.
void CheckSelectorsKept(const Node& pod, const Node& patch, const Task& task, Findings& findings) {
  if (patch.origin() == task.action->pod.origin()) return;
  for (const auto& [label, value] : patch["spec"]["nodeSelector"].entries()) {
    const Node& own = pod["spec"]["nodeSelector"][label.text()];
    if (!value.is_string() || own == value || own.origin().file != task.name.origin().file ||
        IsFromPatch(own, task) || own.origin() == task.name.origin())
      continue;
    findings
        .Report(Rule::kConflictingKeys, own.origin(), "a pod patch replaces the selector ",
                label.text(), " = ", Quote(own.text()), " with ", Quote(value.text()))
        .Related(value.origin(), "the patch")
        .Help("remove one of the two, or set the label in the action's own pod.spec.nodeSelector");
  }
}

// Patches come after an action's keys, and an override must not be lost under one.
void CheckOverridesKept(const Node& own, const Node& patched, Findings& findings) {
  for (const auto& [key, value] : own.entries())
    CheckOverridesKept(value, patched[key.text()], findings);
  for (const Node& item : own.items()) {
    const auto twin = std::ranges::find_if(patched.items(), [&](const Node& other) {
      return item["name"].has_value() ? other["name"] == item["name"] : other == item;
    });
    CheckOverridesKept(item, twin != patched.items().end() ? *twin : Node(), findings);
  }
  if (own.is_map() || own.is_list() || own == patched || !IsFromWith(own.origin())) return;
  findings.Report(Rule::kConflictingKeys, own.origin(), "a pod patch replaces this value")
      .Related(patched.origin(), "the patch")
      .Help("override the patch itself, under pod.spec, or take the value out of it");
}

// Its name and namespace are the target's to choose.
Node WithOwnIdentity(const Node& patched, const Node& pod, Arena& arena) {
  const Node& own = pod["metadata"];
  return arena.With(
      pod, {{"metadata", arena.With(patched["metadata"],
                                    {{"name", own["name"]}, {"namespace", own["namespace"]}})},
            {"spec", patched["spec"]}});
}

bool HasIntactNeeds(const Node& spec, const Node& before) {
  for (const string_view key : {"nodeSelector", "affinity", "tolerations",
                                "topologySpreadConstraints", "resources", "nodeName"}) {
    if (!spec[key].intact()) return false;
  }
  return std::ranges::all_of(std::array{"containers", "initContainers"}, [&](string_view key) {
    return spec[key].size() == before[key].size() &&
           std::ranges::all_of(spec[key].items(),
                               [](const Node& one) { return one["resources"].intact(); });
  });
}

// A patch may call the action's container by its own name.
Node WithMainNamed(const Node& patch, const Task& task, Arena& arena) {
  const Node& own = task.action->container_name;
  const Entry* containers = patch["spec"].Find("containers");
  if (!own.has_value() || containers == nullptr || !containers->value.is_list()) return patch;
  const Node renamed = arena.ListOf(containers->value.items(), [&](const Node& one) {
    return one["name"] == own ? arena.With(one, {{"name", Node("main", one["name"].origin())}})
                              : one;
  });
  return arena.With(
      patch, {{"spec", arena.With(patch["spec"],
                                  {{containers->key, renamed.At(containers->value.origin())}})}});
}

bool Holds(const Node& tree, const Node& value) {
  const auto holds = [&](const Node& inner) { return Holds(inner, value); };
  return tree.origin() == value.origin() || std::ranges::any_of(tree.items(), holds) ||
         std::ranges::any_of(tree.entries(), holds, &Entry::value);
}

}  // namespace

Node ApplyPatches(const Node& pod, const Task& task, Arena& arena, Findings& findings) {
  if (task.patches.empty()) return pod;
  Node patched = pod;
  bool intact = true;
  for (const Node& patch : task.patches) {
    CheckSelectorsKept(patched, patch, task, findings);
    const Node merged = MergePatch(patched, WithMainNamed(patch, task, arena), arena, findings);
    const bool has_main = MainContainer(merged).is_map();
    if (!has_main && patch.intact()) {
      findings
          .Report(Rule::kInvalidValue, patch["spec"].KeyOrigin("containers").Or(patch.origin()),
                  "this patch removes the container main, which runs the action")
          .Help("keep the container main, and list any other containers beside it");
    }
    intact = intact && has_main && patch.intact() && merged.intact();
    if (has_main) patched = merged;
  }
  patched = WithOwnIdentity(patched, pod, arena);
  if (task.action->overridden) CheckOverridesKept(pod["spec"], patched["spec"], findings);
  const Node conformed = Conform({"the pod", patched}, ManifestShape("Pod"), arena, findings);
  if (!MainContainer(conformed).is_map()) return pod.Partial();
  CheckShellArguments(MainContainer(conformed), task, findings);
  return conformed.Partial(!intact || !HasIntactNeeds(conformed["spec"], patched["spec"]));
}

bool IsFromPatch(const Node& value, const Task& task) {
  return value.origin() &&
         std::ranges::any_of(task.patches, [&](const Node& patch) { return Holds(patch, value); });
}

}  // namespace tronc
