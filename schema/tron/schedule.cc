#include "schema/tron/schedule.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "schema/base/suggest.h"
#include "schema/shape/type_hints.h"
#include "schema/tron/duration.h"
#include "schema/tron/schedule_grammars.h"

namespace tronc {
namespace {

// The calendar repeats itself within 40 years, even across a century without a leap day.
constexpr int kCalendarCycle = 40 * 366;

std::optional<Schedule> ReadText(const Node& written, Findings& findings) {
  const ScheduleText source{written, findings};
  const string_view text = absl::StripAsciiWhitespace(written.text());
  const string_view first = text.substr(0, text.find_first_of(" \t\n"));
  if (first == "daily") return ParseDaily(text.substr(first.size()), source);
  if (first != "cron") return ParseGroc(text, source);
  const string_view rest = absl::StripAsciiWhitespace(text.substr(first.size()));
  std::optional<Schedule> schedule = ParseCron(rest, source);
  if (schedule && rest[0] == '@') {
    source.Report(Rule::kPaastaRefuses, rest, "`paasta validate` refuses this form of schedule")
        .Help("write {type: cron, value: \"", rest, "\"}");
  }
  return schedule;
}

// The members of a mapping are strings, but YAML reads an unquoted 14:00:00 as a number.
bool HasOnlyStrings(const Node& written, std::initializer_list<string_view> keys,
                    Findings& findings) {
  for (const string_view key : keys) {
    const Node& value = written[key];
    if (!value.has_value() || value.is_string()) continue;
    findings
        .Report(Rule::kInvalidSchedule, value.origin(), "the schedule's ", key,
                " must be a string, not ", DescribeType(value.type()))
        .Help(TypeHint(value, shapes::String()));
    return false;
  }
  return true;
}

void ReportOtherKeys(const Node& written, std::initializer_list<string_view> known, Rule rule,
                     Findings& findings) {
  for (const auto& [key, value] : written.entries()) {
    if (std::ranges::count(known, key.text()) > 0) continue;
    findings.Report(rule, key.origin(), "this form of schedule has no key ", Quote(PythonText(key)))
        .Suggest(DidYouMean(key.text(), known), "remove it");
  }
}

std::optional<Schedule> ReadUntyped(const Node& written, Findings& findings) {
  if (written["start_time"].absent() && written["days"].absent()) {
    findings.Report(Rule::kInvalidSchedule, written.origin(), "the schedule has no type")
        .Help("write {type: cron, value: \"0 4 * * *\"} or {start_time: \"04:00\", days: MWF}");
    return std::nullopt;
  }
  if (!HasOnlyStrings(written, {"start_time", "days"}, findings)) return std::nullopt;
  ReportOtherKeys(written, {"start_time", "days"}, Rule::kIgnoredKey, findings);
  const Node& time = written["start_time"];
  // Tron joins the two as text, in which nothing is "None".
  for (const string_view key : {"start_time", "days"}) {
    const bool shifts_days =
        key == "start_time" && time.is_string() && time.empty() && !written["days"].empty();
    if (!written[key].is_null() && !shifts_days) continue;
    findings
        .Report(Rule::kInvalidSchedule, written.KeyOrigin(key), "the schedule's ", key, " is empty")
        .Help("give it a value, or remove the key");
    return std::nullopt;
  }
  std::optional<Schedule> schedule = ParseDaily(time.text(), {time, findings});
  const Node& days = written["days"];
  if (schedule && !ParseDays(SplitWords(days.text()), {days, findings}, *schedule)) {
    return std::nullopt;
  }
  return schedule;
}

std::optional<Schedule> ReadTyped(const Node& written, Findings& findings) {
  if (!HasOnlyStrings(written, {"type", "value", "jitter"}, findings)) return std::nullopt;
  ReportOtherKeys(written, {"type", "value", "jitter"}, Rule::kInvalidSchedule, findings);
  const string_view type = written["type"].text();
  const auto parse = type == "cron"         ? ParseCron
                     : type == "daily"      ? ParseDaily
                     : type == "groc daily" ? ParseGroc
                                            : nullptr;
  const Node& value = written["value"];
  if (parse == nullptr || !value.is_string()) {
    findings
        .Report(
            Rule::kInvalidSchedule, written["type"].origin(),
            parse != nullptr ? "the schedule has no value" : "unknown schedule type " + Quote(type))
        .Help("give a type of cron, daily or \"groc daily\", and a value");
    return std::nullopt;
  }
  std::optional<Schedule> schedule =
      parse(absl::StripAsciiWhitespace(value.text()), {value, findings});
  const Node& jitter = written["jitter"];
  if (!schedule || jitter.absent() || jitter.invalid()) return schedule;
  if (jitter.empty()) {
    findings
        .Report(Rule::kInvalidSchedule, written.KeyOrigin("jitter"),
                "the schedule's jitter is empty")
        .Help("remove it, or give a time such as 5m");
    return std::nullopt;
  }
  if (const auto seconds = ParseDuration(absl::StripAsciiWhitespace(jitter.text()))) {
    schedule->jitter_seconds = *seconds;
    return schedule;
  }
  findings.Report(Rule::kInvalidSchedule, jitter.origin(), "the schedule's jitter must be ",
                  kDuration.expected, ", not ", Quote(jitter.text()));
  return std::nullopt;
}

// As in Tron, each run is the first match after the wall clock of the one before. A skipped 02:00
// runs at 03:00, which leaves 02:15 behind, and a repeated time runs once.
class RunFinder {
 public:
  RunFinder(const Schedule& schedule, absl::Time after, absl::TimeZone zone)
      : schedule_(schedule),
        after_(after),
        zone_(zone),
        last_(absl::ToCivilSecond(after, zone)),
        day_(last_) {}

