#include "compiler/driver/runs.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "compiler/soa/dependencies.h"
#include "schema/base/failure.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr size_t kMostRunPods = 10'000;
constexpr int kMostRunDays = 3'660;
constexpr size_t kMostJobsNamed = 3;

std::optional<absl::CivilDay> ParseDay(string_view text) {
  absl::CivilDay day;
  // Between these years a run's number is positive, and fits in 32 bits.
  const bool good = absl::ParseCivilTime(text, &day) && absl::FormatCivilTime(day) == text &&
                    day.year() >= 1971 && day.year() <= 2999;
  return good ? std::optional(day) : std::nullopt;
}

absl::Time StartOfDay(absl::CivilDay day, absl::TimeZone zone) { return zone.At(day).pre; }

std::vector<absl::Time> RunsOfDay(const Schedule& times, absl::CivilDay day, absl::TimeZone zone) {
  return times.RunsBetween(StartOfDay(day, zone), StartOfDay(day + 1, zone), zone);
}

std::optional<absl::Time> LastRunBefore(absl::CivilDay day, const Schedule& times,
                                        absl::TimeZone zone) {
  while ((--day).year() > 1970) {
    if (!times.RunsOn(day)) continue;
    const std::vector<absl::Time> runs = RunsOfDay(times, day, zone);
    if (!runs.empty()) return runs.back();
  }
  return std::nullopt;
}

std::string DescribeDays(const Days& days) {
  const std::string first = absl::FormatCivilTime(days.first);
  return days.first == days.last
             ? "on " + first
             : absl::StrCat("from ", first, " to ", absl::FormatCivilTime(days.last));
}

std::string DescribeNearestRuns(const RunTally::Idle& job, const Days& days) {
  std::vector<absl::Time> runs =
      job.times.NextRuns(StartOfDay(days.last + 1, job.zone) - absl::Seconds(1), job.zone, 1);
  if (const auto before = LastRunBefore(days.first, job.times, job.zone))
    runs.insert(runs.begin(), *before);
  if (runs.empty()) return job.id + " never runs";
  std::vector<std::string> times;
  times.reserve(runs.size());
  for (const absl::Time run : runs)
    times.push_back(absl::FormatTime("%a %Y-%m-%d %H:%M %Z", run, job.zone));
  return absl::StrCat(job.id, " runs on ", JoinWords(times, "and", times.size()));
}

// It would start at once, and again when its time comes.
void ReportFutureRun(const Job& job, std::span<const Run> runs, absl::Time now,
                     Findings& findings) {
  const auto early = std::ranges::upper_bound(runs, now, {}, &Run::time);
  if (early == runs.end()) return;
  findings
      .Report(Rule::kFutureRun, job.schedule["value"].origin().Or(job.schedule.origin()),
              "is not due until ",
              absl::FormatTime("%a %Y-%m-%d %H:%M %Z", early->time, job.zone.rules),
              ", but that run would start now")
      .AboutSubject()
      .Help("choose earlier days, or pass --warn future-run to run it ahead of time");
}

std::string NameJobs(const std::vector<std::string>& ids, string_view one, string_view many) {
  return absl::StrCat(JoinWords(ids, "and", kMostJobsNamed), " ", ids.size() == 1 ? one : many);
}

}  // namespace

absl::StatusOr<Days> ParseDays(string_view text) {
  const size_t dots = text.find("..");
  const auto first = ParseDay(text.substr(0, dots));
  const auto last = dots == string_view::npos ? first : ParseDay(text.substr(dots + 2));
  if (!first || !last) {
    return absl::InvalidArgumentError(
        "--runs must be a date such as 2026-03-01, or a range such as 2026-03-01..2026-03-07, "
        "in the years 1971 to 2999, not " +
        Quote(text));
  }
  if (*last < *first)
    return absl::InvalidArgumentError("--runs ends before it starts; put the earlier date first");
  if (*last - *first >= kMostRunDays) {
    return As(Failure::kLimit, absl::InvalidArgumentError(absl::StrCat(
                                   "--runs covers at most ", kMostRunDays, " days; choose fewer")));
  }
  return Days{*first, *last};
}

