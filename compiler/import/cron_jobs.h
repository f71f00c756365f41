// A CronJob as tronc's keys, and the patches for what they cannot say.
#pragma once

#include <optional>
#include <string>

#include "schema/base/arena.h"

namespace tronc {

// Without what the API server has filled in, and what says nothing.
Node CleanCronJob(const Node& cron_job, Arena& arena);

// All that tronc has keys for. `cron_job` is clean.
Node KeysOfCronJob(const Node& cron_job, Arena& arena);

// The keys, with the patches that turn what they compiled to into the CronJob. Both are clean.
Node WithPatches(const Node& keys, const Node& compiled, const Node& cron_job, Arena& arena);

// The path of a field in which the two differ, apart from tronc's own labels, annotations and
// variables. Both are clean.
std::optional<std::string> FindDifference(const Node& compiled, const Node& cron_job, Arena& arena);

// The container that stands for the action.
const Node& PrimaryContainer(const Node& cron_job);

}  // namespace tronc
