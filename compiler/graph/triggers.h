#pragma once

// The rules about events: each is an action that would wait until it times out.

#include <set>
#include <string>

#include "compiler/graph/job_graph.h"
#include "schema/base/finding.h"

namespace tronc {

// A finding, with the actions that it holds up itself.
struct Starvation {
  Finding finding;
  std::vector<size_t> actions;
};

struct TriggerOptions {
  bool whole_tree = false;      // A service that the graph lacks does not exist.
  bool with_followers = false;  // Each finding is about all the actions behind it too.
  std::set<std::string, std::less<>> removed;  // Services that were there before a change.
};

// For the selected actions of a linked graph.
void CheckTriggers(const JobGraph& graph, const TriggerOptions& options, Findings& findings);

// trigger_cycles.cc: actions that wait for each other's run of the same date. A cycle that passes
// through an earlier date, as with {shortdate-1}, is sound.
std::vector<Starvation> FindTriggerCycles(const JobGraph& graph);

// missed_events.cc: compares schedules. Equal pairs are compared once.
class MissedEvents {
 public:
  explicit MissedEvents(const JobGraph& graph) : graph_(graph) {}

  // A run of the waiting action for which no scheduled run publishes the event in time.
  std::optional<absl::Time> Find(const JobGraph::Action& waiter, const JobGraph::Wait& wait);

 private:
  const JobGraph& graph_;
  std::map<std::string, std::optional<absl::Time>> known_;
};

}  // namespace tronc
