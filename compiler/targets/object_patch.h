// The keys `job` and `cronjob`. Maps merge, a list is replaced, and null removes a value.
#pragma once

#include "compiler/targets/target.h"

namespace tronc {

// `job` is a Job, or a CronJob's jobTemplate.
Node ApplyJobPatch(const Node& job, const Task& task, const Emission& emission);
Node ApplyCronJobPatch(const Node& cron_job, const Job& job, const Emission& emission);
// Holds a Job or CronJob that has been patched to the API server's rules.
void CheckPatchedObject(const Node& object, const Task& task, const Emission& emission);

}  // namespace tronc
