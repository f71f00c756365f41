// Follows createWorkflowPod in Argo's controller.
#include "compiler/explain/argo_steps.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "compiler/kube/api_rules.h"
#include "compiler/kube/manifest_shapes.h"
#include "compiler/kube/resource_advice.h"
#include "compiler/kube/run_traps.h"
#include "compiler/kube/strategic_merge.h"
#include "schema/io/reader.h"
#include "schema/io/writer.h"
#include "schema/kube/names.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

// A template that runs a pod, and the DAG or list of steps that calls it.
struct CalledStep {
  Node step;  // Absent if it is in another object, or is named by a parameter.
  Node caller;
};

class StepFinder {
 public:
  explicit StepFinder(const Node& workflow) : workflow_(workflow) {
    for (const Node& one : workflow["templates"].items()) named_.emplace(one["name"].text(), &one);
  }

  std::vector<CalledStep> Find(bool is_library) && {
    if (workflow_["workflowTemplateRef"].has_value()) return {CalledStep()};
    if (!is_library || workflow_["entrypoint"].has_value()) CallNamed(workflow_["entrypoint"], {});
    CallHandlers(workflow_, {});
    ExpandPending();
    if (is_library) CallUnreached();
    return std::move(steps_);
  }

 private:
  static bool RunsPod(const Node& step) { return step["container"].Or(step["script"]).is_map(); }

  void Call(const Node& step, const Node& caller) {
    if (RunsPod(step)) steps_.push_back({step, caller});
    if (step["containerSet"].has_value()) steps_.emplace_back();
    if (reached_.insert(&step).second) pending_.push_back(&step);
  }

  void CallNamed(const Node& name, const Node& caller) {
    const auto found = named_.find(name.text());
    if (found != named_.end()) return Call(*found->second, caller);
    steps_.emplace_back();
  }

  void CallHandlers(const Node& owner, const Node& caller) {
    if (owner["onExit"].has_value()) CallNamed(owner["onExit"], caller);
    for (const Entry& hook : owner["hooks"].entries()) CallNamed(hook.value["template"], caller);
  }

  void CallTask(const Node& task, const Node& caller) {
    task["inline"].is_map() ? Call(task["inline"], caller) : CallNamed(task["template"], caller);
    CallHandlers(task, caller);
  }

  // Another workflow may call any of them. Callers go first, since their steps inherit from them.
  void CallUnreached() {
    for (const bool pods : {false, true}) {
      for (const Node& one : workflow_["templates"].items()) {
        if (!reached_.contains(&one) && RunsPod(one) == pods) Call(one, {});
        ExpandPending();
      }
    }
  }

  void ExpandPending() {
    while (!pending_.empty()) {
      const Node& caller = *pending_.back();
      pending_.pop_back();
      for (const Node& task : caller["dag"]["tasks"].items()) CallTask(task, caller);
      for (const Node& group : caller["steps"].items()) {
        for (const Node& task : group.items()) CallTask(task, caller);
      }
    }
  }

  const Node& workflow_;
  absl::flat_hash_map<string_view, const Node*> named_;
  absl::flat_hash_set<const Node*> reached_;
  std::vector<const Node*> pending_;
  std::vector<CalledStep> steps_;
};

bool HasTag(const Node& value) {
  return !value.absent() && absl::StrContains(CompactJson(value), "{{");
}

// Whether a parameter has a say in whether the pod is admitted, or where it may run.
bool HasOpenNeeds(const Node& pod) {
  const auto is_open = [](const Node& container) {
    return HasTag(container["resources"]) || HasTag(container["envFrom"]) ||
           std::ranges::any_of(container["env"].items(),
                               [](const Node& variable) { return HasTag(variable["valueFrom"]); });
  };
  return HasTag(pod["metadata"]) ||
         std::ranges::any_of(pod["spec"].entries(), [&](const Entry& field) {
           const bool containers = field.key == "containers" || field.key == "initContainers";
           return containers ? std::ranges::any_of(field.value.items(), is_open)
                             : HasTag(field.value);
         });
}

// Only what bears on whether it starts, since a step has more fields than a container.
Node ContainerOf(const Node& written, const Node& name, Arena& arena) {
  std::vector<Entry> fields = {
      {"name", name}, {"image", HasTag(written["image"]) ? "image" : written["image"].Or("image")}};
  for (const string_view key :
       {"command", "env", "envFrom", "resources", "securityContext", "ports", "restartPolicy"})
    fields.push_back({key, written[key]});
  return arena.Map(fields);
}

// The pod gets only the volumes that its containers mount. One from a claim template is new.
Node VolumesOf(const Node& step, const Node& main, const Node& workflow, Arena& arena) {
  absl::flat_hash_set<string_view> mounted;
  for (const std::span<const Node> containers :
       {std::span(&main, 1), step["sidecars"].items(), step["initContainers"].items()}) {
    for (const Node& container : containers) {
      for (const Node& mount : container["volumeMounts"].items())
        mounted.insert(mount["name"].text());
    }
  }
  std::vector<Node> volumes;
  for (const Node& list : {step["volumes"], workflow["volumes"]}) {
    for (const Node& volume : list.items()) {
      if (mounted.erase(volume["name"].text()) > 0) volumes.push_back(volume);
    }
  }
  return arena.List(volumes).UnlessEmpty();
}

