#include "compiler/site.h"

#include "system_config/load.h"

namespace tronc {

void Site::ApplySettings() {
  constexpr const char* kPaastaDirectory = "/etc/paasta";
  if (inputs_.cluster.empty()) inputs_.cluster = settings_.cluster;
  if (inputs_.system_config.empty()) inputs_.system_config = settings_.system_config;
  if (inputs_.system_config.empty() && files_->Kind(kPaastaDirectory) == FileKind::kDirectory) {
    inputs_.system_config = kPaastaDirectory;
  }
  if (inputs_.node_files.empty()) inputs_.node_files = settings_.node_files;
  if (inputs_.threads <= 0) inputs_.threads = settings_.threads;
  inputs_.overrides.insert(inputs_.overrides.begin(), settings_.overrides.begin(),
                           settings_.overrides.end());
}

absl::StatusOr<std::shared_ptr<const Site>> Site::Load(Inputs inputs,
                                                       std::shared_ptr<const FileSystem> files) {
  if (files == nullptr && inputs.files) files = std::make_shared<MemoryFiles>(*inputs.files);
  inputs.files.reset();
  inputs.soa_dir = NormalPath(inputs.soa_dir);
  const auto site = std::make_shared<Site>();
  site->inputs_ = std::move(inputs);
  site->files_ = files != nullptr ? std::move(files) : std::make_shared<Disk>();

  const Reader reader(*site->files_, site->sources_, site->arena_, site->findings_);
  site->settings_ = ReadSettings(reader, site->inputs_.soa_dir, site->findings_);
  site->ApplySettings();
  absl::StatusOr<SystemConfig> system =
      LoadSystemConfig(*site->files_, site->inputs_.system_config, site->inputs_.overrides,
                       site->sources_, site->arena_, site->findings_);
  if (!system.ok()) return system.status();
  site->system_ = *std::move(system);

  absl::StatusOr<Inventory> inventory =
      ReadInventory(site->inputs_.node_files, reader, site->arena_, site->findings_);
  if (!inventory.ok()) return inventory.status();
  site->inventory_ = *std::move(inventory);
  site->matcher_ = std::make_unique<Matcher>(site->system_, site->inventory_);
  return site;
}

}  // namespace tronc
