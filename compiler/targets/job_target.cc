// `--emit job`: one run of each action, with its retries.
#include <algorithm>
#include <array>

#include "absl/strings/str_replace.h"
#include "compiler/targets/object_patch.h"
#include "compiler/targets/termination.h"
#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr std::array kJobLimits = {kSshIsLeftOut,
                                   kRunLacksCronJobPatch,
                                   kJobBackoff,
                                   kNoOddDeadline,
                                   kNewDeadline,
                                   kNoAllNodes,
                                   Limit{Feature::kTriggers, Rule::kInexactSetting,
                                         "the Job starts at once, and tells nobody when it ends"}};

// Every node has the same operating system, so the scheduler holds the pod back while any other of
// its action lives, such as that of a scheduled run.
Node WithTurnTaking(const Node& pod, const Task& task, Arena& arena) {
  constexpr string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  const Profile::Labels& keys = task.service->profile->labels;
  const Node& labels = pod["metadata"]["labels"];
  const Node own =
      arena.Map({{keys.service, labels[keys.service]}, {keys.instance, labels[keys.instance]}});
  const Node affinity = pod["spec"]["affinity"].Or(Node::Map({}));
  const Node apart = affinity["podAntiAffinity"].Or(Node::Map({}));
  std::vector<Node> terms(apart[kRequired].items().begin(), apart[kRequired].items().end());
  terms.push_back(arena.Map(
      {{"labelSelector", arena.Map({{"matchLabels", own}})}, {"topologyKey", "kubernetes.io/os"}}));
  const Node joined = arena.With(
      affinity, {{"podAntiAffinity", arena.With(apart, {{kRequired, arena.List(terms)}})}});
  return arena.With(pod, {{"spec", arena.With(pod["spec"], {{"affinity", joined}})}});
}

Node BuildJob(const CompiledAction& action, const Emission& emission) {
  Arena& arena = emission.arena;
  const Task& task = action.task;
  Node pod = action.pod;
  if (const Node main = MainContainer(pod); !HasPatchedCommand(main, task))
    pod = WithMainContainer(pod, WithScript(main, ForwardTermScript(task, "\"$1\""), arena), arena);
  // The pods of one Job must not keep each other out.
  if (!emission.run.stamp.empty() && !task.job->allow_overlap.is_true() &&
      task.action->job_patch["spec"]["parallelism"].integer() <= 1)
    pod = WithTurnTaking(pod, task, arena);
  const Node metadata = RunMetadata(task.id, *task.job, pod["metadata"]["labels"], emission);
  const Node patched =
      ApplyJobPatch(arena.Map({{"apiVersion", "batch/v1"},
                               {"kind", "Job"},
                               {"metadata", metadata},
                               {"spec", JobSpec(task, PodTemplate(pod, {}, arena), emission)}}),
                    task, emission);
  const Node job = arena.With(
      patched,
      {{"metadata", arena.With(patched["metadata"], {{"name", metadata["name"]},
                                                     {"namespace", metadata["namespace"]}})}});
  CheckPatchedObject(job, task, emission);
  return job;
}

void EmitJobs(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    if (emission.together) CheckAllCanStart(job, Rule::kCannotEmit, "Jobs", emission.findings);
    for (const CompiledAction& action : job.actions) {
      if (action.pod.has_value())
        emission.objects.push_back({BuildJob(action, emission), action.task.subject});
    }
  }
}

