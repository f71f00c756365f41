#pragma once

#include <string>
#include <vector>

#include "compiler/analysis/fleet/fleet.h"
#include "compiler/driver/pipeline.h"

namespace tronc {

// Validates a cluster's whole tree, since any service may trigger the selected ones, and keeps its
// Fleet. The origins in that live as long as this does. Call Build, then Finish.
class FleetRun {
 public:
  explicit FleetRun(const Platform& platform)
      : platform_(platform), pipeline_(platform, {.checks_policy = true}) {}

  absl::Status Build(const Selection& selection);
  const Fleet& fleet() const { return fleet_; }
  // The services that could not be read. Their triggers are missing.
  const std::vector<std::string>& unread() const { return unread_; }

  // Reports `findings`, and what would fail `validate` in the selection or in the actions that are
  // `shown`.
  absl::StatusOr<Report> Finish(Findings findings, const std::vector<bool>& shown, bool strict);

 private:
  bool IsSelected(const Subject& subject) const;

  const Platform& platform_;
  Pipeline pipeline_;
  std::vector<Selector> selectors_;
  Fleet fleet_;
  std::vector<std::string> unread_;
};

}  // namespace tronc
