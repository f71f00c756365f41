#include "compiler/diff/departure.h"

#include <algorithm>

#include "compiler/report/location.h"

namespace tronc {
namespace {

using JobKey = std::pair<string_view, string_view>;  // Its service and its name.

class DepartureJudge {
 public:
  DepartureJudge(const JobGraph& graph, Diff& diff) : graph_(graph), diff_(diff) {
    for (ActionDiff& action : diff.actions) {
      if (action.after && !action.job.empty())
        jobs_[{action.service, action.job}].push_back(&action);
    }
  }

  void Judge() {
    BlockTiedJobs();
    NoteOutsideEvents();
    for (const auto& [key, actions] : jobs_) {
      const std::optional<size_t> error = FirstError(actions);
      const std::optional<size_t> cause = error ? error : First(actions, &ActionDiff::new_warnings);
      for (ActionDiff* action : actions) {
        action->readiness = error   ? Readiness::kBlocked
                            : cause ? Readiness::kChanged
                                    : Readiness::kReady;
        if (cause) action->cause = diff_.faults[*cause].message;
      }
    }
  }

 private:
  using Actions = std::vector<ActionDiff*>;
  using Faults = std::vector<size_t> ActionDiff::*;

  static std::optional<size_t> First(const Actions& actions, Faults kind) {
    for (const ActionDiff* action : actions) {
      if (!(action->*kind).empty()) return (action->*kind).front();
    }
    return std::nullopt;
  }

  static std::optional<size_t> FirstError(const Actions& actions) {
    const std::optional<size_t> error = First(actions, &ActionDiff::new_faults);
    return error ? error : First(actions, &ActionDiff::old_faults);
  }

  // Null if the job is not selected.
  Actions* Find(size_t job) {
    const Subject& subject = graph_.jobs[job].subject;
    const auto found = jobs_.find({subject.service, subject.job});
    return found != jobs_.end() ? &found->second : nullptr;
  }

  void Add(const Actions& actions, Severity severity, Origin origin, std::string message,
           std::string help) {
    const bool is_error = severity == Severity::kError;
    for (ActionDiff* action : actions) {
      (is_error ? action->new_faults : action->new_warnings).push_back(diff_.faults.size());
      action->status = ActionDiff::Status::kChanged;
      action->regression = action->regression || is_error || diff_.strict;
    }
    Diagnostic& fault = diff_.faults.emplace_back();
    fault.rule = std::string(Describe(Rule::kCrossJobTrigger).id);
    fault.severity = severity;
    fault.message = std::move(message);
    fault.location = Locate(origin);
    fault.help = {std::move(help)};
  }

  void BlockTiedJobs() {
    std::vector<size_t> open;
    std::vector<bool> stays(graph_.jobs.size());
    for (size_t job = 0; job < stays.size(); ++job) {
      const Actions* actions = Find(job);
      stays[job] = actions == nullptr || FirstError(*actions).has_value();
      if (stays[job]) open.push_back(job);
    }
    while (!open.empty()) {
      const size_t job = open.back();
      open.pop_back();
      for (const JobGraph::Edge* edge : TriggersOf(graph_.jobs[job])) {
        const size_t from = graph_.actions[edge->from].job;
        const size_t other = from == job ? graph_.actions[edge->to].job : from;
        if (stays[other]) continue;
        stays[other] = true;
        open.push_back(other);
        Add(*Find(other), Severity::kError, edge->origin,
            absl::StrCat("a trigger ties ", graph_.jobs[other].id, " to ", graph_.jobs[job].id,
                         Find(job) == nullptr ? ", which is not selected" : ", which is blocked"),
            "move the jobs that triggers tie together at one time");
      }
    }
  }

  std::vector<const JobGraph::Edge*> TriggersOf(const JobGraph::Job& job) const {
    std::vector<const JobGraph::Edge*> triggers;
    for (const JobGraph::Action& action : graph_.ActionsOf(job)) {
      for (const auto* edges : {&action.edges_in, &action.edges_out}) {
        for (const size_t edge : *edges) {
          if (graph_.edges[edge].trigger) triggers.push_back(&graph_.edges[edge]);
        }
      }
    }
    return triggers;
  }

  void NoteOutsideEvents() {
    for (const JobGraph::Action& action : graph_.actions) {
      const Actions* actions = Find(action.job);
      for (const JobGraph::Wait& wait : action.waits) {
        if (actions == nullptr || wait.publisher) continue;
        Add(*actions, Severity::kWarning, wait.origin,
            "no job of the tree publishes this event, and `tronctl publish` will not reach it",
            "have its publisher write the event's ConfigMap");
      }
    }
  }

  const JobGraph& graph_;
  Diff& diff_;
  std::map<JobKey, Actions> jobs_;
};

}  // namespace

void JudgeDeparture(const JobGraph& graph, Diff& diff) { DepartureJudge(graph, diff).Judge(); }

}  // namespace tronc