// A pod that takes its run's number and command from its arguments, by its index.
Node IndexedPod(std::span<const Node> jobs, std::span<const Run> runs, const Task& task,
                Arena& arena) {
  std::vector<Node> args;
  for (size_t i = 0; i < runs.size(); ++i) {
    const Node number = arena.Text(runs[i].number);
    const string_view command =
        MainContainer(jobs[i]["spec"]["template"])["args"].items()[0].text();
    args.push_back(number);
    args.push_back(arena.Text(
        absl::StrReplaceAll(command, {{"$$", "$$"}, {"$(TRON_RUN_NUM)", number.text()}})));
  }
  const Node& spec = jobs[0]["spec"];
  const std::string script =
      absl::StrCat("shift $((2 * JOB_COMPLETION_INDEX))\nexport TRON_RUN_NUM=$1\n",
                   ForwardTermScript(task, "\"$2\""));
  const Node main = arena.With(WithScript(MainContainer(spec["template"]), script, arena),
                               {{"args", arena.List(args)}});
  Node pod = WithMainContainer(spec["template"], main, arena);
  // The Job's own deadline would be for all the runs together.
  if (const Node& deadline = spec["activeDeadlineSeconds"]; !deadline.absent())
    pod =
        arena.With(pod, {{"spec", arena.With(pod["spec"], {{"activeDeadlineSeconds", deadline}})}});
  return PodTemplate(pod, {{task.service->profile->labels.run_number, {}}}, arena);
}

// One Indexed Job in place of a Job for each run. The controller takes the lowest index first.
Node JoinJobs(std::span<const Node> jobs, std::span<const Run> runs, const Task& task,
              const Emission& emission) {
  // A pod's host name is its Job's name and its index.
  constexpr size_t kLongestName = 58;
  Arena& arena = emission.arena;
  const Node& spec = jobs[0]["spec"];
  const Node pod = IndexedPod(jobs, runs, task, arena);
  const Node rules = arena.ListOf(spec["podFailurePolicy"]["rules"].items(), [&](const Node& rule) {
    return arena.With(rule, {{"action", "FailIndex"}});
  });
  Run all = runs.front();
  absl::StrAppend(&all.stamp, "-", runs.back().stamp);
  const Node metadata = arena.With(
      jobs[0]["metadata"],
      {{"name", arena.Text(StampedName(task.id, all, kLongestName)).At(task.job->name.origin())},
       {"labels", OwnerMetadata(*task.job, pod["metadata"]["labels"], emission)["labels"]}});
  return arena.With(
      jobs[0],
      {{"metadata", metadata},
       {"spec",
        arena.Map({{"completionMode", "Indexed"},
                   {"completions", static_cast<int64_t>(runs.size())},
                   {"parallelism", 1},
                   {"backoffLimitPerIndex", spec["backoffLimit"]},
                   {"podReplacementPolicy", "Failed"},
                   {"podFailurePolicy", rules.empty() ? Node() : arena.Map({{"rules", rules}})},
                   {"template", pod}})}});
}

// Whether its runs differ only in a shell command, and its Job is tronc's own.
bool CanJoin(const CompiledAction& action) {
  const Task& task = action.task;
  return !HasPatchedCommand(MainContainer(action.pod), task) && !task.has_texts_to_fill &&
         task.action->job_patch.absent() && task.action->container_name.absent() &&
         action.pod["spec"]["restartPolicy"].text() == "Never";
}

void PutRunsInOrder(const Emission& emission, std::span<const Run> runs, size_t first) {
  const CompiledJob& job = emission.jobs.front();
  if (runs.size() < 2 || job.job->allow_overlap.is_true()) return;
  const std::vector<Object> each(emission.objects.begin() + static_cast<ptrdiff_t>(first),
                                 emission.objects.end());
  emission.objects.resize(first);
  for (const CompiledAction& action : job.actions) {
    if (!action.pod.has_value()) continue;
    const Task& task = action.task;
    std::vector<Node> jobs;
    for (const Object& one : each) {
      if (one.subject == task.subject) jobs.push_back(one.node);
    }
    if (CanJoin(action)) {
      jobs = {JoinJobs(jobs, runs, task, emission)};
    } else {
      emission.findings
          .Report(Rule::kInexactSetting, task.name.origin(),
                  "the runs' Jobs are all made at once, and may start in any order")
          .Help("if the order matters, use --emit workflow, or submit one run at a time");
    }
    for (const Node& one : jobs) emission.objects.push_back({one, task.subject});
  }
}

}  // namespace

const Target kJobTarget{.name = "job",
                        .limits = kJobLimits,
                        .emit = EmitJobs,
                        .one_run = true,
                        .makes_jobs = true,
                        .join_runs = PutRunsInOrder};

}  // namespace tronc
