
#include "compiler/targets/cron_schedule.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "schema/tron/schedule_traps.h"

namespace tronc {
namespace {

std::string CronFieldText(const Schedule::Set& set, int first, int last) {
  if (set == Schedule::Range(first, last)) return "*";
  // Crons disagree on what a step means for days, so only minutes and hours get one.
  for (int step = 2; last >= 23 && first == 0 && step <= last / 2; ++step) {
    Schedule::Set stepped;
    for (int value = 0; value <= last; value += step) stepped.set(value);
    if (set == stepped) return absl::StrCat("*/", step);
  }
  std::vector<std::string> items;
  for (int from = first; from <= last; ++from) {
    if (!set[from]) continue;
    int to = from;
    while (to < last && set[to + 1]) ++to;
    items.push_back(to > from ? absl::StrCat(from, "-", to) : absl::StrCat(from));
    from = to;
  }
  return absl::StrJoin(items, ",");
}

bool NeedsLastDay(const Schedule& times) {
  return times.last_day && (times.days & Schedule::Range(28, 31)) != Schedule::Range(28, 31);
}

bool NeedsWeeks(const Schedule& times) { return times.weeks != Schedule::Range(1, 5); }

string_view BeyondCron(const Schedule& times) {
  if (times.second != 0) return "a time with seconds";
  if (NeedsLastDay(times)) return "the last day of the month";
  return NeedsWeeks(times) ? "a certain weekday of the month" : "";
}

std::string CronLine(const Schedule& times) {
  // Here a * would look like a slip.
  const std::string minutes = RunsInBursts(times) ? "0-59" : CronFieldText(times.minutes, 0, 59);
  const Schedule::Set days = times.last_day ? times.days | Schedule::Range(28, 31) : times.days;
  return absl::StrCat(minutes, " ", CronFieldText(times.hours, 0, 23), " ",
                      CronFieldText(days, 1, 31), " ", CronFieldText(times.months, 1, 12), " ",
                      CronFieldText(times.weekdays, 0, 6));
}

// The same times in other words. Argo catches up nothing after an edit of the schedule, so a job
// that is enabled again starts no run of the time when it was not.
std::string Respelt(string_view line) {
  return line.front() == '*' ? absl::StrCat("0-59", line.substr(1)) : absl::StrCat("0", line);
}

Origin OriginOf(const Job& job) { return job.schedule["value"].origin().Or(job.schedule.origin()); }

std::string IsOneOf(string_view value, const Schedule::Set& set) {
  std::vector<size_t> members;
  for (size_t i = 0; i < set.size(); ++i) {
    if (set[i]) members.push_back(i);
  }
  return absl::StrCat(value, " in [", absl::StrJoin(members, ", "), "]");
}

// What the time must meet for the schedule to name its day. Unless `whole`, less what cron checks.
std::vector<std::string> DayConditions(const Schedule& times, string_view time, bool whole) {
  std::vector<std::string> conditions;
  const std::string day = absl::StrCat(time, ".Day()");
  if (NeedsLastDay(times)) {
    const std::string last = absl::StrCat(time, ".AddDate(0, 0, 1).Day() == 1");
    conditions.push_back(
        times.days.none() ? last : absl::StrCat("(", IsOneOf(day, times.days), " || ", last, ")"));
  } else if (whole && times.days != Schedule::Range(1, 31)) {
    conditions.push_back(IsOneOf(day, times.days));
  }
  if (NeedsWeeks(times))
    conditions.push_back(IsOneOf(absl::StrCat("int((", day, " + 6) / 7)"), times.weeks));
  if (whole && times.months != Schedule::Range(1, 12))
    conditions.push_back(IsOneOf(absl::StrCat("int(", time, ".Month())"), times.months));
  if (whole && times.weekdays != Schedule::Range(0, 6))
    conditions.push_back(IsOneOf(absl::StrCat("int(", time, ".Weekday())"), times.weekdays));
  return conditions;
}

// No earlier minute has had this time on the clock.
std::string IsFirstOnClock(string_view time) {
  return absl::StrCat("none(1..120, ", time, ".Add(duration('-1m') * #).Format('15:04') == ", time,
                      ".Format('15:04'))");
}

std::string Guard(const Schedule& times, const ClockEffects& clock) {
  std::vector<std::string> usual = DayConditions(times, "t", clock.into_next_day);
  if (clock.repeats) usual.push_back(IsFirstOnClock("t"));
  if (!clock.skips()) return absl::StrJoin(usual, " && ");

  usual.insert(usual.begin(), IsOneOf("t.Hour()", times.hours));
  if ((clock.late_minutes & ~times.minutes).any())
    usual.push_back(IsOneOf("t.Minute()", times.minutes));
  std::vector<std::string> late =
      DayConditions(times, clock.into_next_day ? "t.AddDate(0, 0, -1)" : "t", clock.into_next_day);
  // The clocks have just gone forward.
  late.push_back(absl::StrFormat(
      "int(t.Format('-0700')) > int(t.Add(duration('-%ds')).Format('-0700'))", clock.leap_seconds));
  return absl::StrCat(absl::StrJoin(usual, " && "), " || ", absl::StrJoin(late, " && "));
}

// A pod that reads the wall clock can tell that its time has been there before, and then stops.
bool IsUpsetByClockChange(const Task& task) {
  const Schedule& times = *task.job->times;
  const ClockEffects clock = FindClockEffects(times, task.job->zone.rules);
  // Kubernetes' users expect a job of every hour to keep its pace.
  const bool keeps_pace = !task.service->profile->paasta && times.hours == Schedule::Range(0, 23);
  return clock.skips() || (clock.repeats && !ReadsWallClock(task) && !keeps_pace);
}

}  // namespace

bool ReadsWallClock(const Task& task) {
  return std::ranges::any_of(VariablesOf(task), [](const CommandPart& part) {
    return part.date != nullptr && part.date->unit != DateFormat::Unit::kSecond;
  });
}

bool CronJobKeepsTimes(const Task& task) {
  // Whoever writes a CronJob's own schedule means what it does there.
  return !task.job->times || task.job->cron_line.has_value() ||
         (BeyondCron(*task.job->times).empty() && !IsUpsetByClockChange(task));
}

Node CronJobSchedule(const Task& task, const Emission& emission) {
  const Job& job = *task.job;
  // A CronJob needs a schedule even if it is only a model for `kubectl create job --from`.
  if (job.schedule.absent()) return "0 0 31 2 *";
  if (!job.times) return job.cron_line;
  if (const string_view what = BeyondCron(*job.times); !what.empty()) {
    emission.findings.Report(Rule::kCannotEmit, OriginOf(job), "a CronJob cannot express ", what)
        .Help("use --emit auto, or choose a time that cron can name");
    return {};
  }
  Finding* finding = IsUpsetByClockChange(task)
                         ? WarnOfClockChange(*job.times, job.zone, OriginOf(job), emission.findings)
                         : nullptr;
  if (finding != nullptr) {
    finding->Label("on that day a CronJob may skip it, or run it twice")
        .Help("use --emit auto, choose another hour, or set time_zone: UTC");
  }
  return job.cron_line.Or(emission.arena.Text(CronLine(*job.times)).At(OriginOf(job)));
}

std::optional<int64_t> LongestGap(const Job& job) {
  if (!job.times || job.times->either_day || FindClockEffects(*job.times, job.zone.rules).skips())
    return std::nullopt;
  constexpr int kMostIdleDays = 35;
  int idle = 0;
  int longest = 0;
  // The calendar repeats after 28 years.
  for (absl::CivilDay day(2024, 1, 1); day.year() < 2052 && longest <= kMostIdleDays; ++day) {
    idle = job.times->RunsOn(day) ? 0 : idle + 1;
    longest = std::max(longest, idle);
  }
  if (longest > kMostIdleDays) return std::nullopt;
  return (longest + 1) * 1440 + 120;  // A day can have two more hours.
}

std::string MinutesSinceLastDue(const Job& job) {
  const Schedule& times = *job.times;
  std::vector<std::string> due = DayConditions(times, "u", /*whole=*/true);
  if (times.hours != Schedule::Range(0, 23))
    due.insert(due.begin(), IsOneOf("u.Hour()", times.hours));
  due.insert(due.begin(), times.minutes != Schedule::Range(0, 59)
                              ? IsOneOf("u.Minute()", times.minutes)
                              : "true");
  if (FindClockEffects(times, job.zone.rules).repeats) due.push_back(IsFirstOnClock("u"));
  return absl::StrCat("find(1..", LongestGap(job).value_or(1),
                      ", let u = t.Add(duration('-1m') * #); ", absl::StrJoin(due, " && "), ")");
}

GuardedSchedule ArgoSchedule(const Job& job, Arena& arena) {
  // Argo's search for the next run needs a date that exists. It is suspended all the same.
  if (!job.times) return {arena.List({job.cron_line.Or("0 0 29 2 *")})};
  const ClockEffects clock = FindClockEffects(*job.times, job.zone.rules);
  Schedule late = clock.into_next_day ? Schedule() : *job.times;
  late.hours = clock.late_hours;
  late.minutes = clock.late_minutes;
  const bool as_typed = job.cron_line.has_value() && !job.enabled.is_false();
  const std::string line = as_typed ? std::string(job.cron_line.text()) : CronLine(*job.times);
  return {arena.List({arena.Text(job.enabled.is_false() ? Respelt(line) : line).At(OriginOf(job)),
                      clock.skips() ? arena.Text(CronLine(late)).At(OriginOf(job)) : Node()}),
          Guard(*job.times, clock)};
}

}  // namespace tronc
