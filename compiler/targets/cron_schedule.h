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

}  // namespace tronc
