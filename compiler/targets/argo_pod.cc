#include "compiler/targets/argo_pod.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/strip.h"
#include "compiler/pod/patches.h"
#include "compiler/pod/restricted.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 2> kExecutorContainers = {"init", "wait"};
constexpr std::array<string_view, 2> kExecutorVolumes = {"var-run-argo", "tmp-dir-argo"};

// Left alone they would have what the controller's ConfigMap or a LimitRange gives them, or
// nothing, which a quota refuses.
Node ExecutorLimits(const Task& task, bool with_disk, Arena& arena) {
  const Node& given = task.argo_executor_limits;
  return arena.Map({{"cpu", given["cpu"].Or("100m")},
                    {"memory", given["memory"].Or("256Mi")},
                    {"ephemeral-storage", with_disk ? Node("256Mi") : Node()}});
}

// As strict as the action, if that may have to pass the standard `restricted`.
Node ExecutorContext(const Node& pod, Arena& arena) {
  // Argo's image would run as root, and this is the user that it has for the purpose.
  constexpr int kArgoUser = 8737;
  const Node& shared = pod["spec"]["securityContext"];
  if (!MainContainer(pod)["securityContext"]["runAsNonRoot"].Or(shared["runAsNonRoot"]).is_true())
    return {};
  const Node wanted = RestrictedPodContext(arena);
  return arena.With(RestrictedContainerContext(arena),
                    {{"runAsNonRoot", true},
                     {"runAsUser", shared["runAsUser"].Or(kArgoUser)},
                     {"seccompProfile", wanted["seccompProfile"]}});
}

Node ExecutorContainer(const Node& name, const CompiledAction& action, bool with_disk,
                       Arena& arena) {
  // The requests are written too, since the controller's own may be above these limits.
  const Node limits = ExecutorLimits(action.task, with_disk, arena);
  return arena.Map({{"name", name},
                    {"resources", arena.Map({{"limits", limits}, {"requests", limits}})},
                    {"securityContext", ExecutorContext(action.pod, arena)}});
}

// The executor's copy of itself, 108 MiB, counts towards the pod's limit on disk, if it has one.
Node WaitContainer(const CompiledAction& action, Arena& arena) {
  const Node& disk = MainContainer(action.pod)["resources"]["limits"]["ephemeral-storage"];
  return ExecutorContainer("wait", action, disk.has_value(), arena);
}

// `wait` gets a writable copy of each of the action's mounts, which these cannot have.
Node UnmirroredMounts(const Node& pod, Arena& arena) {
  return arena
      .ListOf(MainContainer(pod)["volumeMounts"].items(),
              [&](const Node& mount) {
                if (mount["recursiveReadOnly"].absent() && mount["subPathExpr"].absent())
                  return Node();
                const std::string path =
                    std::filesystem::path(absl::StrCat("/mainctrfs/", mount["mountPath"].text()))
                        .lexically_normal();
                return arena.Map({{"mountPath", arena.Text(absl::StripSuffix(path, "/"))},
                                  {"$patch", "delete"}});
              })
      .UnlessEmpty();
}

// The items of the pod's list whose names are Argo's.
std::vector<Node> Clashes(const Node& spec) {
  std::vector<Node> names;
  for (const string_view key : {"initContainers", "containers", "volumes"}) {
    for (const Node& item : spec[key].items()) {
      if (std::ranges::count(key == "volumes" ? kExecutorVolumes : kExecutorContainers,
                             item["name"].text()) > 0)
        names.push_back(item["name"]);
    }
  }
  return names;
}

Node Prepended(std::vector<Node> first, const Node& list, Arena& arena) {
  first.insert(first.end(), list.items().begin(), list.items().end());
  return arena.List(first);
}

}  // namespace

Node PredictArgoPod(const CompiledAction& action, Arena& arena) {
  const Node& spec = action.pod["spec"];
  if (!Clashes(spec).empty()) return action.pod;
  const auto with_image = [&](const Node& container) {
    return arena.With(container, {{"image", "argoexec"}});
  };
  const auto volume = [&](string_view name) {
    return arena.Map({{"name", name}, {"emptyDir", Node::Map({})}});
  };
  const Node init = with_image(ExecutorContainer("init", action, /*with_disk=*/false, arena));
  const Node changed = arena.With(
      spec, {{"initContainers", Prepended({init}, spec["initContainers"], arena)},
             {"containers",
              Prepended({with_image(WaitContainer(action, arena))}, spec["containers"], arena)},
             {"volumes", Prepended({volume(kExecutorVolumes[0]), volume(kExecutorVolumes[1])},
                                   spec["volumes"], arena)},
             {"shareProcessNamespace", {}}});
  return arena.With(action.pod, {{"spec", changed}});
}

Node ExecutorPatch(const CompiledAction& action, Arena& arena) {
  const Node wait = arena.With(WaitContainer(action, arena),
                               {{"volumeMounts", UnmirroredMounts(action.pod, arena)}});
  return arena.With(StateStepPatch(action, arena), {{"containers", arena.List({wait})}});
}

Node StateStepPatch(const CompiledAction& action, Arena& arena) {
  const auto only = [&](const char* name) {
    return arena.List({ExecutorContainer(name, action, /*with_disk=*/false, arena)});
  };
  return arena.Map({{"initContainers", only("init")}, {"containers", only("main")}});
}

void CheckPatchesSuitArgo(const CompiledAction& action, const Target& target, Findings& findings) {
  const auto report = [&](Rule rule, const Node& owner, string_view key, string_view why) {
    if (!IsFromPatch(owner[key], action.task)) return;
    findings.Report(rule, owner.KeyOrigin(key), "--emit ", target.name, " cannot express ", key)
        .Help(why, "; remove it");
  };
  const Node& spec = action.pod["spec"];
  if (spec["restartPolicy"].text() != "Never")
    report(Rule::kLostSetting, spec, "restartPolicy", "Argo retries a step by `retries`");
  if (spec["shareProcessNamespace"].is_true())
    report(Rule::kLostSetting, spec, "shareProcessNamespace",
           "`argo stop` would never reach the job");
  if (spec["automountServiceAccountToken"].is_false())
    report(Rule::kCannotEmit, spec, "automountServiceAccountToken",
           "Argo's executor needs the token to report the result");
  for (const string_view key : {"finalizers", "ownerReferences"})
    report(Rule::kLostSetting, action.pod["metadata"], key,
           "a step's metadata has only labels and annotations");
  for (const Node& name : Clashes(spec)) {
    findings
        .Report(Rule::kCannotEmit, name.origin(), "Argo has its own ", Quote(name.text()),
                " in every pod")
        .Help("choose another name");
  }
}

}  // namespace tronc
