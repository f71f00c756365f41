#include "compiler/driver/cluster_context.h"

#include "compiler/kube/versions.h"
#include "compiler/targets/target.h"
#include "schema/base/failure.h"
#include "system_config/load.h"
#include "system_config/spark_site.h"

namespace tronc {

std::string ClusterContext::kube_namespace() const {
  if (!settings_.kube_namespace.empty()) return settings_.kube_namespace;
  // A name that has been reported must cause no further finding.
  return std::string(system_.kube_namespace.UnlessEmpty().Or("tron").text());
}

bool ClusterContext::IsSameAs(const ClusterContext& other) const {
  const auto paths = [](const Inputs& inputs) {
    return std::tie(inputs.soa_dir, inputs.cluster, inputs.system_config, inputs.spark_config,
                    inputs.node_files, inputs.images);
  };
  const auto same = [](const SourceFile* left, const SourceFile* right) {
    return left->path() == right->path() && left->text() == right->text();
  };
  return paths(inputs_) == paths(other.inputs_) &&
         std::ranges::equal(sources_.All(), other.sources_.All(), same);
}

Triage ClusterContext::MakeTriage(TriagePolicy policy) const {
  Triage triage(settings_, inputs_.soa_dir, std::move(policy));
  triage.Add(findings_);
  return triage;
}

Report ClusterContext::Diagnose(const Findings& others, TriagePolicy policy) const {
  policy.stages.Remove(Stage::kPlan);
  Triage triage = MakeTriage(std::move(policy));
  triage.Add(others);
  return std::move(triage).Finish(inputs_.threads);
}

absl::StatusOr<std::shared_ptr<const ClusterContext>> ClusterContext::Read(
    Inputs inputs, std::shared_ptr<const FileSystem> files) {
  const auto context = std::make_shared<ClusterContext>();

  context->inputs_ = std::move(inputs);
  context->files_ = std::move(files);

  const Reader reader(*context->files_, context->sources_, context->arena_, context->findings_);
  context->settings_ = ReadSettings(reader, context->inputs_.soa_dir, context->findings_);
  if (const Settings& settings = context->settings_;
      settings.emit_origin && !ChooseTarget(settings.emit).ok()) {
    context->findings_.Report(Rule::kInvalidValue, settings.emit_origin, "emit must be ",
                              JoinWordsOf(AllTargets(), &Target::name, "or", AllTargets().size()));
  }
  absl::StatusOr<SystemConfig> system =
      LoadSystemConfig(*context->files_, context->inputs_.system_config, context->inputs_.overrides,
                       context->sources_, context->arena_, context->findings_);
  if (!system.ok()) return system.status();
  context->system_ = *std::move(system);
  for (const Rule rule : context->system_.conventions().quiet_rules)
    context->settings_.severities.try_emplace(rule, std::nullopt);
  const absl::StatusOr<SparkConfig> spark =
      LoadSparkConfig({context->system_.spark_keys, context->inputs_.spark_config,
                       context->inputs_.system_config, context->system_.plain()},
                      *context->files_, context->sources_, context->arena_, context->findings_);
  if (!spark.ok()) return spark.status();
  context->system_.spark = *spark;

  absl::StatusOr<ClusterSnapshot> snapshot =
      ReadSnapshot(context->inputs_.node_files, reader, context->arena_, context->findings_);
  if (!snapshot.ok()) return As(Failure::kInput, snapshot.status());
  context->snapshot_ = *std::move(snapshot);
  if (const auto minor = MinorOf(context->system_.kubernetes_version.text()))
    context->snapshot_.objects.set_minor(*minor);
  context->matcher_ = std::make_unique<Matcher>(context->system_, context->snapshot_);

  absl::StatusOr<ImageCatalog> images =
      ReadImageCatalog(context->inputs_.images, reader, context->arena_, context->findings_);
  if (!images.ok()) return images.status();
  context->images_ = *std::move(images);
  return context;
}

}  // namespace tronc
