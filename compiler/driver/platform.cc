#include "compiler/driver/platform.h"

#include "compiler/driver/site.h"
#include "system_config/load.h"
#include "system_config/spark_site.h"

namespace tronc {

std::string Platform::kube_namespace() const {
  if (!settings_.kube_namespace.empty()) return settings_.kube_namespace;
  // A name that has been reported must cause no further finding.
  return std::string(system_.kube_namespace.UnlessEmpty().Or("tron").text());
}

Triage Platform::MakeTriage(Standard standard) const {
  Triage triage(settings_, inputs_.soa_dir, std::move(standard));
  triage.Add(findings_);
  return triage;
}

Report Platform::Diagnose(const Findings& others, Standard standard) const {
  Triage triage = MakeTriage(std::move(standard));
  triage.Add(others);
  Report report = std::move(triage).Finish(inputs_.threads);
  // That setting shapes only the pods of actions.
  std::erase_if(report.diagnostics,
                [](const Diagnostic& one) { return one.rule == Describe(Rule::kTscUnset).id; });
  return report;
}

absl::StatusOr<std::shared_ptr<const Platform>> Platform::Load(
    Inputs inputs, std::shared_ptr<const FileSystem> files) {
  return Site(std::move(inputs), std::move(files)).Load();
}

absl::StatusOr<std::shared_ptr<const Platform>> Platform::Read(
    Inputs inputs, std::shared_ptr<const FileSystem> files, bool one_of_several,
    bool has_own_system) {
  const auto platform = std::make_shared<Platform>();
  platform->one_of_several_ = one_of_several;
  platform->has_own_system_ = has_own_system;
  platform->inputs_ = std::move(inputs);
  platform->files_ = std::move(files);

  const Reader reader(*platform->files_, platform->sources_, platform->arena_, platform->findings_);
  platform->settings_ = ReadSettings(reader, platform->inputs_.soa_dir, platform->findings_);
  absl::StatusOr<SystemConfig> system = LoadSystemConfig(
      *platform->files_, platform->inputs_.system_config, platform->inputs_.overrides,
      platform->sources_, platform->arena_, platform->findings_);
  if (!system.ok()) return system.status();
  platform->system_ = *std::move(system);
  for (const Rule rule : platform->system_.conventions().quiet_rules)
    platform->settings_.severities.try_emplace(rule, std::nullopt);
  const absl::StatusOr<SparkConfig> spark =
      LoadSparkConfig({platform->system_.spark_keys, platform->inputs_.spark_config,
                       platform->inputs_.system_config, platform->system_.plain()},
                      *platform->files_, platform->sources_, platform->arena_, platform->findings_);
  if (!spark.ok()) return spark.status();
  platform->system_.spark = *spark;

  absl::StatusOr<Inventory> inventory =
      ReadInventory(platform->inputs_.node_files, reader, platform->arena_, platform->findings_);
  if (!inventory.ok()) return inventory.status();
  platform->inventory_ = *std::move(inventory);
  platform->matcher_ = std::make_unique<Matcher>(platform->system_, platform->inventory_);

  absl::StatusOr<ImageCatalog> images =
      ReadImageCatalog(platform->inputs_.images, reader, platform->arena_, platform->findings_);
  if (!images.ok()) return images.status();
  platform->images_ = *std::move(images);
  return platform;
}

}  // namespace tronc
