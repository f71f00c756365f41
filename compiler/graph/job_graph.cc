#include "compiler/graph/job_graph.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

std::optional<int64_t> SecondsOf(const Node& written) {
  constexpr int64_t kMost = int64_t{10} * 366 * 86400;  // So that no sum overflows.
  const std::optional<int64_t> seconds = ParseDuration(written.text());
  return seconds ? std::optional(std::min(*seconds, kMost)) : std::nullopt;
}

std::vector<EventName> EventsPublishedBy(const Task& task) {
  std::vector<EventName> events;
  if (task.trigger_downstreams.is_true())
    events.emplace_back(absl::StrCat(task.id, ".shortdate."), "{shortdate}", task);
  for (const auto& [key, value] : task.trigger_downstreams.entries())
    events.emplace_back(absl::StrCat(task.id, ".", PythonText(key), "."), value, task);
  return events;
}

JobGraph::Action ReadAction(const CompiledAction& compiled, const ClusterContext& context) {
  constexpr int64_t kDefaultTimeout = 86400;  // Tron's, in ActionRunFactory.
  const Task& task = compiled.task;
  const Node only_action = task.job->actions.size() == 1 ? task.job->expected_runtime : Node();
  JobGraph::Action action{
      .id = std::string(task.id),
      .subject = *task.subject,
      .cleanup = task.cleanup,
      .expected_seconds = SecondsOf(task.expected_runtime.Or(only_action)),
      .trigger_timeout = SecondsOf(task.trigger_timeout).value_or(kDefaultTimeout),
      .publishes = EventsPublishedBy(task),
      .pool = std::string(PoolOf(compiled, context)),
      .loads = LoadsOf(compiled, context)};
  for (const EventName& event : action.publishes) {
    action.predictable = action.predictable && event.predictable();
    action.reach = std::max(action.reach, event.Reach());
  }
  for (const Node& event : task.triggered_by.items())
    action.waits.push_back({EventName("", event, task), std::string(event.text()), event.origin()});
  return action;
}

JobGraph::Job ReadJob(const Job& job) {
  return {.id = std::string(job.id),
          .subject = job.subject,
          .schedule = job.enabled.is_false() ? std::nullopt : job.times,
          .schedule_origin = job.schedule["value"].origin().Or(job.schedule.origin()),
          .zone = job.zone,
          .queueing = !job.queueing.is_false(),
          .allow_overlap = job.allow_overlap.is_true()};
}

void AddEdge(const JobGraph::Edge& edge, JobGraph& graph) {
  graph.actions[edge.from].edges_out.push_back(graph.edges.size());
  graph.actions[edge.to].edges_in.push_back(graph.edges.size());
  graph.edges.push_back(edge);
}

// The job's actions are the last of the graph.
void AddPrerequisites(const CompiledJob& job, JobGraph& graph) {
  const size_t first = graph.actions.size() - job.actions.size();
  absl::flat_hash_map<string_view, size_t> indexes;
  for (size_t i = 0; i < job.actions.size(); ++i) {
    if (!job.actions[i].task.cleanup) indexes.emplace(job.actions[i].task.name.text(), first + i);
  }
  for (size_t i = 0; i < job.actions.size(); ++i) {
    if (job.actions[i].task.cleanup) continue;
    for (const Node& name : job.actions[i].task.prerequisites.items()) {
      if (const auto found = indexes.find(name.text()); found != indexes.end())
        AddEdge({.from = found->second, .to = first + i, .origin = name.origin()}, graph);
    }
  }
}

// `service.job.action.key`, of an event that starts with that action's id.
string_view KeyOfEvent(string_view event, string_view id) {
  return event.substr(0, event.find('.', id.size() + 1));
}

}  // namespace

void JobGraph::Add(std::span<const CompiledJob> compiled, const ClusterContext& context) {
  for (const CompiledJob& one : compiled) {
    if (one.actions.empty()) continue;
    Job& job = jobs.emplace_back(ReadJob(*one.job));
    job.first_action = actions.size();
    job.action_count = one.actions.size();
    for (const CompiledAction& action : one.actions)
      actions.emplace_back(ReadAction(action, context)).job = jobs.size() - 1;
    AddPrerequisites(one, *this);
  }
}

void JobGraph::Append(JobGraph other) {
  const size_t first_job = jobs.size();
  const size_t first_action = actions.size();
  for (Job& job : other.jobs) jobs.emplace_back(std::move(job)).first_action += first_action;
  for (Action& action : other.actions) {
    action.job += first_job;
    action.edges_in.clear();
    action.edges_out.clear();
    actions.push_back(std::move(action));
  }
  for (Edge edge : other.edges) {
    edge.from += first_action;
    edge.to += first_action;
    AddEdge(edge, *this);
  }
}

void JobGraph::LinkTriggers() {
  absl::flat_hash_map<string_view, std::pair<size_t, const EventName*>> publishers;
  for (size_t i = 0; i < actions.size(); ++i) {
    for (const EventName& event : actions[i].publishes)
      publishers.try_emplace(KeyOfEvent(event.prefix(), actions[i].id), i, &event);
  }
  for (size_t i = 0; i < actions.size(); ++i) {
    for (Wait& wait : actions[i].waits) {
      // A service's name may have dots, so any of them may end the key.
      const string_view name = wait.event.prefix();
      for (size_t dot = name.find('.'); dot != string_view::npos && !wait.publisher;
           dot = name.find('.', dot + 1)) {
        const auto found = publishers.find(name.substr(0, dot));
        if (found == publishers.end()) continue;
        const auto [from, published] = found->second;
        wait.publisher = from;
        AddEdge({from, i, true, wait.event.IsNoEarlierThan(*published), wait.origin}, *this);
      }
    }
  }
}

bool JobGraph::HasTriggerEdge(const Job& job) const {
  const auto is_trigger = [this](size_t edge) { return edges[edge].trigger; };
  return std::ranges::any_of(ActionsOf(job), [&](const Action& action) {
    return std::ranges::any_of(action.edges_in, is_trigger) ||
           std::ranges::any_of(action.edges_out, is_trigger);
  });
}

int64_t JobGraph::CriticalPath(const Job& job, int64_t assumed) const {
  const std::span<const Action> own = ActionsOf(job);
  const auto is_prerequisite = [this](size_t edge) { return !edges[edge].trigger; };
  std::vector<int64_t> starts(own.size());
  std::vector<ptrdiff_t> blockers(own.size());
  std::vector<size_t> ready;
  for (size_t i = 0; i < own.size(); ++i) {
    blockers[i] = std::ranges::count_if(own[i].edges_in, is_prerequisite);
    if (blockers[i] == 0 && !own[i].cleanup) ready.push_back(i);
  }
  int64_t longest = 0;
  while (!ready.empty()) {
    const size_t i = ready.back();
    ready.pop_back();
    const int64_t end = starts[i] + own[i].expected_seconds.value_or(assumed);
    longest = std::max(longest, end);
    for (const size_t edge : own[i].edges_out) {
      if (!is_prerequisite(edge)) continue;
      const size_t next = edges[edge].to - job.first_action;
      starts[next] = std::max(starts[next], end);
      if (--blockers[next] == 0) ready.push_back(next);
    }
  }
  return longest + (own.back().cleanup ? own.back().expected_seconds.value_or(assumed) : 0);
}

}  // namespace tronc
