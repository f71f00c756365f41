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

JobGraph::Action ReadAction(const Service& service, const Job& job, const Action& config) {
  constexpr int64_t kDefaultTimeout = 86400;  // Tron's, in ActionRunFactory.
  const Node only_action = job.actions.size() == 1 ? job.expected_runtime : Node();
  JobGraph::Action action{
      .id = std::string(config.id),
      .subject = config.subject,
      .cleanup = config.cleanup,
      .expected_seconds = SecondsOf(config.expected_runtime.Or(only_action)),
      .trigger_timeout = SecondsOf(config.trigger_timeout).value_or(kDefaultTimeout),
      .publishes = EventsPublishedBy(service, job, config)};
  for (const EventName& event : action.publishes) {
    action.predictable = action.predictable && event.predictable();
    action.reach = std::max(action.reach, event.Reach());
  }
  for (const Node& event : config.triggered_by.items()) {
    action.waits.push_back(
        {EventName("", event, service, job, config), std::string(event.text()), event.origin()});
  }
  return action;
}

bool HasEvents(const Action& action) {
  return !action.triggered_by.empty() || action.trigger_downstreams.is_true() ||
         !action.trigger_downstreams.empty();
}

JobGraph::Job ReadJob(const Job& job) {
  return {.id = std::string(job.id),
          .subject = job.subject,
          .schedule = job.enabled.is_false() ? std::nullopt : job.times,
          .schedule_origin = job.schedule["value"].origin().Or(job.schedule.origin()),
          .zone = job.zone,
          .kube_namespace = std::string(job.kube_namespace.text()),
          .disabled = job.enabled.is_false(),
          .queueing = !job.queueing.is_false(),
          .allow_overlap = job.allow_overlap.is_true()};
}

void AddEdge(const JobGraph::Edge& edge, JobGraph& graph) {
  graph.actions[edge.from].edges_out.push_back(graph.edges.size());
  graph.actions[edge.to].edges_in.push_back(graph.edges.size());
  graph.edges.push_back(edge);
}

// `service.job.action.key`, of an event that starts with that action's id.
string_view KeyOfEvent(string_view event, string_view id) {
  return event.substr(0, event.find('.', id.size() + 1));
}

// Empty unless the name is fixed as far as its key, and every service that it may mean was read.
std::string LackingService(const JobGraph::Wait& wait, const JobGraph& graph) {
  const string_view head =
      string_view(wait.event.prefix()).substr(0, wait.event.prefix().find('{'));
  const bool is_fixed = wait.event.predictable() && !wait.event.dated();
  string_view lacking;
  for (const string_view name : ServicesNamedBy(wait.event)) {
    const auto service = graph.services.find(name);
    if (service == graph.services.end()) continue;
    if (!service->second || (!is_fixed && std::ranges::count(head.substr(name.size()), '.') < 4))
      return "";
    lacking = name;
  }
  return std::string(lacking);
}

}  // namespace

std::vector<EventName> EventsPublishedBy(const Service& service, const Job& job,
                                         const Action& action) {
  std::vector<EventName> events;
  if (action.trigger_downstreams.is_true())
    events.emplace_back(absl::StrCat(action.id, ".shortdate."), "{shortdate}", service, job,
                        action);
  Arena arena;
  for (const auto& [key, value] : action.trigger_downstreams.entries()) {
    events.emplace_back(absl::StrCat(action.id, "."),
                        arena.Text(PythonText(key), ".", value.text()), service, job, action);
  }
  return events;
}

std::vector<string_view> ServicesNamedBy(const EventName& event) {
  constexpr size_t kMostDots = 8;
  const string_view name = event.prefix();
  std::vector<string_view> names;
  for (size_t dot = name.find('.'); dot < name.find('{') && names.size() < kMostDots;
       dot = name.find('.', dot + 1))
    names.push_back(name.substr(0, dot));
  return names;
}

void JobGraph::Add(const Service& service, bool every_job) {
  services.emplace(service.name.text(), service.file.is_map() || service.file.is_null());
  for (const tronc::Job& config : service.jobs) {
    if (config.actions.empty() || !(every_job || std::ranges::any_of(config.actions, HasEvents)))
      continue;
    const size_t first = actions.size();
    Job& job = jobs.emplace_back(ReadJob(config));
    job.first_action = first;
    job.action_count = config.actions.size();
    for (const tronc::Action& action : config.actions)
      actions.emplace_back(ReadAction(service, config, action)).job = jobs.size() - 1;
    for (size_t i = 0; i < config.actions.size(); ++i) {
      for (const auto& [index, origin] : config.actions[i].dependants)
        AddEdge({.from = first + i, .to = first + index, .origin = origin}, *this);
    }
  }
}

void JobGraph::Append(JobGraph other) {
  services.merge(other.services);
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
      if (!wait.publisher) wait.lacking_service = LackingService(wait, *this);
    }
  }
}

std::vector<string_view> JobGraph::AwaitedServices(size_t first_action) const {
  std::vector<string_view> names;
  for (const Action& action : std::span(actions).subspan(first_action)) {
    for (const Wait& wait : action.waits)
      std::ranges::copy(ServicesNamedBy(wait.event), std::back_inserter(names));
  }
  return names;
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
