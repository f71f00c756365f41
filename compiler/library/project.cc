// The public interface: the commands' results as plain data, in which a failure is two strings.
#include "compiler/driver/compile.h"
#include "compiler/driver/validate.h"
#include "compiler/explain/explain.h"
#include "compiler/explain/manifests.h"
#include "compiler/library/option_names.h"
#include "compiler/report/baseline.h"
#include "schema/base/failure.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

Result Publish(absl::StatusOr<Result> outcome) {
  Result result = outcome.ok() ? *std::move(outcome)
                               : Result{.failure = std::string(outcome.status().message()),
                                        .failure_kind = FailureId(outcome.status())};
  NameOptions(result);
  return result;
}

Reach ReachOf(std::string subject, Verdict verdict, const Fit* fit,
              const ClusterSnapshot& snapshot) {
  Reach reach{.subject = std::move(subject), .verdict = verdict};
  if (fit == nullptr) return reach;
  for (const string_view node : snapshot.NamesOf(fit->nodes)) reach.nodes.emplace_back(node);
  for (const Fit::Source& source : fit->sources) {
    if (source.verdict == Verdict::kPossible) reach.sources.push_back(source.name);
  }
  for (const auto& [zone, nodes] : fit->zones) reach.zones.push_back(zone);
  for (const Fit::Rejection& one : fit->rejections)
    reach.rejections.push_back(Describe(one.reason));
  for (const Reason& doubt : fit->doubts) reach.doubts.push_back(Describe(doubt));
  return reach;
}

Reach ReachOf(std::string subject, const PodExplanation& pod, const ClusterSnapshot& snapshot) {
  Reach reach = ReachOf(std::move(subject), pod.verdict(), pod.fit.get(), snapshot);
  reach.pool = pod.pool;
  for (const auto* demands : {&pod.requirements, &pod.others}) {
    for (const PodExplanation::Demand& demand : *demands) reach.needs.push_back(demand.text);
  }
  return reach;
}

}  // namespace

Project Project::Load(Inputs inputs) {
  Project project;
  project.project_ = std::make_shared<const ProjectState>(std::move(inputs));
  // Read now what can be. The project keeps a failure for each later call.
  if (!project.project_->needs_cluster()) project.project_->LoadNamed().IgnoreError();
  return project;
}

Result Project::Compile(const CompileOptions& options) const {
  absl::StatusOr<std::vector<Result>> results = tronc::Compile(*project_, options, Clusters::kOne);
  return results.ok() ? Publish(std::move(results->front())) : Publish(results.status());
}

Result Project::Validate(const ValidateOptions& options) const {
  return Publish(tronc::Validate(*project_, options));
}

Result Project::Check(const CheckOptions& options) const {
  absl::StatusOr<ManifestCheck> check = CheckManifests(*project_, options);
  if (!check.ok()) return Publish(check.status());
  Result result;
  for (const CheckedObject& object : check->objects) {
    if (!object.has_pod) continue;
    result.reaches.push_back(ReachOf(absl::StrCat(object.kind, "/", object.name), object.verdict(),
                                     object.fit.get(), check->context->snapshot()));
  }
  SetReport(std::move(check->report), result);
  return Publish(std::move(result));
}

Result Project::Explain(const ExplainOptions& options) const {
  absl::StatusOr<Explanations> all = tronc::Explain(*project_, options);
  if (!all.ok()) return Publish(all.status());
  const ClusterSnapshot& snapshot = all->context->snapshot();
  Result result;
  for (const Explanation& action : all->actions) {
    if (!action.has_pod) continue;
    result.reaches.emplace_back(ReachOf(action.id, action, snapshot)).next_runs = action.next_runs;
    for (const OtherPodExplanation& other : action.other_pods)
      result.reaches.emplace_back(ReachOf(action.id, other, snapshot)).role =
          std::string(other.name);
  }
  SetReport(std::move(all->report), result);
  return Publish(std::move(result));
}

std::string MakeBaseline(const std::vector<Diagnostic>& diagnostics) {
  return Baseline::Of(diagnostics).ToJson();
}

const char* Version() { return TRONC_VERSION; }

}  // namespace tronc
