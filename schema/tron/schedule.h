#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "schema/base/finding.h"
#include "schema/base/node.h"

namespace tronc {

// When a job runs, whichever grammar said so. Bit N stands for the value N.
struct Schedule {
  using Set = std::bitset<64>;
  static Set Range(int first, int last);

  int second = 0;
  Set minutes = Range(0, 59);
  Set hours = Range(0, 23);
  Set days = Range(1, 31);
  bool last_day = false;  // Of the month, besides `days`.
  Set months = Range(1, 12);
  Set weekdays = Range(0, 6);  // From Sunday.
  Set weeks = Range(1, 5);     // 2 is the second such weekday of the month.
  int64_t jitter_seconds = 0;
  bool either_day = false;  // One of `days` and `weekdays` is enough, as in Kubernetes' cron.

  bool operator==(const Schedule&) const = default;
  bool RunsOn(absl::CivilDay day) const;
  // False if it names only dates that do not exist.
  bool EverRuns() const;
  std::vector<absl::Time> NextRuns(absl::Time after, absl::TimeZone zone, size_t count) const;
  // From `from`, up to but not including `to`.
  std::vector<absl::Time> RunsBetween(absl::Time from, absl::Time to, absl::TimeZone zone) const;
};

// Reads a job's `schedule` in any of Tron's forms, and reports what is wrong or surprising in it.
std::optional<Schedule> ReadSchedule(const Node& written, Findings& findings);

}  // namespace tronc
