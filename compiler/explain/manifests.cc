#include "compiler/explain/manifests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/cluster/snapshot.h"
#include "compiler/explain/argo_steps.h"
#include "compiler/fit/matcher.h"
#include "compiler/judge/judge.h"
#include "compiler/kube/manifest_shapes.h"
#include "compiler/kube/pod_view.h"
#include "compiler/kube/versions.h"
#include "compiler/kube/workload_rules.h"
#include "compiler/report/triage.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

Origin ManifestOrigin(const Node& object) { return object["kind"].origin().Or(object.origin()); }

// kustomize's own files never reach the API server. Flux's Kustomization, of another group, does.
bool IsForKustomize(const Node& object, string_view path) {
  if (object["apiVersion"].has_value())
    return absl::StartsWith(object["apiVersion"].text(), "kustomize.config.k8s.io/");
  const string_view kind = object["kind"].text();
  if (!kind.empty()) return kind == "Kustomization" || kind == "Component";
  const string_view name = path.substr(path.rfind('/') + 1);
  return object.is_map() &&
         (name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization");
}

Manifest AdmitManifest(const Node& object, Arena& arena, Findings& findings) {
  const Node& metadata = object["metadata"];
  Manifest manifest{
      .kind = std::string(object["kind"].text()),
      .name = std::string(metadata["name"].UnlessEmpty().Or(metadata["generateName"]).text())};
  manifest.subject = {absl::StrCat(manifest.kind, "/", manifest.name)};
  const Findings::Scope scope(findings, manifest.subject, ManifestOrigin(object));
  manifest.object = Conform({Node("a manifest", object.origin()), object},
                            ManifestShape(WorkloadKind(object)), arena, findings);
  Refusals refusals(findings);
  CheckManifest(manifest.object, refusals);
  manifest.valid =
      manifest.object.intact() && !manifest.object.has_unknown_keys() && !refusals.any();
  return manifest;
}

// Its fit is that of the step which fares worst.
CheckedObject PlaceSteps(const Manifest& manifest, string_view default_namespace,
                         const JudgeContext& context, Sources& sources, Findings& findings) {
  const Origin origin = ManifestOrigin(manifest.object);
  const Findings::Scope scope(findings, manifest.subject, origin);
  findings.Skip(Rule::kKubernetesApi, "tronc does not know Argo's own rules; run `argo lint`");
  CheckedObject checked{.kind = manifest.kind,
                        .name = manifest.name,
                        .valid = manifest.valid,
                        .wholly_checked = false};
  // Nothing says in which namespace a ClusterWorkflowTemplate will run.
  const bool is_anywhere = manifest.kind.starts_with("Cluster");
  const ClusterObjects no_policies;
  const JudgeContext own{context.matcher, is_anywhere ? no_policies : context.objects,
                         context.images, context.arena, context.reports_unknown};
  const Node runner = IsArgoLibrary(manifest.object) ? Node("the workflow that runs it") : Node();
  Refusals refusals(findings);
  for (const Node& step : PodsOfSteps(manifest.object, sources, context.arena, findings)) {
    std::shared_ptr<const Fit> fit = std::make_shared<const Fit>(
        Fit{.verdict = Verdict::kUnknown, .doubts = {{Reason::Kind::kOpenStep}}});
    if (step.has_value()) {
      fit = JudgePod({.written = step,
                      .kube_namespace = manifest.object["metadata"]["namespace"].UnlessEmpty().Or(
                          default_namespace),
                      .state = PodRequest::State::kValid,
                      .unseen_template = runner,
                      .circumstances = {origin.file}},
                     own, refusals)
                .fit;
    }
    checked.has_pod = true;
    if (fit != nullptr && (checked.fit == nullptr || fit->verdict < checked.fit->verdict))
      checked.fit = fit;
  }
  return checked;
}

CheckedObject PlaceManifest(const Manifest& manifest, string_view default_namespace,
                            const JudgeContext& context, Findings& findings) {
  const string_view kind = WorkloadKind(manifest.object);
  CheckedObject checked{.kind = manifest.kind,
                        .name = manifest.name,
                        .valid = manifest.valid,
                        .has_pod = !kind.empty()};
  if (!checked.valid || !checked.has_pod) return checked;
  const Origin origin = ManifestOrigin(manifest.object);
  const Findings::Scope scope(findings, manifest.subject, origin);
  const Node& spec = manifest.object["spec"];
  if (kind == "StatefulSet") CheckFieldVersions(manifest.object, context.objects.minor(), findings);
  Refusals refusals(findings);
  const JudgedPod pod = JudgePod(
      {.written = PodTemplateOf(manifest.object),
       .kube_namespace =
           manifest.object["metadata"]["namespace"].UnlessEmpty().Or(default_namespace),
       .state = PodRequest::State::kValid,
       .daemon = kind == "DaemonSet",
       .job = JobTemplateOf(manifest.object),
       .images = ImagesOfPod(PodTemplateOf(manifest.object)),
       .time_limit = TimeLimit::Of(spec).OrShorter(TimeLimit::Of(spec["jobTemplate"]["spec"])),
       .circumstances = {origin.file}},
      context, refusals);
  // A workload is admitted even if its pods never will be.
  if (kind == "Pod") checked.valid = !pod.refused;
  if (!pod.stuck) checked.fit = pod.fit;
  return checked;
}

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadManifests(std::span<const std::string> paths,
                                                    const FileSystem& files, Sources& sources,
                                                    Arena& arena, Findings& findings) {
  const Reader reader(files, sources, arena, findings);
  const ReadOptions options{.limits = kManifestLimits, .dialect = Dialect::kKubectl};
  std::vector<Manifest> manifests;
  bool unreadable = false;
  bool any_object = false;
  for (const std::string& path : paths) {
    const Node documents = reader.ReadDocuments(path, options);
    if (documents.absent()) return absl::NotFoundError(absl::StrCat(path, " does not exist"));
    unreadable = unreadable || documents.invalid();
    for (const Node& object : FlattenLists(documents, arena)) {
      any_object = true;
      if (!IsForKustomize(object, path))
        manifests.push_back(AdmitManifest(object, arena, findings));
    }
  }
  if (!any_object && !unreadable)
    return absl::InvalidArgumentError("the input holds no Kubernetes object");
  return manifests;
}

std::vector<std::string> ManifestCheck::NodesOf(const CheckedObject& object) const {
  if (!object.fit) return {};
  const std::vector<string_view> names = context->snapshot().NamesOf(object.fit->nodes);
  return {names.begin(), names.end()};
}

absl::StatusOr<ManifestCheck> CheckManifests(const ProjectState& project,
                                             const CheckOptions& options) {
  const Inputs& inputs = project.inputs();
  const auto& [paths, kube_namespace, strict] = options;
  if (std::ranges::count(paths, "-") + std::ranges::count(inputs.node_files, "-") >
      (inputs.images == "-" ? 0 : 1)) {
    return absl::InvalidArgumentError("standard input can be read only once");
  }
  const ProjectState::Loaded loaded = project.LoadNamed();
  if (!loaded.ok()) return loaded.status();
  const ClusterContext& context = **loaded;
  Sources sources;
  Arena arena;
  Findings findings;
  const absl::StatusOr<std::vector<Manifest>> manifests =
      ReadManifests(paths, context.files(), sources, arena, findings);
  if (!manifests.ok()) return manifests.status();

  ManifestCheck check{.context = *loaded};
  ClusterObjects cluster(&context.snapshot().objects);
  for (const Manifest& manifest : *manifests) cluster.Add(manifest.object, kube_namespace);
  const JudgeContext judge{context.matcher(), cluster, context.images(), arena,
                           context.settings().SeverityOf(Rule::kPlacementUnknown).has_value()};
  for (const Manifest& manifest : *manifests)
    check.objects.push_back(IsArgoWorkflow(manifest.object)
                                ? PlaceSteps(manifest, kube_namespace, judge, sources, findings)
                                : PlaceManifest(manifest, kube_namespace, judge, findings));
  check.report = context.Diagnose(findings, {.policy = true, .strict = context.IsStrict(strict)});
  check.report.summary.files = paths.size();
  for (const CheckedObject& object : check.objects) {
    if (!object.has_pod) continue;
    ++check.report.summary.actions;
    CountVerdict(object.verdict(), check.report.summary);
  }
  return check;
}

}  // namespace tronc
