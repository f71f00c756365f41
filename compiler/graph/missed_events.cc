#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/graph/triggers.h"

namespace tronc {
namespace {

// The days after which the schedule repeats, with some to spare.
int DaysToCompare(const Schedule& times) {
  const bool weekly = times.days == Schedule::Range(1, 31) &&
                      times.months == Schedule::Range(1, 12) &&
                      times.weeks == Schedule::Range(1, 5);
  return !weekly ? 366 : times.weekdays == Schedule::Range(0, 6) ? 2 : 8;
}

std::string KeyOf(const JobGraph::Job& job) {
  const Schedule& times = *job.schedule;
  return absl::StrJoin(
             {times.minutes.to_ullong(), times.hours.to_ullong(), times.days.to_ullong(),
              times.months.to_ullong(), times.weekdays.to_ullong(), times.weeks.to_ullong()},
             " ") +
         absl::StrCat(" ", times.last_day, " ", times.second, " ", job.zone.name, "\n");
}

std::optional<absl::Time> CompareRuns(const JobGraph::Job& waiting, const JobGraph::Wait& wait,
                                      absl::Duration timeout, const JobGraph::Job& publishing,
                                      const JobGraph::Action& publisher) {
  constexpr size_t kMostRuns = 50'000;
  constexpr absl::Duration kLongest = absl::Hours(24 * 400);
  // Any Monday would do. A fixed one gives every run the same answer.
  const absl::Time from = absl::FromCivil(absl::CivilDay(2027, 1, 4), waiting.zone.rules);
  const absl::Duration reach = wait.event.Reach() + publisher.reach + absl::Hours(24);
  if (reach > 4 * kLongest) return std::nullopt;

  const int days = std::max(DaysToCompare(*waiting.schedule), DaysToCompare(*publishing.schedule));
  const absl::Time to = from + absl::Hours(24) * days;
  const std::vector<absl::Time> runs = publishing.schedule->RunsBetween(
      from - reach, to + std::min(timeout, kLongest), publishing.zone.rules);
  if (runs.size() > kMostRuns) return std::nullopt;
  absl::flat_hash_map<std::string, absl::Time> first_published;
  for (const absl::Time run : runs) {
    for (const EventName& name : publisher.publishes)
      first_published.try_emplace(name.Render(run, publishing.zone.rules), run);
  }
  for (const absl::Time run : waiting.schedule->RunsBetween(from, to, waiting.zone.rules)) {
    const auto published = first_published.find(wait.event.Render(run, waiting.zone.rules));
    if (published == first_published.end() || published->second >= run + timeout) return run;
  }
  return std::nullopt;
}

}  // namespace

std::optional<absl::Time> MissedEvents::Find(const JobGraph::Action& waiter,
                                             const JobGraph::Wait& wait) {
  if (!wait.publisher) return std::nullopt;
  const JobGraph::Action& publisher = graph_.actions[*wait.publisher];
  const JobGraph::Job& waiting = graph_.jobs[waiter.job];
  const JobGraph::Job& publishing = graph_.jobs[publisher.job];
  if (!waiting.schedule || !publishing.schedule || !wait.event.dated() ||
      !wait.event.predictable() || !publisher.predictable)
    return std::nullopt;
  // Every name starts with the publisher's id, which makes no difference.
  std::string key = absl::StrCat(KeyOf(waiting), KeyOf(publishing), waiter.trigger_timeout,
                                 wait.event.Pattern().substr(publisher.id.size()));
  for (const EventName& name : publisher.publishes)
    absl::StrAppend(&key, "\n", name.Pattern().substr(publisher.id.size()));
  const auto [answer, is_new] = known_.try_emplace(std::move(key));
  if (is_new)
    answer->second =
        CompareRuns(waiting, wait, absl::Seconds(waiter.trigger_timeout), publishing, publisher);
  return answer->second;
}

}  // namespace tronc