bool Backfill::IsNamed(const Job& job) const {
  return std::ranges::any_of(selectors_, [&](const Selector& selector) {
    return selector.job == job.subject.job && MatchesGlob(selector.service, job.subject.service);
  });
}

std::vector<Run> Backfill::RunsOf(const Job& job, size_t pods_each, const Run& model,
                                  RunTally& tally, Findings& findings) const {
  if (!job.times) return {};
  if (job.enabled.is_false() && !IsNamed(job)) {
    tally.disabled.emplace_back(job.id);
    return {};
  }
  std::optional<absl::Time> previous = LastRunBefore(days_.first, *job.times, job.zone.rules);
  std::vector<Run> runs;
  for (absl::CivilDay day = days_.first; day <= days_.last; ++day) {
    for (const absl::Time time : RunsOfDay(*job.times, day, job.zone.rules)) {
      Run& run = runs.emplace_back(model);
      run.number = RunNumberAt(time);
      if (!model.last_success) run.last_success = std::exchange(previous, time);
      run.time = time;
      run.stamp = absl::FormatTime("%Y%m%d-%H%M", time, job.zone.rules);
      tally.pods += pods_each;
    }
    if (pods_ + tally.pods > kMostRunPods) return {};
  }
  ReportFutureRun(job, runs, now_, findings);
  if (runs.empty()) {
    tally.idle.push_back({std::string(job.id), *job.times, job.zone.rules});
  } else if (job.enabled.is_false()) {
    tally.forced.emplace_back(job.id);
  }
  return runs;
}

std::string Backfill::When() const { return DescribeDays(days_); }

absl::StatusOr<std::vector<std::string>> Backfill::Conclude(std::span<const RunTally> files,
                                                            bool needs_a_run) const {
  const std::string when = When();
  if (pods_ > kMostRunPods) {
    return As(Failure::kLimit,
              absl::InvalidArgumentError(absl::StrCat(
                  "the runs ", when, " have more than ", kMostRunPods,
                  " pods, which is the most that --runs writes; choose fewer days or jobs")));
  }
  std::vector<std::string> idle;
  std::string nearest;
  RunTally all;
  for (const RunTally& file : files) {
    all.disabled.insert(all.disabled.end(), file.disabled.begin(), file.disabled.end());
    all.forced.insert(all.forced.end(), file.forced.begin(), file.forced.end());
    for (const RunTally::Idle& job : file.idle) {
      idle.push_back(job.id);
      if (pods_ == 0 && idle.size() <= kMostJobsNamed)
        absl::StrAppend(&nearest, "; ", DescribeNearestRuns(job, days_));
    }
  }
  std::vector<std::string> notes;
  if (!idle.empty()) {
    notes.push_back(absl::StrCat(NameJobs(idle, "has", "have"), " no run ", when, nearest));
  }
  if (!all.disabled.empty()) {
    notes.push_back(NameJobs(all.disabled, "is", "are") +
                    " disabled, and so left out; to run such a job, select it by name");
  }
  if (pods_ == 0 && needs_a_run)
    return As(Failure::kNoRun, absl::NotFoundError(notes.empty() ? "no job runs " + when
                                                                 : absl::StrJoin(notes, "; ")));
  if (!all.forced.empty())
    notes.push_back(NameJobs(all.forced, "is", "are") + " disabled, but selected by name");
  return notes;
}

absl::flat_hash_set<const Action*> ActionsFrom(string_view start, const Job& job,
                                               Findings& findings) {
  absl::flat_hash_set<const Action*> kept;
  const Action* first = nullptr;
  std::vector<std::string> names;
  for (const Action& action : job.actions) {
    if (action.cleanup) {
      kept.insert(&action);
      continue;
    }
    names.emplace_back(action.name.text());
    if (action.name.text() == start) first = &action;
  }
  if (first == nullptr) {
    constexpr size_t kMostActionsNamed = 10;
    findings
        .Report(Rule::kCannotEmit, job.written.KeyOrigin("actions"), "has no action ", Quote(start),
                " to start at")
        .AboutSubject()
        .Help("give --start-at ", JoinWords(names, "or", kMostActionsNamed),
              ", or do not select this job");
    return {};
  }
  kept.insert(first);
  VisitDependants(job, *first, [&](const Action& next) { return kept.insert(&next).second; });
  return kept;
}

}  // namespace tronc
