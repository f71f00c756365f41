// The warnings of a forecast.
#pragma once

#include <span>

#include "compiler/forecast/demand.h"

namespace tronc {

// Reports each pool and quota that the runs overfill, at the schedules that make its peak.
void CheckCapacity(const JobGraph& graph, std::span<const ActionRun> runs,
                   std::span<const Demand> demands, const TimeZone& zone, Findings& findings);

// Reports the jobs that are due again, within the window, before a run can have ended.
void CheckPeriods(const JobGraph& graph, Interval window, Findings& findings);

}  // namespace tronc
