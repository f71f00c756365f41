// What a change does to every action, as data.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "compiler/diff/settings.h"
#include "compiler/driver/project_state.h"
#include "compiler/fit/fit.h"
#include "compiler/judge/causes.h"
#include "compiler/soa/resolve.h"

namespace tronc {

struct Change {
  string_view path;  // "env.LOG_LEVEL", "job.schedule".
  Node before;       // Absent if there was no such setting.
  Node after;
  bool repeats = false;  // It only follows from another change, or from a fault.
};

// Of an action that was moved to another pool, or of a job that leaves for another target.
enum class Readiness : uint8_t {
  kReady,
  kChanged,  // It runs, with a difference.
  kBlocked,
  kUnknown,
};

string_view ReadinessName(Readiness readiness);

// Stands among zones for "nothing known limits them".
inline constexpr const char* kAnyZone = "any zone";

struct ActionDiff {
  enum class Status : uint8_t { kUnchanged, kAdded, kRemoved, kChanged };

  struct Side {
    std::string pool;                     // Empty for an ssh action.
    std::string other_pool;               // Of the pods that its own pod starts.
    Verdict verdict = Verdict::kUnknown;  // Of the pod that fares worst.
    std::vector<std::string> zones;       // That it can reach.
  };

  std::string id;  // A service or job, for a fault that leaves no action to blame.
  std::string service;
  std::string job;
  std::string team;     // May be empty.
  std::string cluster;  // Empty unless all clusters are compared.
  Status status = Status::kUnchanged;
  bool regression = false;
  std::optional<Side> before;
  std::optional<Side> after;
  std::vector<Change> changes;
  // Errors, as indexes into Diff::faults.
  std::vector<size_t> new_faults;
  std::vector<size_t> old_faults;
  std::vector<size_t> fixed_faults;
  std::vector<size_t> new_warnings;

  // What turning on `enable_tron_tsc` did to it, if that happened: "gain only the spread
  // constraint".
  std::string tsc_effect;
  std::string only_zone;       // If that took all its other zones away.
  std::vector<Cause> misfits;  // Why it can run on no node, or not on those that it gets.
  // If it was moved to another pool: whether it is ready, and why not.
  std::optional<Readiness> readiness;
  std::string cause;
  std::vector<Cause> doubts;      // Every reason for "unknown".
  std::string place;              // Its "file:line", if it has doubts, since no fault points at it.
  bool images_unchecked = false;  // It was moved, and nothing tells what some image is built for.

  // The id, with the cluster if there is one.
  std::string Name() const { return cluster.empty() ? id : id + " (" + cluster + ")"; }
  const std::vector<size_t>& blocking_faults() const {
    if (!new_faults.empty()) return new_faults;
    return old_faults.empty() && regression ? new_warnings : old_faults;
  }
};

string_view StatusName(ActionDiff::Status status);

struct Diff {
  std::vector<ActionDiff> actions;  // Every one, by cluster and service.
  std::vector<Diagnostic> faults;
  std::vector<PoolMove> moves;
  bool strict = false;  // New warnings are regressions.
  bool shows_secrets = false;
  const Target* target = nullptr;
  const Target* new_target = nullptr;
  std::vector<std::string> notes;     // About the options.
  std::vector<std::string> clusters;  // If all were compared.
  std::vector<std::string> left_out;  // The clusters whose tron files were not.
  std::vector<std::string> unread;    // The files whose actions "after" is not sure to have.
  std::unique_ptr<Arena> masked = std::make_unique<Arena>();
  std::unique_ptr<SettingPool> settings =
      std::make_unique<SettingPool>();  // Owns what changes point to.
};

struct DiffOptions {
  Selection selection;
  const Target* target = nullptr;  // Null: what each side's settings say.
  const Target* new_target =
      nullptr;  // If set, the jobs leave for it, and "after" is as `compile` sees it.
  std::vector<PoolMove> moves;
  bool show_secrets = false;
  bool all_clusters = false;
  // Of one tree, so a cluster may come or go, and most services need to be built only once.
  bool two_revisions = false;
  bool strict = false;
  bool only_regressions_fail = false;
};

struct Comparison {
  absl::StatusOr<Diff> diff;            // Fails if a side cannot be read whole.
  std::vector<Diagnostic> diagnostics;  // Why not, and doubts about the system configs.
  bool passed = false;
};

Comparison Compare(const ProjectState& before, const ProjectState& after,
                   const DiffOptions& options);

}  // namespace tronc
