#include "compiler/forecast/overload.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "compiler/forecast/better_start.h"
#include "compiler/forecast/given_time.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

struct JobShare {
  const JobGraph::Job* job = nullptr;
  Amount amount = 0;
};

// Largest first.
std::vector<JobShare> JobsAtPeak(const JobGraph& graph, const Demand& demand) {
  std::map<size_t, Amount> by_job;
  for (const auto& [action, amount] : demand.at_peak) by_job[graph.actions[action].job] += amount;
  std::vector<JobShare> shares;
  shares.reserve(by_job.size());
  for (const auto& [job, amount] : by_job) shares.push_back({&graph.jobs[job], amount});
  std::ranges::sort(shares, {},
                    [](const JobShare& one) { return std::pair(-one.amount, one.job); });
  return shares;
}

std::string DescribeExcess(const Demand& demand) {
  const Supply& supply = demand.supply;
  const string_view has = demand.capacity->source == Capacity::Source::kNodes ? "its nodes have "
                          : supply.kind == Supply::Kind::kQuota               ? "it allows "
                                                                              : "its limit is ";
  string_view owner = supply.owner;
  const string_view where = supply.kind == Supply::Kind::kPool ? "in the pool "
                            : absl::ConsumePrefix(&owner, kQueuePrefix)
                                ? "in the ClusterQueue "
                                : "under the ResourceQuota ";
  return absl::StrCat("jobs ", where, Quote(owner), " need ",
                      DescribeLoad(supply.resource, demand.peak.amount, demand.capacity->amount),
                      " ", supply.resource, " at once, but ", has,
                      DescribeLoad(supply.resource, demand.capacity->amount, demand.peak.amount));
}

// Prefers the smallest job whose move ends the excess, and otherwise moves the largest.
std::string SuggestMove(const JobGraph& graph, std::span<const ActionRun> runs,
                        std::span<const Demand> demands, const Demand& demand,
                        std::vector<JobShare> shares) {
  constexpr size_t kMostTried = 8;
  const Amount excess = demand.peak.amount - demand.capacity->amount;
  const auto too_small = [&](const JobShare& one) { return one.amount < excess; };
  std::reverse(shares.begin(), std::ranges::find_if(shares, too_small));
  shares.resize(std::min(shares.size(), kMostTried));
  for (const JobShare& share : shares) {
    const std::optional<BetterStart> start = FindBetterStart(graph, *share.job, runs, demands);
    if (!start) continue;
    const std::string time = start->hour ? absl::StrFormat("%02d:%02d %s", *start->hour,
                                                           start->minute, share.job->zone.name)
                                         : absl::StrCat("minute ", start->minute, " of the hour");
    return absl::StrCat(share.job->id, " would fit if it started at ", time,
                        too_small(share) ? ", but others must move too" : "");
  }
  return "spread these jobs over the day, ask for less, or add capacity";
}

void ReportExcess(const JobGraph& graph, std::span<const ActionRun> runs,
                  std::span<const Demand> demands, const Demand& demand, const TimeZone& zone,
                  Findings& findings) {
  constexpr size_t kMostShown = 4;
  const std::vector<JobShare> shares = JobsAtPeak(graph, demand);
  const auto holds = [&](const JobShare& share) {
    return absl::StrCat(share.job->id, " needs ",
                        DescribeLoad(demand.supply.resource, share.amount), " ",
                        demand.supply.resource);
  };
  const JobGraph::Job& largest = *shares.front().job;
  const Findings::Scope scope(findings, largest.subject, {});
  Finding& finding =
      findings.Report(Rule::kOverCapacity, largest.schedule_origin, DescribeExcess(demand))
          .Label(holds(shares.front()), " on ", DescribeMoment(demand.peak.at, zone.rules), " ",
                 zone.name,
                 shares.size() > kMostShown
                     ? absl::StrCat(", the most of ", Count(shares.size(), "job"))
                     : "");
  for (const JobShare& share : std::span(shares).first(std::min(shares.size(), kMostShown)))
    finding.Related(share.job->schedule_origin, holds(share));
  finding.Related(demand.capacity->origin, "the limit")
      .Help(SuggestMove(graph, runs, demands, demand, shares));
  const auto assumed = std::ranges::count_if(demand.at_peak, [&](const Demand::Share& share) {
    return !graph.actions[share.action].expected_seconds;
  });
  if (assumed > 0) {
    finding.Help("tronc had to assume the run time of ", Count(assumed, "action"),
                 "; set expected_runtime to be sure");
  }
}

// Of the runs that are due in the window, and the one after each.
std::optional<int64_t> ShortestGap(const JobGraph::Job& job, Interval window) {
  std::vector<absl::Time> times = job.schedule->RunsBetween(
      absl::FromUnixSeconds(window.from), absl::FromUnixSeconds(window.to), job.zone.rules);
  if (times.empty()) return std::nullopt;
  for (const absl::Time next : job.schedule->NextRuns(times.back(), job.zone.rules, 1))
    times.push_back(next);
  absl::Duration gap = absl::InfiniteDuration();
  for (size_t i = 1; i < times.size(); ++i) gap = std::min(gap, times[i] - times[i - 1]);
  return absl::ToInt64Seconds(gap);
}

}  // namespace

void CheckCapacity(const JobGraph& graph, std::span<const ActionRun> runs,
                   std::span<const Demand> demands, const TimeZone& zone, Findings& findings) {
  for (const std::span<const Demand> owner : GroupByOwner(demands)) {
    if (const Demand& tightest = Tightest(owner); tightest.over_capacity())
      ReportExcess(graph, runs, demands, tightest, zone, findings);
  }
}

void CheckPeriods(const JobGraph& graph, Interval window, Findings& findings) {
  for (const JobGraph::Job& job : graph.jobs) {
    if (!job.schedule || job.allow_overlap ||
        std::ranges::none_of(graph.ActionsOf(job), &JobGraph::Action::selected))
      continue;
    // An assumed duration proves nothing.
    const int64_t length = graph.CriticalPath(job, /*assumed=*/0);
    const std::optional<int64_t> gap = length > 0 ? ShortestGap(job, window) : std::nullopt;
    if (!gap || length <= *gap) continue;
    const Findings::Scope scope(findings, job.subject, {});
    findings
        .Report(Rule::kOutlastsPeriod, job.schedule_origin, job.id, " takes ",
                DescribeSeconds(length), ", but is due again after ", DescribeSeconds(*gap))
        .Label(job.queueing ? "the next run starts late" : "the next run is dropped")
        .Help("run it less often, or set allow_overlap: true if two runs may go at once");
  }
}

}  // namespace tronc