  absl::CivilDay day() const { return day_; }

  // Returns whether the schedule names that day.
  bool AddNextDay(std::vector<absl::Time>& runs) {
    const absl::CivilSecond midnight = day_;
    if (!schedule_.RunsOn(day_++)) return false;
    for (int hour = 0; hour < 24; ++hour) {
      for (int minute = 0; schedule_.hours[hour] && minute < 60; ++minute) {
        if (schedule_.minutes[minute])
          Add(midnight + (hour * 3600 + minute * 60 + schedule_.second), runs);
      }
    }
    return true;
  }

 private:
  void Add(absl::CivilSecond clock, std::vector<absl::Time>& runs) {
    const absl::Time run = zone_.At(clock).pre;
    if (clock <= last_ || run <= after_) return;
    runs.push_back(run);
    last_ = absl::ToCivilSecond(run, zone_);
  }

  const Schedule& schedule_;
  absl::Time after_;
  absl::TimeZone zone_;
  absl::CivilSecond last_;
  absl::CivilDay day_;
};

}  // namespace

Schedule::Set Schedule::Range(int first, int last) {
  return {(uint64_t{2} << last) - (uint64_t{1} << first)};
}

bool Schedule::RunsOn(absl::CivilDay day) const {
  const size_t weekday = (static_cast<size_t>(absl::GetWeekday(day)) + 1) % 7;
  if (either_day) return months[day.month()] && (weekdays[weekday] || days[day.day()]);
  return months[day.month()] && weekdays[weekday] && weeks[(day.day() + 6) / 7] &&
         (days[day.day()] || (last_day && (day + 1).day() == 1));
}

bool Schedule::EverRuns() const {
  // No grammar limits both days and weekdays, and every month has the first 29 days in some year.
  if (last_day || either_day || (days & Range(1, 29)).any()) return true;
  for (absl::CivilMonth month(2000, 1); month.year() == 2000; ++month) {
    const int length = (absl::CivilDay(month + 1) - 1).day();
    if (months[month.month()] && (days & Range(1, length)).any()) return true;
  }
  return false;
}

std::vector<absl::Time> Schedule::NextRuns(absl::Time after, absl::TimeZone zone,
                                           size_t count) const {
  std::vector<absl::Time> runs;
  RunFinder finder(*this, after, zone);
  for (int idle = 0; idle < kCalendarCycle && runs.size() < count;)
    idle = finder.AddNextDay(runs) ? 0 : idle + 1;
  runs.resize(std::min(runs.size(), count));
  return runs;
}

std::vector<absl::Time> Schedule::RunsBetween(absl::Time from, absl::Time to,
                                              absl::TimeZone zone) const {
  std::vector<absl::Time> runs;
  RunFinder finder(*this, from - absl::Nanoseconds(1), zone);
  for (const absl::CivilDay last = absl::ToCivilDay(to, zone); finder.day() <= last;)
    finder.AddNextDay(runs);
  runs.erase(std::ranges::lower_bound(runs, to), runs.end());
  return runs;
}

std::optional<Schedule> ReadSchedule(const Node& written, Findings& findings) {
  if (!written.has_value()) return std::nullopt;
  std::optional<Schedule> schedule = written.is_string()        ? ReadText(written, findings)
                                     : written["type"].absent() ? ReadUntyped(written, findings)
                                                                : ReadTyped(written, findings);
  if (schedule && !schedule->EverRuns()) {
    findings
        .Report(Rule::kNeverRuns, written["value"].origin().Or(written.origin()),
                "the schedule names only dates that do not exist")
        .Help(
            "choose a day that the month has, or set enabled: false to keep the job from running");
  }
  return schedule;
}

}  // namespace tronc
