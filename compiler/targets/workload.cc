#include "compiler/targets/workload.h"

#include <algorithm>
#include <limits>

#include "compiler/kube/workload_rules.h"
#include "compiler/soa/dependencies.h"
#include "schema/kube/names.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// Kubernetes counts in 32 bits, and nobody will see the difference.
Node Capped(const Node& count) {
  return count.is_int()
             ? Node(std::min<int64_t>(count.integer(), std::numeric_limits<int32_t>::max()))
             : Node();
}

Node FailurePolicy(const Task& task, Arena& arena) {
  const Node codes =
      arena.ListOf(FinalExitCodes(*task.service), [](int64_t code) { return Node(code); });
  if (codes.empty()) return {};
  const Node exits = arena.Map({{"containerName", task.action->container_name.Or("main")},
                                {"operator", "In"},
                                {"values", codes}});
  return arena.Map(
      {{"rules", arena.List({arena.Map({{"action", "FailJob"}, {"onExitCodes", exits}})})}});
}

// For each action that has to wait for a selected one, that selected one.
absl::flat_hash_map<const Subject*, const Task*> FindWaiters(const CompiledJob& job) {
  const std::span<const Action> actions = job.job->actions;
  absl::flat_hash_map<const Subject*, const Task*> waiters;
  for (const CompiledAction& first : job.actions) {
    const Task* awaited = &first.task;
    if (const Action& last = actions.back(); last.cleanup && !awaited->cleanup)
      waiters.emplace(&last.subject, awaited);
    VisitDependants(*job.job, *awaited->action, [&](const Action& next) {
      return waiters.emplace(&next.subject, awaited).second;
    });
  }
  return waiters;
}

}  // namespace

Node WorkloadMetadata(string_view full_name, size_t longest, const Job& job, const Node& labels,
                      const Emission& emission) {
  Arena& arena = emission.arena;
  const Node owner = OwnerMetadata(job, labels, emission);
  return arena.Map({{"name", arena.Text(ToDnsLabel(full_name, longest)).At(job.name.origin())},
                    {"namespace", emission.run.kube_namespace},
                    {"labels", owner["labels"]},
                    {"annotations", owner["annotations"]}});
}

Node ScheduleMetadata(const Job& job, const Emission& emission) {
  // Both controllers add 11 characters to name each run.
  constexpr size_t kLongestName = 52;
  const Node metadata = WorkloadMetadata(job.id, kLongestName, job, JobLabels(emission), emission);
  return emission.arena.With(metadata, {{"name", job.object_name.Or(metadata["name"])}});
}

Node OwnerMetadata(const Job& job, const Node& labels, const Emission& emission) {
  Arena& arena = emission.arena;
  const auto text = [&](string_view key) {
    return job.monitoring[key].is_string() ? job.monitoring[key].UnlessEmpty() : Node();
  };
  Node team = text("team");
  if (!kLabelValue.matches(team.text())) team = arena.Text(ToDnsLabel(team.text()));
  return arena.Map({{"labels", arena.With(labels, {{kTeamLabel, team}})},
                    {"annotations", arena.Map({{emission.service.profile->annotations.job, job.id},
                                               {"tronc/runbook", text("runbook")}})}});
}

Node PodTemplate(const Node& pod, std::initializer_list<Entry> labels, Arena& arena) {
  const Node& metadata = pod["metadata"];
  return arena.Map(
      {{"metadata", arena.With(metadata, {{"name", {}},
                                          {"namespace", {}},
                                          {"labels", arena.With(metadata["labels"], labels)}})},
       {"spec", pod["spec"]}});
}

std::vector<int64_t> FinalExitCodes(const Service& service) {
  const Node& written = service.master.final_exit_codes;
  std::vector<int64_t> codes = {written.integer()};
  for (const Node& code : written.items()) codes.push_back(code.integer());
  // Tron has negative codes of its own.
  std::erase_if(codes, [](int64_t code) { return code < 1 || code > 255; });
  std::ranges::sort(codes);
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

Node RunMetadata(string_view id, const Job& job, const Node& labels, const Emission& emission) {
  // Both controllers put the name in a label of each pod.
  constexpr size_t kLongestRunName = 63;
  const Run& run = emission.run;
  const std::string name = run.stamp.empty() ? absl::StrCat(id, ".", run.number, ".", run.suffix)
                                             : StampedName(id, run, kLongestRunName);
  return WorkloadMetadata(name, kLongestRunName, job, labels, emission);
}

void CheckAllCanStart(const CompiledJob& job, Rule rule, string_view objects, Findings& findings) {
  if (job.actions.size() < 2) return;
  const auto waiters = FindWaiters(job);
  for (const CompiledAction& compiled : job.actions) {
    const Task& task = compiled.task;
    const auto found = waiters.find(task.subject);
    if (found == waiters.end() || !task.has_pod || !found->second->has_pod) continue;
    const Findings::Scope scope(findings, *task.subject, task.name.origin());
    findings
        .Report(rule, task.prerequisites_key, "must run after ", found->second->id, ", but ",
                objects, " all start at once")
        .AboutSubject()
        .Help("select one action at a time, or use --emit workflow");
    return;  // The rest of the job needs the same remedy.
  }
}

Node JobLabels(const Emission& emission) {
  const Node& service = emission.service.name;
  return emission.arena.Map({{"app.kubernetes.io/managed-by", "tronc"},
                             {emission.service.profile->labels.service,
                              kLabelValue.matches(service.text()) ? service : Node()}});
}

Node Deadline(std::initializer_list<Node> durations) {
  std::optional<int64_t> shortest;
  for (const Node& duration : durations) {
    // Tron takes a limit of zero as none.
    if (const int64_t seconds = ParseDuration(duration.text()).value_or(0); seconds > 0)
      shortest = std::min(shortest.value_or(seconds), seconds);
  }
  return shortest ? Capped(*shortest) : Node();
}

Node JobSpec(const Task& task, const Node& pod_template, const Emission& emission) {
  const Findings::Scope scope(emission.findings, *task.subject, task.name.origin());
  Refusals refusals(emission.findings);
  if (!task.patches.empty())
    CheckJobRestarts(emission.arena.Map({{"template", pod_template}}), refusals);
  const bool retried = task.retries.integer() > 0;
  // The API server takes a failure policy only for pods that are not restarted in place.
  const bool has_policy = retried && pod_template["spec"]["restartPolicy"].text() == "Never";
  return emission.arena.Map(
      {{"backoffLimit", Capped(task.retries).Or(0)},
       // By default a retry would start while the pod before it is still ending.
       {"podReplacementPolicy", retried ? Node("Failed") : Node()},
       {"podFailurePolicy", has_policy ? FailurePolicy(task, emission.arena) : Node()},
       {"activeDeadlineSeconds", Deadline({task.job->max_runtime, task.max_runtime})},
       {"template", WithContainerName(pod_template, task, emission.arena)}});
}

Recurrence MapRecurrence(const Job& job, const Emission& emission) {
  return {.time_zone = emission.arena.Text(job.cron_line.has_value() && job.time_zone.has_value()
                                               ? job.zone.name
                                               : job.zone.current_name),
          .suspend = job.enabled.is_false() || job.schedule.absent(),

          .history = Capped(job.run_limit)};
}

}  // namespace tronc
