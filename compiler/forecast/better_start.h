#pragma once

#include <optional>
#include <span>

#include "compiler/forecast/demand.h"

namespace tronc {

struct BetterStart {
  std::optional<int> hour;  // In the job's zone. Nothing for a job that runs in several hours.
  int minute = 0;
};

// A time on the same day at which all of the job's runs have room, a later one if possible. Only a
// job that no trigger ties to another is moved, since it would take the others with it.
std::optional<BetterStart> FindBetterStart(const JobGraph& graph, const JobGraph::Job& job,
                                           std::span<const ActionRun> runs,
                                           std::span<const Demand> demands);

}  // namespace tronc
