// The jobs of one cluster, reduced to when they run and what they wait for.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/graph/event_name.h"
#include "compiler/soa/service.h"

namespace tronc {

// Jobs and actions refer to each other by their index here.
struct JobGraph {
  struct Wait {
    EventName event;
    std::string written;
    Origin origin;
    std::optional<size_t> publisher;  // Nothing if no action of the tree publishes such events.
    // Then: the service of the tree that it names, which is known to lack such an action.
    std::string lacking_service;
  };

  struct Action {
    std::string id;
    Subject subject;
    size_t job = 0;
    bool cleanup = false;
    bool selected = false;
    std::optional<int64_t> expected_seconds;
    int64_t trigger_timeout = 0;  // In seconds from when the job is due.
    std::vector<EventName> publishes;
    bool predictable = true;  // All of those are.
    absl::Duration reach;     // The longest of theirs.
    std::vector<Wait> waits;
    std::vector<size_t> edges_in;
    std::vector<size_t> edges_out;
  };

  struct Job {
    std::string id;
    Subject subject;
    std::optional<Schedule> schedule;  // Nothing if it is disabled, or has a fault.
    Origin schedule_origin;
    TimeZone zone;
    std::string kube_namespace;  // If it has its own.
    bool disabled = false;
    bool queueing = true;
    bool allow_overlap = false;
    size_t first_action = 0;
    size_t action_count = 0;  // The cleanup action is last.
  };

  // `from` runs first.
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    bool trigger = false;
    bool same_date = true;  // False if an earlier run of `from` may do.
    Origin origin;
  };

  // Adds the jobs of a service, with the edges of their `requires`. Unless `every_job` is set, only
  // those that publish or await an event.
  void Add(const Service& service, bool every_job);
  void Append(JobGraph other);
  // Call it once every service is there.
  void LinkTriggers();

  std::span<const Action> ActionsOf(const Job& job) const {
    return std::span(actions).subspan(job.first_action, job.action_count);
  }
  // Those that may publish what the actions from that index on wait for. They may repeat.
  std::vector<string_view> AwaitedServices(size_t first_action = 0) const;
  bool HasTriggerEdge(const Job& job) const;
  // How long a run takes if no trigger delays it. An action that does not say lasts `assumed`.
  int64_t CriticalPath(const Job& job, int64_t assumed) const;

  std::map<std::string, bool, std::less<>> services;  // Whether each could be read.
  std::vector<Job> jobs;
  std::vector<Action> actions;
  std::vector<Edge> edges;
};

// Those that may publish the event. A service's name may have dots, so any dot may end it.
std::vector<string_view> ServicesNamedBy(const EventName& event);

}  // namespace tronc
