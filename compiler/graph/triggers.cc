#include "compiler/graph/triggers.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "schema/base/suggest.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

// `service.job.action.key`, where the service has that many dots.
std::string UpToKey(string_view event, size_t dots) {
  std::vector<string_view> parts = absl::StrSplit(event, '.');
  parts.resize(std::min(parts.size(), dots + 4));
  return absl::StrJoin(parts, ".");
}

class TriggerChecker {
 public:
  TriggerChecker(const JobGraph& graph, const TriggerOptions& options, Findings& findings)
      : graph_(graph),
        options_(options),
        findings_(findings),
        missed_(graph),
        told_(graph.actions.size()) {}

  void Check() {
    std::vector<Starvation> all = FindTriggerCycles(graph_);
    for (size_t i = 0; i < graph_.actions.size(); ++i) {
      const JobGraph::Action& action = graph_.actions[i];
      if (!action.selected) continue;
      for (const JobGraph::Wait& wait : action.waits) {
        Findings found;
        const Findings::Scope scope(found, action.subject, wait.origin);
        wait.publisher ? CheckPublisher(action, wait, found) : CheckName(wait, found);
        for (const Finding& finding : found.all()) all.push_back({finding, {i}});
      }
    }
    for (const Starvation& one : all) Tell(one);
  }

 private:
  std::vector<std::string> KeysPublishedBy(string_view service) const {
    std::vector<std::string> keys;
    for (const JobGraph::Action& action : graph_.actions) {
      if (action.subject.service != service) continue;
      for (const EventName& event : action.publishes)
        keys.push_back(UpToKey(event.prefix(), std::ranges::count(service, '.')));
    }
    return keys;
  }

  void CheckName(const JobGraph::Wait& wait, Findings& found) {
    const string_view service = wait.lacking_service;
    const std::string key = UpToKey(wait.event.prefix(), std::ranges::count(service, '.'));
    if (service.empty()) {
      const auto is_here = [&](string_view name) { return graph_.services.contains(name); };
      if (absl::StrContains(UpToKey(wait.written, 0), '{')) return;
      const auto is_gone = [&](string_view name) { return options_.removed.contains(name); };
      const auto names = ServicesNamedBy(wait.event);
      if ((!options_.whole_tree && std::ranges::none_of(names, is_gone)) ||
          std::ranges::any_of(names, is_here))
        return findings_.Skip(Rule::kUnpublishedTrigger,
                              "no tron file for the service that they wait for");
    }
    found
        .Report(Rule::kUnpublishedTrigger, wait.origin, "no action publishes ", Quote(key),
                ", so this waits until it times out")
        .Suggest(MaySuggest(findings_) ? DidYouMean(key, KeysPublishedBy(service)) : std::nullopt,
                 "write the trigger as service.job.action.key.value, and set trigger_downstreams "
                 "on that action")
        .unproven = service.empty();  // Something outside the tree may publish it.
  }

  // Mostly warnings, since a run that is started by hand publishes too.
  void CheckPublisher(const JobGraph::Action& action, const JobGraph::Wait& wait, Findings& found) {
    const JobGraph::Job& own = graph_.jobs[action.job];
    const JobGraph::Job& other = graph_.jobs[graph_.actions[*wait.publisher].job];
    if (own.disabled) return;
    if (own.kube_namespace != other.kube_namespace) {
      found
          .Report(Rule::kUnpublishedTrigger, wait.origin, other.id,
                  " sets another namespace, and an event stays in its own")
          .Help("give both jobs the same namespace")
          .unproven = own.kube_namespace.empty() || other.kube_namespace.empty();
    } else if (other.disabled && wait.event.dated()) {
      found
          .Report(Rule::kUnpublishedTrigger, wait.origin, other.id,
                  " is disabled, so this waits until it times out")
          .Help("enable that job, disable this one too, or remove the trigger")
          .unproven = true;
    } else if (const std::optional<absl::Time> run = missed_.Find(action, wait)) {
      found
          .Report(Rule::kUnpublishedTrigger, wait.origin, "no run of ", other.id,
                  " publishes this event in time for some runs, which wait until they time out")
          .Label("such as that of ", absl::FormatTime("%a %Y-%m-%d %H:%M", *run, own.zone.rules))
          .Related(other.schedule_origin, "the schedule of ", other.id)
          .Help("make the two schedules agree, wait for another date, or raise trigger_timeout")
          .unproven = true;
    }
  }

  // An action that waits behind several is told of the first.
  void Tell(const Starvation& starvation) {
    const auto is_selected = [&](size_t action) { return graph_.actions[action].selected; };
    if (std::ranges::none_of(starvation.actions, is_selected)) return;
    findings_.Add(starvation.finding);
    if (!options_.with_followers) return;
    for (std::vector<size_t> open = starvation.actions; !open.empty();) {
      const JobGraph::Action& action = graph_.actions[open.back()];
      open.pop_back();
      for (const size_t edge : action.edges_out) {
        const size_t next = graph_.edges[edge].to;
        if (told_[next] || graph_.jobs[graph_.actions[next].job].disabled) continue;
        told_[next] = true;
        open.push_back(next);
        findings_.Add(starvation.finding).subject = graph_.actions[next].subject;
      }
    }
  }

  const JobGraph& graph_;
  const TriggerOptions& options_;
  Findings& findings_;
  MissedEvents missed_;
  std::vector<bool> told_;
};

}  // namespace

void CheckTriggers(const JobGraph& graph, const TriggerOptions& options, Findings& findings) {
  TriggerChecker(graph, options, findings).Check();
}

}  // namespace tronc
