// Schedules that are valid and seldom what was meant, in a tron file and a manifest alike.
#pragma once

#include "schema/tron/schedule.h"
#include "schema/tron/time_zone.h"

namespace tronc {

// Whether it runs in every minute of hours that stand alone. A span of hours looks deliberate.
bool RunsInBursts(const Schedule& times);

// `minute` is the first field of the cron expression, within the text of `written`.
void WarnOfEveryMinute(const Schedule& times, const Node& written, string_view minute,
                       Findings& findings);

// What the clock changes of a zone do to a schedule's runs.
struct ClockEffects {
  std::optional<absl::CivilMinute> first;  // A run that is skipped or repeated.
  bool repeats = false;
  // The times after a change at which Tron runs what it skipped, unless a run is due then anyway.
  Schedule::Set late_hours;
  Schedule::Set late_minutes;
  int64_t leap_seconds = 0;  // How far the clocks go forward.
  bool into_next_day = false;

  bool skips() const { return late_hours.any(); }
};
ClockEffects FindClockEffects(const Schedule& times, absl::TimeZone zone);

// Null unless a clock change skips or repeats a run. The caller adds the label and the help.
Finding* WarnOfClockChange(const Schedule& times, const TimeZone& zone, Origin origin,
                           Findings& findings);

}  // namespace tronc
