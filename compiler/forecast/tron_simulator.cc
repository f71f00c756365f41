#include "compiler/forecast/tron_simulator.h"

#include <algorithm>

namespace tronc {

void TronSimulator::AddJob(size_t job, std::span<const absl::Time> times, int64_t idle) {
  const JobGraph::Job& config = graph_.jobs[job];
  for (const absl::Time time : times) {
    const int64_t due = absl::ToUnixSeconds(time);
    if (due >= idle) jobs_[job].times.push_back(due);
    for (size_t i = 0; due < idle && i < config.action_count; ++i)
      Publish(config.first_action + i, due);
  }
  if (!jobs_[job].times.empty()) alarms_.push({jobs_[job].times.front(), Kind::kDue, {job}});
}

Simulation TronSimulator::RunUntil(int64_t end) && {
  while (!alarms_.empty() && alarms_.top().time < end) {
    const Alarm alarm = alarms_.top();
    alarms_.pop();
    now_ = alarm.time;
    if (alarm.kind == Kind::kEnd) OnEnd(alarm.step);
    if (alarm.kind == Kind::kTimeout) OnTimeout(alarm.step);
    if (alarm.kind == Kind::kDue) OnDue(alarm.step.run);
  }
  return std::move(result_);
}

TronSimulator::ActionState& TronSimulator::StateOf(Step step) {
  JobRun& run = runs_.at(step.run);
  return run.actions[step.action - graph_.jobs[run.job].first_action];
}

void TronSimulator::OnDue(size_t job) {
  const JobGraph::Job& config = graph_.jobs[job];
  JobState& state = jobs_[job];
  if (++state.next < state.times.size()) alarms_.push({state.times[state.next], Kind::kDue, {job}});
  if (state.active == 0 || config.allow_overlap) {
    StartRun(job, now_);
  } else if (config.queueing) {
    ++state.queued;
  } else if (window_.Contains(now_)) {
    result_.dropped += std::ranges::any_of(graph_.ActionsOf(config), &JobGraph::Action::selected);
  }
}

void TronSimulator::StartRun(size_t job, int64_t due) {
  const JobGraph::Job& config = graph_.jobs[job];
  const size_t run = next_run_++;
  ++jobs_[job].active;
  runs_[run] = {job, due, config.action_count, std::vector<ActionState>(config.action_count)};
  for (size_t i = 0; i < config.action_count; ++i) {
    const Step step{run, config.first_action + i};
    StateOf(step).prerequisites =
        std::ranges::count_if(graph_.actions[step.action].edges_in,
                              [this](size_t edge) { return !graph_.edges[edge].trigger; });
    if (!graph_.actions[step.action].cleanup) Subscribe(step);
    StartIfReady(step);
  }
}

void TronSimulator::Subscribe(Step step) {
  const JobGraph::Action& action = graph_.actions[step.action];
  const int64_t due = runs_.at(step.run).due;
  for (const JobGraph::Wait& wait : action.waits) {
    if (!IsForeseeable(wait, graph_)) continue;
    Event& event =
        events_[wait.event.Render(absl::FromUnixSeconds(due), graph_.jobs[action.job].zone.rules)];
    // The timer starts when the run is created, so it may have run out while the run was queued.
    if (event.published_at && *event.published_at <= due + action.trigger_timeout) continue;
    if (!event.published_at) event.subscribers.push_back(step);
    ++StateOf(step).events;
  }
  if (StateOf(step).events > 0)
    alarms_.push({std::max(due + action.trigger_timeout, now_), Kind::kTimeout, step});
}

void TronSimulator::StartIfReady(Step step) {
  const JobGraph::Action& action = graph_.actions[step.action];
  ActionState& state = StateOf(step);
  if (!state.waiting || state.prerequisites > 0 || state.events > 0) return;
  if (action.cleanup && runs_.at(step.run).open > 1) return;
  state.waiting = false;
  const int64_t end = now_ + action.expected_seconds.value_or(assumed_);
  alarms_.push({end, Kind::kEnd, step});
  if (action.selected && end > window_.from - kDay)
    result_.runs.push_back({step.action, {now_, end}});
}

void TronSimulator::OnEnd(Step step) {
  Publish(step.action, runs_.at(step.run).due);
  for (const size_t edge : graph_.actions[step.action].edges_out) {
    if (graph_.edges[edge].trigger) continue;
    const Step next{step.run, graph_.edges[edge].to};
    --StateOf(next).prerequisites;
    StartIfReady(next);
  }
  Close(step.run);
}

void TronSimulator::Publish(size_t action, int64_t due) {
  const JobGraph::Action& publisher = graph_.actions[action];
  for (const EventName& name : publisher.publishes) {
    Event& event =
        events_[name.Render(absl::FromUnixSeconds(due), graph_.jobs[publisher.job].zone.rules)];
    if (!event.published_at) event.published_at = now_;
    for (const Step step : std::exchange(event.subscribers, {})) {
      if (!runs_.contains(step.run)) continue;
      --StateOf(step).events;
      StartIfReady(step);
    }
  }
}

// The action fails, so all that require it never start.
void TronSimulator::OnTimeout(Step step) {
  if (!runs_.contains(step.run) || StateOf(step).events == 0) return;
  const bool counts = window_.Contains(runs_.at(step.run).due);
  size_t given_up = 0;
  for (std::vector<size_t> failed = {step.action}; !failed.empty();) {
    const size_t action = failed.back();
    failed.pop_back();
    if (!std::exchange(StateOf({step.run, action}).waiting, false)) continue;
    ++given_up;
    result_.timed_out += counts && graph_.actions[action].selected;
    for (const size_t edge : graph_.actions[action].edges_out) {
      if (!graph_.edges[edge].trigger) failed.push_back(graph_.edges[edge].to);
    }
  }
  for (; given_up > 0; --given_up) Close(step.run);
}

// One more of the run's actions is over.
void TronSimulator::Close(size_t run) {
  const size_t job = runs_.at(run).job;
  const JobGraph::Job& config = graph_.jobs[job];
  if (--runs_.at(run).open > 0)
    return StartIfReady({run, config.first_action + config.action_count - 1});
  runs_.erase(run);
  JobState& state = jobs_[job];
  --state.active;
  if (state.queued > 0) StartRun(job, state.times[state.next - state.queued--]);
}

}  // namespace tronc
