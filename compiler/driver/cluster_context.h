#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "compiler/cluster/image_catalog.h"
#include "compiler/fit/matcher.h"
#include "compiler/kube/sound_specs.h"
#include "compiler/report/triage.h"
#include "compiler/workspace/settings.h"
#include "system_config/system_config.h"
#include "tronc/tronc.h"

namespace tronc {

// All that a run needs from the context team: settings, system config and nodes.
class ClusterContext {
 public:
  // Takes inputs with nothing left to fill in.
  static absl::StatusOr<std::shared_ptr<const ClusterContext>> Read(
      Inputs inputs, std::shared_ptr<const FileSystem> files);
  // With the settings, the defaults and `{cluster}` filled in.
  const Inputs& inputs() const { return inputs_; }
  const FileSystem& files() const { return *files_; }
  const Sources& sources() const { return sources_; }
  const Settings& settings() const { return settings_; }
  const SystemConfig& system() const { return system_; }
  const ClusterSnapshot& snapshot() const { return snapshot_; }
  const ImageCatalog& images() const { return images_; }
  const Matcher& matcher() const { return *matcher_; }
  SoundSpecs& sound_specs() const { return sound_specs_; }
  const Findings& findings() const { return findings_; }
  // Where objects go, unless a compilation says otherwise.
  std::string kube_namespace() const;
  bool intact() const { return system_.intact; }
  // Whether it was read from the same texts, under the same names.
  bool IsSameAs(const ClusterContext& other) const;

  // Whether warnings fail a command that has the flag --strict.
  bool IsStrict(bool flag) const { return flag || settings_.strict; }
  // With the context's own findings added.
  Triage MakeTriage(TriagePolicy policy) const;
  // For a command that compiles no action: the context's own findings, and these others.
  Report Diagnose(const Findings& others, TriagePolicy policy) const;

 private:
  Inputs inputs_;
  std::shared_ptr<const FileSystem> files_;
  Sources sources_;
  Arena arena_;
  Findings findings_;
  Settings settings_;
  SystemConfig system_;
  ClusterSnapshot snapshot_;
  ImageCatalog images_;
  std::unique_ptr<Matcher> matcher_;
  mutable SoundSpecs sound_specs_;
};

}  // namespace tronc
