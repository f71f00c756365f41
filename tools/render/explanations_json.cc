#include "compiler/fit/obstacles.h"
#include "schema/io/writer.h"
#include "tools/host/console.h"
#include "tools/render/explanations.h"
#include "tools/render/json_values.h"

namespace tronc {
namespace {

Node DemandsJson(const std::vector<Explanation::Demand>& demands, Arena& arena) {
  return arena.ListOf(demands, [&](const Explanation::Demand& demand) {
    const bool on_label = !demand.op.empty();
    return arena.Map({{"key", on_label ? Node(demand.key) : Node()},
                      {"operator", Node(demand.op).UnlessEmpty()},
                      {"values", on_label ? arena.Strings(demand.values) : Node()},
                      {"text", demand.text},
                      {"source", demand.source},
                      {"file", demand.line.file},
                      {"line", demand.line.number}});
  });
}

Node ObstacleJson(const Fit::Obstacle& obstacle, Arena& arena) {
  const auto holder = [&](const std::pair<string_view, string_view>& pod) {
    return arena.Map({{"namespace", pod.first}, {"name", pod.second}});
  };
  const auto example = [&](const Fit::Obstacle::Example& one) {
    return arena.Map({{"node", one.node}, {"holders", arena.ListOf(one.holders, holder)}});
  };
  return arena.Map({{"reason", arena.Text(Describe(ReasonFor(obstacle)))},
                    {"nodes", CountNode(obstacle.nodes)},
                    {"examples", arena.ListOf(obstacle.examples, example)}});
}

// What an action has in common with the other pods that it starts.
Node PodJson(const PodExplanation& pod, const ClusterSnapshot& snapshot, Arena& arena) {
  static const Fit kNoFit;
  const Fit& fit = pod.fit != nullptr ? *pod.fit : kNoFit;
  std::vector<Entry> zones;
  for (const auto& [zone, count] : fit.zones) zones.push_back({zone, CountNode(count)});
  const auto source = [&](const Fit::Source& one) {
    return arena.Map({{"name", one.name},
                      {"verdict", VerdictName(one.verdict)},
                      {"instance_types", arena.Strings(one.types)},
                      {"zones", arena.Strings(one.zones)}});
  };
  const auto rejection = [&](const Fit::Rejection& one) {
    return arena.Map({{"reason", arena.Text(Describe(one.reason))},
                      {"nodes", CountNode(one.nodes)},
                      {"instance_types", arena.Strings(one.types)},
                      {"sources", arena.Strings(one.sources)}});
  };
  const auto obstacle = [&](const Fit::Obstacle& one) { return ObstacleJson(one, arena); };
  return arena.Map(
      {{"pool", pod.pool},
       {"verdict", VerdictName(pod.verdict())},
       {"requirements", DemandsJson(pod.requirements, arena)},
       {"other_needs", DemandsJson(pod.others, arena)},
       {"skipped", DemandsJson(pod.skipped, arena)},
       {"set_at", DemandsJson(pod.layered, arena).UnlessEmpty()},
       {"nodes", snapshot.nodes.empty() ? Node() : arena.Strings(snapshot.NamesOf(fit.nodes))},
       {"nodes_now",
        snapshot.nodes.empty() ? Node() : arena.Strings(snapshot.NamesOf(fit.nodes_now))},
       {"no_room_now", snapshot.nodes.empty() ? Node() : arena.ListOf(fit.crowding_now, obstacle)},
       {"zones", arena.Map(zones)},
       {"sources", arena.ListOf(fit.sources, source)},
       {"rejections", arena.ListOf(fit.rejections, rejection)},
       {"doubts", arena.ListOf(fit.doubts,
                               [&](const Reason& doubt) { return arena.Text(Describe(doubt)); })}});
}

Node TextsJson(const OtherPodExplanation::Texts& texts, Arena& arena) {
  std::vector<Entry> entries;
  for (const auto& [key, value] : texts) entries.push_back({key, value});
  return arena.Map(entries);
}

Node ContainerJson(const ContainerExplanation& container, Arena& arena) {
  return arena.Map({{"name", container.name},
                    {"init", container.init},
                    {"requests", TextsJson(container.requests, arena)},
                    {"limits", TextsJson(container.limits, arena)}});
}

Node OtherPodJson(const OtherPodExplanation& other, const ClusterSnapshot& snapshot, Arena& arena) {
  return arena.With(PodJson(other, snapshot, arena),
                    {{"namespace", other.kube_namespace},
                     {"service_account", other.service_account},
                     {"runtime_class", Node(other.runtime_class).UnlessEmpty()},
                     {"node_selector", TextsJson(other.node_selector, arena)},
                     {"requests", TextsJson(other.requests, arena)},
                     {"limits", TextsJson(other.limits, arena)},
                     {"min", other.min},
                     {"max", other.max ? Node(*other.max) : Node::Null()}});
}

Node ExplanationJson(const Explanation& action, const ClusterSnapshot& snapshot, Arena& arena) {
  std::vector<Entry> entries = {
      {"id", action.id}, {"file", action.line.file}, {"line", action.line.number}};
  for (const Entry& entry : PodJson(action, snapshot, arena).entries()) entries.push_back(entry);
  for (const OtherPodExplanation& other : action.other_pods)
    entries.push_back({other.name, OtherPodJson(other, snapshot, arena)});
  entries.push_back(
      {"containers", arena.ListOf(action.containers, [&](const ContainerExplanation& one) {
         return ContainerJson(one, arena);
       })});
  entries.push_back({"next_runs", arena.Strings(action.next_runs)});
  return arena.Map(entries);
}

string_view WorkloadStateName(WorkloadExplanation::State state) {
  using State = WorkloadExplanation::State;
  switch (state) {
    case State::kFinished:
      return "finished";
    case State::kBound:
      return "bound";
    case State::kRefused:
      return "refused";
    case State::kUnschedulable:
      return "unschedulable";
    case State::kSuspended:
      return "suspended";
    case State::kGated:
      return "gated";
    case State::kOverQuota:
      return "over-quota";
    case State::kHasRoom:
      return "has-room";
    case State::kNeedsNode:
      return "needs-node";
    case State::kNoRoom:
      return "no-room";
    case State::kUnknown:
      break;
  }
  return "unknown";
}

Node WorkloadJson(const WorkloadExplanation& workload, const ClusterSnapshot& snapshot,
                  Arena& arena) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? Node::Null() : Node(text);
  };
  const auto live = [&](const WorkloadExplanation::LivePod& pod) {
    return arena.Map({{"name", pod.name}, {"node", or_null(pod.node)}});
  };
  const auto waiting = [&](const WorkloadExplanation::WaitingContainer& container) {
    return arena.Map({{"name", container.name}, {"reason", container.reason}});
  };
  const auto diagnostic = [&](const Diagnostic& one) { return DiagnosticJson(one, arena); };
  std::vector<Entry> entries = {{"kind", workload.kind},
                                {"name", workload.name},
                                {"namespace", workload.kube_namespace},
                                {"action", or_null(workload.action)},
                                {"queue", or_null(workload.queue)},
                                {"state", WorkloadStateName(workload.state)},
                                {"pod", or_null(workload.pod)},
                                {"phase", or_null(workload.phase)},
                                {"node", or_null(workload.node)},
                                {"scheduler", or_null(workload.scheduler)},
                                {"scheduler_message", or_null(workload.scheduler_message)},
                                {"gates", arena.Strings(workload.gates)},
                                {"waiting_containers", arena.ListOf(workload.waiting, waiting)},
                                {"live_pods", arena.ListOf(workload.live_pods, live)}};
  const Node pod = PodJson(workload, snapshot, arena);
  entries.insert(entries.end(), pod.entries().begin(), pod.entries().end());
  entries.push_back({"diagnostics", arena.ListOf(workload.diagnostics, diagnostic)});
  return arena.Map(entries);
}

}  // namespace

void PrintWorkloadsJson(std::span<const WorkloadExplanation> workloads,
                        const ClusterSnapshot& snapshot) {
  Arena arena;
  const auto object = [&](const WorkloadExplanation& one) {
    return WorkloadJson(one, snapshot, arena);
  };
  std::string text;
  AppendJson(arena.Map({{"objects", arena.ListOf(workloads, object)}}), text);
  Print(text + "\n");
}

void PrintExplanationsJson(std::span<const Explanation> actions, const ClusterSnapshot& snapshot) {
  Print("{\n  \"actions\": [");
  std::string text;
  for (const Explanation& action : actions) {
    Arena arena;
    text = &action == actions.data() ? "\n    " : ",\n    ";
    AppendJson(ExplanationJson(action, snapshot, arena), text, 2);
    Print(text);
  }
  Print("\n  ]\n}\n");
}

}  // namespace tronc