Node LabelsOf(const Node& step, const Node& workflow, Arena& arena) {
  std::vector<Entry> labels;
  for (const Node& metadata : {workflow["podMetadata"], step["metadata"]})
    SetEntries(labels, metadata["labels"].entries());
  std::erase_if(labels,
                [](const Entry& one) { return HasTag(one.value) && one.key != kQueueLabel; });
  return arena.Map(labels);
}

Node UnpatchedPod(const Node& step, const Node& main, const Node& caller, const Node& workflow,
                  Arena& arena) {
  std::vector<Node> containers = {ContainerOf({}, "wait", arena), ContainerOf(main, "main", arena)};
  std::vector<Node> first = {ContainerOf({}, "init", arena)};
  for (const Node& one : step["sidecars"].items())
    containers.push_back(ContainerOf(one, one["name"], arena));
  for (const Node& one : step["initContainers"].items())
    first.push_back(ContainerOf(one, one["name"], arena));
  std::vector<Entry> spec = {
      {"initContainers", arena.List(first)},
      {"containers", arena.List(containers)},
      {"volumes", VolumesOf(step, main, workflow, arena)},
      {"hostNetwork", workflow["hostNetwork"]},
      {"priorityClassName", step["priorityClassName"].Or(workflow["podPriorityClassName"])}};
  for (const string_view key : {"nodeSelector", "affinity", "tolerations"})
    spec.push_back({key, step[key].UnlessEmpty().Or(caller[key].UnlessEmpty()).Or(workflow[key])});
  for (const string_view key : {"schedulerName", "serviceAccountName", "securityContext"})
    spec.push_back({key, step[key].Or(workflow[key])});
  return arena.Map({{"metadata", arena.Map({{"labels", LabelsOf(step, workflow, arena)}})},
                    {"spec", arena.Map(spec).At(step.origin())}});
}

// Absent if it cannot be read, or has a parameter.
Node ReadPatch(const Node& text, Sources& sources, Arena& arena) {
  Findings left_to_argo;
  const MemoryFiles file({{"podSpecPatch", std::string(text.text())}});
  const Node documents = Reader(file, sources, arena, left_to_argo)
                             .ReadDocuments("podSpecPatch", {.dialect = Dialect::kKubectl});
  if (HasTag(text) || documents.size() != 1 || !documents.items()[0].is_map()) return {};
  return documents.items()[0];
}

Node PodOfStep(const CalledStep& called, const Node& workflow, Sources& sources, Arena& arena,
               Findings& findings) {
  if (called.step.absent()) return {};
  Findings left_to_argo;
  const Node step = StrategicMerge(workflow["templateDefaults"], called.step, arena, left_to_argo);
  const Node& main = step[called.step["container"].is_map() ? "container" : "script"];
  Node pod = UnpatchedPod(step, main, called.caller, workflow, arena);
  for (const Node& text : {workflow["podSpecPatch"], step["podSpecPatch"]}) {
    if (text.empty()) continue;
    const Node patch = ReadPatch(text, sources, arena);
    if (patch.absent()) return {};
    pod = StrategicMerge(pod, arena.Map({{"spec", patch}}), arena, left_to_argo);
  }
  if (HasOpenNeeds(pod)) return {};
  pod = Conform({"a step", pod}, ManifestShape("Pod"), arena, findings);
  Refusals refusals(findings);
  CheckScheduling(pod["spec"], refusals);
  for (const Node& container : pod["spec"]["containers"].items())
    CheckResources(container["resources"], refusals);
  AdviseOnResources(pod["spec"], findings);
  CheckStartTraps(pod["spec"], findings, /*only_warn=*/true);
  return pod.intact() && !refusals.any() ? pod : Node();
}

}  // namespace

bool IsArgoLibrary(const Node& object) {
  return absl::EndsWith(object["kind"].text(), "WorkflowTemplate");
}

bool IsArgoWorkflow(const Node& object) {
  return absl::StartsWith(object["apiVersion"].text(), "argoproj.io/") &&
         (absl::EndsWith(object["kind"].text(), "Workflow") || IsArgoLibrary(object));
}

std::vector<Node> PodsOfSteps(const Node& workflow, Sources& sources, Arena& arena,
                              Findings& findings) {
  const Node spec = workflow["spec"]["workflowSpec"].Or(workflow["spec"]);
  std::vector<Node> pods;
  for (const CalledStep& called : StepFinder(spec).Find(IsArgoLibrary(workflow)))
    pods.push_back(PodOfStep(called, spec, sources, arena, findings));
  return pods;
}

}  // namespace tronc
