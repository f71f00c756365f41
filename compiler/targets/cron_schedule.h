// A job's schedule for a controller that knows only cron.
#pragma once

#include <string>

#include "compiler/targets/target.h"

namespace tronc {

// Reports what cron cannot express, and what a CronJob would do differently at a clock change.
Node CronJobSchedule(const Task& task, const Emission& emission);
// Whether a CronJob would start the job's one action at just the times that it is due.
bool CronJobKeepsTimes(const Task& task);
// Whether its command has a date that the wall clock decides.
bool ReadsWallClock(const Task& task);

// Where cron cannot say when a job is due, the lines say more, and a guard takes the rest back.
struct GuardedSchedule {
  Node lines;
  std::string
      guard;  // An expression about `t`, the scheduled time in the job's zone. May be empty.
};
GuardedSchedule ArgoSchedule(const Job& job, Arena& arena);

// The most minutes between two runs. Nothing if the previous run cannot be found: it may be more
// than a month back, or have been put off by a clock change.
std::optional<int64_t> LongestGap(const Job& job);
// An expression for how many minutes before `t` the job was last due. It needs a LongestGap.
std::string MinutesSinceLastDue(const Job& job);

}  // namespace tronc
