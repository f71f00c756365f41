// The schedules that the API server accepts. Its grammar, which Argo shares, is narrower than
// Tron's.
#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/kube/workload_rules.h"
#include "schema/tron/schedule_traps.h"
#include "schema/tron/time_zone.h"

namespace tronc {
namespace {

struct CronColumn {
  string_view what;
  int64_t least;
  int64_t most;
  Schedule::Set Schedule::*set;
  string_view names;  // Three letters for each value, from the least on.
};

constexpr std::array<CronColumn, 5> kCronColumns = {{
    {"minute", 0, 59, &Schedule::minutes, ""},
    {"hour", 0, 23, &Schedule::hours, ""},
    {"day of the month", 1, 31, &Schedule::days, ""},
    {"month", 1, 12, &Schedule::months, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of the week", 0, 6, &Schedule::weekdays, "sunmontuewedthufrisat"},
}};

std::optional<int64_t> CronNumber(string_view text) {
  return ParseDigits(absl::StripPrefix(text, "+"));
}

std::optional<int64_t> CronValue(string_view text, const CronColumn& column) {
  for (size_t i = 0; 3 * i < column.names.size(); ++i) {
    if (absl::EqualsIgnoreCase(text, column.names.substr(3 * i, 3)))
      return column.least + static_cast<int64_t>(i);
  }
  return CronNumber(text);
}

std::optional<Schedule::Set> ReadCronRange(string_view text, const CronColumn& column) {
  const std::vector<string_view> parts = absl::StrSplit(text, '/');
  const int64_t step = parts.size() == 2 ? CronNumber(parts[1]).value_or(0) : 1;
  const std::vector<string_view> ends = absl::StrSplit(parts[0], '-');
  const bool all = ends[0] == "*" || ends[0] == "?";
  const bool open = all || (ends.size() == 1 && parts.size() == 2);
  const std::optional<int64_t> first = all ? column.least : CronValue(ends.front(), column);
  const std::optional<int64_t> last = open ? column.most : CronValue(ends.back(), column);
  if (parts.size() > 2 || step == 0 || (!all && ends.size() > 2) || !first || !last ||
      *first < column.least || *first > *last || *last > column.most)
    return std::nullopt;
  Schedule::Set set;
  for (int64_t value = *first; value <= *last; ++value)
    set[static_cast<size_t>(value)] = (value - *first) % step == 0;
  return set;
}

std::vector<string_view> CronFieldsOf(const Node& schedule) {
  return absl::StrSplit(schedule.text(), absl::ByAnyChar(" \t\n\v\f\r"), absl::SkipEmpty());
}

std::optional<Schedule> ReadCronFields(const Node& schedule, Refusals& refusals) {
  const std::vector<string_view> fields = CronFieldsOf(schedule);
  if (fields.size() != kCronColumns.size()) {
    refusals.Add(schedule.origin(), "a schedule of ", Count(fields.size(), "field"))
        .Help("give five: minute, hour, day of the month, month and day of the week");
    return std::nullopt;
  }
  Schedule times;
  bool valid = true;
  for (size_t i = 0; i < fields.size(); ++i) {
    const CronColumn& column = kCronColumns[i];
    (times.*column.set).reset();
    for (const string_view range : absl::StrSplit(fields[i], ',', absl::SkipEmpty())) {
      if (const std::optional<Schedule::Set> values = ReadCronRange(range, column)) {
        times.*column.set |= *values;
        continue;
      }
      valid = false;
      refusals
          .Add(schedule.origin().Narrow(schedule.text(), range), "the ", column.what, " ",
               Quote(range))
          .Help("use *, a value from ", column.least, " to ", column.most,
                " or a range from low to high, with an optional /step");
    }
  }
  return valid ? std::optional(times) : std::nullopt;
}

// Whether a field of days leaves the choice to the other one. With a step it does not.
bool IsAnyDay(string_view field) {
  const std::vector<string_view> items = absl::StrSplit(field, ',');
  return std::ranges::any_of(items, [](string_view item) {
    item = absl::StripSuffix(item, "/1");
    return item == "*" || item == "?";
  });
}

// The five fields that a macro stands for.
Node WithoutMacro(const Node& schedule) {
  constexpr std::array<std::pair<string_view, string_view>, 7> kMacros = {{
      {"@hourly", "0 * * * *"},
      {"@yearly", "0 0 1 1 *"},
      {"@annually", "0 0 1 1 *"},
      {"@monthly", "0 0 1 * *"},
      {"@weekly", "0 0 * * 0"},
      {"@daily", "0 0 * * *"},
      {"@midnight", "0 0 * * *"},
  }};
  for (const auto& [macro, fields] : kMacros) {
    if (schedule.text() == macro) return {fields, schedule.origin()};
  }
  return schedule;
}

void CheckCronMacro(const Node& schedule, Refusals& refusals) {
  string_view text = schedule.text();
  if (!absl::ConsumePrefix(&text, "@every ")) {
    refusals.Choose(
        schedule, {"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"},
        "schedule");
  } else if (absl::Duration interval;
             !absl::ParseDuration(text, &interval) || absl::StrContains(text, "inf")) {
    refusals.Add(schedule.origin(), "the interval ", Quote(text)).Help("use a form such as 1h30m");
  }
}

void CheckCronTimeZone(const Node& name, Refusals& refusals) {
  const std::optional<TimeZone> zone = ReadTimeZone(name, refusals.findings());
  if (!zone && name.is_string() && HasZoneDatabase()) refusals.Note(name.origin());
  if (!zone || zone->name == name.text()) return;
  refusals.Add(name.origin(), "the time zone ", Quote(name.text())).Help("spell it ", zone->name);
}

}  // namespace

void AdviseOnSchedule(const Node& written, const Node& spec, string_view zone_key,
                      Findings& findings) {
  Findings told_elsewhere;
  Refusals refusals(told_elsewhere);
  const Node schedule = WithoutMacro(written);
  const std::optional<Schedule> times = ReadCronFields(schedule, refusals);
  if (!times) return;
  const std::vector<string_view> fields = CronFieldsOf(schedule);
  WarnOfEveryMinute(*times, schedule, fields[0], findings);
  if (!IsAnyDay(fields[2]) && !IsAnyDay(fields[4])) {
    findings
        .Report(Rule::kScheduleSurprise, schedule.origin(),
                "the job runs when either the day of the month (", fields[2],
                ") or the day of the week (", fields[4], ") matches")
        .Help("make one of them *; if both must match, let the command check the date");
    return;
  }
  if (!times->EverRuns() && !spec["suspend"].is_true()) {
    findings
        .Report(Rule::kNeverRuns, schedule.origin(),
                "the schedule names only dates that do not exist")
        .Help("choose a day that the month has, or set suspend: true to keep the job from running")
        .unproven = true;
  }
  // A job that runs every hour keeps its pace through a clock change.
  if (spec[zone_key].empty() || times->hours == Schedule::Range(0, 23)) return;
  const std::optional<TimeZone> zone = FindTimeZone(spec[zone_key].text());
  if (!zone) return;
  if (Finding* finding = WarnOfClockChange(*times, *zone, schedule.origin(), findings)) {
    finding->Label("on that day it may be skipped, or run twice")
        .Help("choose another hour, or set ", zone_key, ": UTC");
  }
}

std::optional<Schedule> ReadCronSchedule(const Node& schedule, Refusals& refusals) {
  const Node plain = WithoutMacro(schedule);
  if (absl::StrContains(plain.text(), "TZ")) {
    refusals.Add(plain.origin(), "a time zone inside a schedule").Help("move it to timeZone");
    return std::nullopt;
  }
  if (absl::StartsWith(plain.text(), "@")) {
    CheckCronMacro(plain, refusals);
    return std::nullopt;
  }
  std::optional<Schedule> times = plain.empty() ? std::nullopt : ReadCronFields(plain, refusals);
  const std::vector<string_view> fields = CronFieldsOf(plain);
  if (times) times->either_day = !IsAnyDay(fields[2]) && !IsAnyDay(fields[4]);
  return times;
}

void CheckCronSchedule(const Node& spec, Refusals& refusals) {
  const Node& schedule = spec["schedule"];
  refusals.Require(spec, "schedule", "a CronJob");
  ReadCronSchedule(schedule, refusals);
  CheckCronTimeZone(spec["timeZone"], refusals);
  AdviseOnSchedule(schedule, spec, "timeZone", refusals.findings());
}

}  // namespace tronc
