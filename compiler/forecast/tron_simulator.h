#pragma once

#include <queue>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/forecast/simulation.h"

namespace tronc {

// Tron's JobScheduler, JobRun and EventBus, for actions that succeed and last as long as expected.
class TronSimulator {
 public:
  TronSimulator(const JobGraph& graph, Interval window, int64_t assumed)
      : graph_(graph), window_(window), assumed_(assumed), jobs_(graph.jobs.size()) {}

  // The job is due at these times. Its runs before `idle` are over, and have published their
  // events.
  void AddJob(size_t job, std::span<const absl::Time> times, int64_t idle);
  Simulation RunUntil(int64_t end) &&;

 private:
  struct JobState {
    std::vector<int64_t> times;
    size_t next = 0;    // The first time that has not come.
    size_t queued = 0;  // Of those just before it.
    size_t active = 0;
  };
  struct ActionState {
    uint32_t prerequisites = 0;  // Those that it still waits for.
    uint32_t events = 0;
    bool waiting = true;
  };
  struct JobRun {
    size_t job = 0;
    int64_t due = 0;
    size_t open = 0;  // The actions that have neither ended nor been given up.
    std::vector<ActionState> actions;
  };
  // An action of a run, by its index in the graph.
  struct Step {
    size_t run = 0;
    size_t action = 0;
    auto operator<=>(const Step&) const = default;
  };
  struct Event {
    std::optional<int64_t> published_at;
    std::vector<Step> subscribers;
  };

  // What ends at a moment makes way for what is due at it.
  enum class Kind : uint8_t { kEnd, kTimeout, kDue };
  struct Alarm {
    int64_t time = 0;
    Kind kind = Kind::kEnd;
    Step step;  // For kDue, `run` is the job.
    auto operator<=>(const Alarm&) const = default;
  };

  ActionState& StateOf(Step step);
  void OnDue(size_t job);
  void StartRun(size_t job, int64_t due);
  void Subscribe(Step step);
  void StartIfReady(Step step);
  void OnEnd(Step step);
  void Publish(size_t action, int64_t due);
  void OnTimeout(Step step);
  void Close(size_t run);

  const JobGraph& graph_;
  const Interval window_;
  const int64_t assumed_;
  int64_t now_ = 0;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  std::vector<JobState> jobs_;
  absl::flat_hash_map<size_t, JobRun> runs_;  // The active ones, by number.
  size_t next_run_ = 0;
  absl::flat_hash_map<std::string, Event> events_;
  Simulation result_;
};

}  // namespace tronc
