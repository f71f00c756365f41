#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/diff/diff.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/targets/target.h"

namespace tronc {

// A change of nodes shows only in these.
inline constexpr string_view kVerdictPath = "verdict";
inline constexpr string_view kZonesPath = "reachable zones";

// What a diff needs of an action once its build has gone.
struct ActionSummary {
  Subject subject;
  std::string team;
  ActionDiff::Side side;
  std::vector<const Setting*> settings;
  std::optional<Schedule> times;
  bool knows_image = false;
  bool names_image = false;  // With the `image` key, which needs no deployments.json.
  bool has_pod = false;
  bool matched = false;              // Its pod was matched against nodes.
  bool knows_architectures = false;  // Of all its images.
  std::vector<Cause> misfits;
  std::vector<Cause> doubts;
  std::string place;   // "file:line".
  std::string spread;  // What `enable_tron_tsc` does to it. Empty if that is off.
};

// Only a move is judged by `knows_architectures`, `doubts` and `place`, so otherwise they stay
// unset.
ActionSummary SummarizeAction(const CompiledAction& compiled, const ClusterContext& context,
                              bool may_have_moved);
// What the summary's `settings` are, if they are needed.
std::vector<const Setting*> ListSettings(const CompiledAction& compiled,
                                         const ActionDiff::Side& side, SettingPool& pool);

// How two versions of one action differ in meaning. What one side cannot know is left out.
std::vector<Change> FindChanges(const ActionSummary& before, const ActionSummary& after);

}  // namespace tronc
