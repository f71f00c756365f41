#include "compiler/explain/argo_steps.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/kube/api_rules.h"
#include "compiler/kube/manifest_shapes.h"
#include "compiler/kube/strategic_merge.h"
#include "schema/io/reader.h"
#include "schema/io/writer.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

bool HasTag(const Node& value) {
  return !value.absent() && absl::StrContains(CompactJson(value), "{{");
}

// Whether a parameter has a say in where the pod may run.
bool HasOpenNeeds(const Node& spec) {
  const auto is_open = [](const Node& container) { return HasTag(container["resources"]); };
  return std::ranges::any_of(spec.entries(), [&](const Entry& field) {
    const bool containers = field.key == "containers" || field.key == "initContainers";
    return containers ? std::ranges::any_of(field.value.items(), is_open) : HasTag(field.value);
  });
}

// Only what bears on admission and placement, since a step has more fields than a container.
Node ContainerOf(const Node& written, const Node& name, Arena& arena) {
  return arena.Map({{"name", name},
                    {"image", "image"},
                    {"resources", written["resources"]},
                    {"securityContext", written["securityContext"]},
                    {"ports", written["ports"]},
                    {"restartPolicy", written["restartPolicy"]}});
}

Node UnpatchedPod(const Node& step, const Node& workflow, Arena& arena) {
  const Node& defaults = workflow["templateDefaults"];
  const Node own = step["container"].Or(step["script"]);
  const Node main = arena.With(
      own,
      {{"resources", own["resources"].Or(defaults["container"]["resources"])},
       {"securityContext", own["securityContext"].Or(defaults["container"]["securityContext"])}});
  std::vector<Node> containers = {ContainerOf({}, "wait", arena), ContainerOf(main, "main", arena)};
  std::vector<Node> first = {ContainerOf({}, "init", arena)};
  for (const Node& one : step["sidecars"].items())
    containers.push_back(ContainerOf(one, one["name"], arena));
  for (const Node& one : step["initContainers"].items())
    first.push_back(ContainerOf(one, one["name"], arena));
  std::vector<Entry> spec = {{"initContainers", arena.List(first)},
                             {"containers", arena.List(containers)}};
  for (const string_view key : {"nodeSelector", "affinity", "tolerations", "schedulerName",
                                "serviceAccountName", "securityContext"})
    spec.push_back({key, step[key].Or(defaults[key]).Or(workflow[key])});
  spec.push_back(
      {"priorityClassName", step["priorityClassName"].Or(workflow["podPriorityClassName"])});
  return arena.Map({{"metadata", Node::Map({})}, {"spec", arena.Map(spec).At(step.origin())}});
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

Node PodOfStep(const Node& step, const Node& workflow, Sources& sources, Arena& arena,
               Findings& findings) {
  Node pod = UnpatchedPod(step, workflow, arena);
  for (const Node& text : {workflow["podSpecPatch"], step["podSpecPatch"]}) {
    if (text.empty()) continue;
    const Node patch = ReadPatch(text, sources, arena);
    if (patch.absent()) return {};
    Findings left_to_argo;
    pod = StrategicMerge(pod, arena.Map({{"spec", patch}}), arena, left_to_argo);
  }
  if (HasOpenNeeds(pod["spec"])) return {};
  pod = Conform({"a step", pod}, ManifestShape("Pod"), arena, findings);
  Refusals refusals(findings);
  CheckScheduling(pod["spec"], refusals);
  for (const Node& container : pod["spec"]["containers"].items())
    CheckResources(container["resources"], refusals);
  return pod.intact() && !refusals.any() ? pod : Node();
}

}  // namespace

bool IsArgoWorkflow(const Node& object) {
  const string_view kind = object["kind"].text();
  return absl::StartsWith(object["apiVersion"].text(), "argoproj.io/") &&
         (absl::EndsWith(kind, "Workflow") || absl::EndsWith(kind, "WorkflowTemplate"));
}

std::vector<Node> PodsOfSteps(const Node& workflow, Sources& sources, Arena& arena,
                              Findings& findings) {
  const Node spec = workflow["spec"]["workflowSpec"].Or(workflow["spec"]);
  std::vector<Node> pods;
  if (spec["workflowTemplateRef"].has_value()) pods.emplace_back();
  for (const Node& step : spec["templates"].items()) {
    if (step["containerSet"].has_value()) pods.emplace_back();
    if (step["container"].Or(step["script"]).is_map())
      pods.push_back(PodOfStep(step, spec, sources, arena, findings));
  }
  return pods;
}

}  // namespace tronc
