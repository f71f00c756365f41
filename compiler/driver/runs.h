// `--runs` and `--start-at`: which runs of each job are written, and how much of each.
#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "compiler/pod/pod.h"
#include "compiler/workspace/selection.h"

namespace tronc {

// Both ends count, and each job reads them in its own time zone.
struct Days {
  absl::CivilDay first;
  absl::CivilDay last;
};

// From DATE or FIRST..LAST.
absl::StatusOr<Days> ParseDays(string_view text);

// What became of the jobs of one file, or of several. It outlives their arenas.
struct RunTally {
  struct Idle {
    std::string id;
    Schedule times;
    absl::TimeZone zone;
  };

  size_t pods = 0;
  std::vector<Idle> idle;             // The days hold no run of these.
  std::vector<std::string> disabled;  // Left out.
  std::vector<std::string> forced;    // Disabled, but asked for by name.
};

// Chooses the runs of one compilation, for any number of threads.
class Backfill {
 public:
  Backfill(Days days, std::vector<Selector> selectors)
      : days_(days), selectors_(std::move(selectors)) {}

  // In order, and otherwise like `model`. None once there are too many, which Conclude refuses.
  std::vector<Run> RunsOf(const Job& job, size_t pods_each, const Run& model, RunTally& tally,
                          Findings& findings) const;
  // Counts a finished file against the limit, so that the others can stop early.
  void Count(const RunTally& tally) { pods_ += tally.pods; }
  // Notes on the jobs that were left out. An error if there are too many runs, or too few.
  absl::StatusOr<std::vector<std::string>> Conclude(std::span<const RunTally> files,
                                                    bool needs_a_run) const;

  bool empty() const { return pods_ == 0; }
  // As in "on 2026-03-01".
  std::string When() const;

 private:
  bool IsNamed(const Job& job) const;

  Days days_;
  absl::Time now_ = absl::Now();
  std::vector<Selector> selectors_;
  std::atomic<size_t> pods_ = 0;
};

// The action of that name, all that require it however indirectly, and the cleanup action.
// Reports if the job cannot start there.
absl::flat_hash_set<const Action*> ActionsFrom(string_view start, const Job& job,
                                               Findings& findings);

}  // namespace tronc
