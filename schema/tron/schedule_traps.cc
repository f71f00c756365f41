#include "schema/tron/schedule_traps.h"

#include <algorithm>

namespace tronc {
namespace {

bool Names(const Schedule& times, absl::CivilMinute minute) {
  return times.hours[minute.hour()] && times.minutes[minute.minute()] &&
         times.RunsOn(absl::CivilDay(minute));
}

void AddChange(const Schedule& times, const absl::TimeZone::CivilTransition& change,
               ClockEffects& effects) {
  const int64_t leap = change.to - change.from;
  for (absl::CivilMinute minute(std::min(change.from, change.to));
       minute < std::max(change.from, change.to); ++minute) {
    if (!Names(times, minute)) continue;
    if (!effects.first) effects.first = minute;
    if (leap < 0) effects.repeats = true;
    const absl::CivilMinute late = minute + leap / 60;
    if (leap < 0 || Names(times, late)) continue;
    effects.late_hours.set(late.hour());
    effects.late_minutes.set(late.minute());
    effects.leap_seconds = leap;
    effects.into_next_day = effects.into_next_day || late.day() != minute.day();
  }
}

}  // namespace

ClockEffects FindClockEffects(const Schedule& times, absl::TimeZone zone) {
  // Fixed years, so that the answer does not depend on today. A change falls on each date that it
  // can within these.
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::Time end = absl::FromCivil(absl::CivilYear(2038), utc);
  ClockEffects effects;
  absl::TimeZone::CivilTransition change;
  for (absl::Time at = absl::FromCivil(absl::CivilDay(2026, 12, 1), utc);
       at < end && zone.NextTransition(at, &change);
       at = zone.At(std::min(change.from, change.to)).trans + absl::Hours(3))
    AddChange(times, change, effects);
  return effects;
}

bool RunsInBursts(const Schedule& times) {
  const bool spans =
      (times.hours & (times.hours << 1)).any() || (times.hours[23] && times.hours[0]);
  return times.minutes == Schedule::Range(0, 59) && !spans;
}

void WarnOfEveryMinute(const Schedule& times, const Node& written, string_view minute,
                       Findings& findings) {
  if (minute != "*" || !RunsInBursts(times)) return;
  findings
      .Report(Rule::kScheduleSurprise, written.origin().Narrow(written.text(), minute),
              "with * for the minute, the job runs 60 times in each hour that the schedule names")
      .Help("write 0 to run it once, or 0-59 if every minute is meant");
}

Finding* WarnOfClockChange(const Schedule& times, const TimeZone& zone, Origin origin,
                           Findings& findings) {
  const std::optional<absl::CivilMinute> run = FindClockEffects(times, zone.rules).first;
  if (!run) return nullptr;
  return &findings.Report(Rule::kClockChange, origin, "a clock change in ", zone.name,
                          " skips or repeats the run at ", absl::Dec(run->hour(), absl::kZeroPad2),
                          ":", absl::Dec(run->minute(), absl::kZeroPad2));
}

}  // namespace tronc
