// `--emit argo`: a whole job as a CronWorkflow. `--emit workflow`: one run of it, as a Workflow.
#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "compiler/targets/argo_sharing.h"
#include "compiler/targets/argo_step.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr std::array kArgoLimits = {kNoSsh,

                                    kNoLastSuccess,
                                    kNoTriggers,
                                    kNoAllNodes,
                                    kTwoHistories,
                                    kNoJitter,
                                    kNoAlerts,
                                    kNoOddDeadline,
                                    Limit{Feature::kQueueing, Rule::kInexactSetting,
                                          "a run that comes due during another is dropped"}};

constexpr std::array kWorkflowLimits = {
    kNoSsh, kNoAllNodes, kNoOddDeadline,
    Limit{Feature::kTriggers, Rule::kInexactSetting,
          "the Workflow waits for no other job, and tells nobody when it ends"}};

constexpr string_view kEntrypoint = "all-actions";

// Argo evaluates `depends` with expr, which never reads these as names. Its built-in functions do
// give way to a step's name, and its other keywords have capitals.
constexpr std::array<string_view, 12> kExprKeywords = {
    "and", "contains", "else", "false", "if", "in", "let", "matches", "nil", "not", "or", "true"};

using StepNames = absl::flat_hash_map<string_view, Node>;

// An action keeps its name, with hyphens, unless Argo would refuse that or two would share it.
StepNames NameSteps(const Job& job, Arena& arena) {
  const auto plain = [](const Action& action) {
    return absl::AsciiStrToLower(absl::StrReplaceAll(action.name.text(), {{"_", "-"}}));
  };
  absl::flat_hash_map<std::string, int> users = {{std::string(kEntrypoint), 1}};
  absl::flat_hash_set<string_view> required;
  for (const Action& action : job.actions) {
    ++users[plain(action)];
    for (const Node& other : action.prerequisites.items()) required.insert(other.text());
  }
  StepNames names;
  for (const Action& action : job.actions) {
    const std::string name = plain(action);
    const bool breaks_depends =
        required.contains(action.name.text()) && std::ranges::count(kExprKeywords, name) > 0;
    const bool usable = !breaks_depends && users[name] == 1 && kDnsLabel.matches(name) &&
                        !absl::ascii_isdigit(name[0]);
    names[action.name.text()] =
        arena.Text(usable ? name : ToDnsLabel(absl::StrCat("run ", action.name.text())));
  }
  return names;
}

// A bare name would also let a task go on after one that was skipped.
Node DagTask(const Task& action, const absl::flat_hash_set<string_view>& present, StepNames& names,
             Arena& arena) {
  std::string depends;
  for (const Node& other : action.prerequisites.items()) {
    // What `--start-at` left out counts as done.
    if (!present.contains(other.text())) continue;
    absl::StrAppend(&depends, depends.empty() ? "" : " && ", names[other.text()].text(),
                    ".Succeeded");
  }
  const Node name = names[action.name.text()];
  return arena.Map(
      {{"name", name}, {"template", name}, {"depends", arena.Text(depends).UnlessEmpty()}});
}

// Argo wants the patch as text.
Node WithPatchAsText(const Node& owner, Arena& arena) {
  const Node& patch = owner["podSpecPatch"];
  return patch.absent() ? owner
                        : arena.With(owner, {{"podSpecPatch", arena.Text(CompactJson(patch))}});
}

void CheckStepCount(const CompiledJob& compiled, string_view kind, Findings& findings) {
  // The CRD's maxItems for `templates` is 200, and the DAG is one of them.
  constexpr size_t kMostSteps = 199;
  if (compiled.actions.size() <= kMostSteps) return;
  findings
      .Report(Rule::kCannotEmit, compiled.job->written.KeyOrigin("actions"), "has ",
              compiled.actions.size(), " actions, but a ", kind, " holds at most ", kMostSteps)
      .AboutSubject()
      .Help("split the job");
}

bool HasAllPods(const CompiledJob& compiled) {
  return std::ranges::all_of(compiled.actions,
                             [](const CompiledAction& one) { return one.pod.has_value(); });
}

Node WorkflowSpec(const CompiledJob& compiled, const Target& target, const Emission& emission) {
  Arena& arena = emission.arena;
  StepNames names = NameSteps(*compiled.job, arena);
  absl::flat_hash_set<string_view> present;
  for (const CompiledAction& step : compiled.actions) present.insert(step.task.name.text());
  std::vector<Node> tasks;
  std::vector<Node> templates(1);
  Node on_exit;
  for (const CompiledAction& step : compiled.actions) {
    const Task& action = step.task;
    templates.push_back(BuildArgoStep(step, names[action.name.text()], target, emission));
    if (action.cleanup) on_exit = names[action.name.text()];
    if (!action.cleanup) tasks.push_back(DagTask(action, present, names, arena));
  }
  // As in Tron, a failure stops only the actions that require the one that failed.
  templates[0] =
      arena.Map({{"name", kEntrypoint},
                 {"dag", arena.Map({{"failFast", false}, {"tasks", arena.List(tasks)}})}});
  const Node shared = ShareAmongSteps(std::span(templates).subspan(1), arena);
  for (Node& step : templates) step = WithPatchAsText(step, arena);

  std::vector<Entry> spec = {{"entrypoint", kEntrypoint},
                             {"onExit", on_exit},
                             {"activeDeadlineSeconds", Deadline({compiled.job->max_runtime})}};
  spec.insert(spec.end(), shared.entries().begin(), shared.entries().end());
  spec.push_back({"templates", arena.List(templates)});
  return WithPatchAsText(arena.Map(spec), arena);
}

void EmitCronWorkflows(const Emission& emission) {
  constexpr size_t kLongestWorkflowName = 52;
  Arena& arena = emission.arena;
  for (const CompiledJob& compiled : emission.jobs) {
    const Job& job = *compiled.job;
    const Findings::Scope scope(emission.findings, job.subject, job.name.origin());
    const Node schedule = CronSchedule(job, emission);
    CheckStepCount(compiled, "CronWorkflow", emission.findings);
    if (!HasAllPods(compiled)) continue;
    const Recurrence recurrence = MapRecurrence(job, emission);
    const Node spec = arena.Map({
        {"schedules", arena.List({schedule})},
        {"timezone", recurrence.time_zone},
        {"suspend", recurrence.suspend},
        {"concurrencyPolicy", recurrence.concurrency},
        {"successfulJobsHistoryLimit", recurrence.history},
        {"failedJobsHistoryLimit", recurrence.history},
        {"workflowSpec", WorkflowSpec(compiled, kArgoTarget, emission)},
    });
    emission.objects.push_back(
        {arena.Map({{"apiVersion", "argoproj.io/v1alpha1"},
                    {"kind", "CronWorkflow"},
                    {"metadata", WorkloadMetadata(job.id, kLongestWorkflowName, job,
                                                  JobLabels(emission), emission)},
                    {"spec", spec}}),
         &job.subject});
  }
}

// Runs that may not overlap take turns. Argo gives the lock to the highest priority that waits, and
// its times of creation are too coarse to tell apart the Workflows of one submission.
Node WithTurns(const Node& spec, const Job& job, const Emission& emission) {
  if (job.allow_overlap.is_true()) return spec;
  Arena& arena = emission.arena;
  const Node mutex = arena.Map({{"name", arena.Text(ToDnsLabel(job.id))}});
  return arena.With(
      spec, {{"synchronization", arena.Map({{"mutexes", arena.List({mutex})}})},
             {"priority", emission.run.stamp.empty() ? Node() : Node(-emission.run.number)}});
}

void EmitWorkflows(const Emission& emission) {
  for (const CompiledJob& compiled : emission.jobs) {
    const Job& job = *compiled.job;
    const Findings::Scope scope(emission.findings, job.subject, job.name.origin());
    CheckStepCount(compiled, "Workflow", emission.findings);
    if (!HasAllPods(compiled)) continue;
    const Node spec = WorkflowSpec(compiled, kWorkflowTarget, emission);
    emission.objects.push_back(
        {emission.arena.Map({{"apiVersion", "argoproj.io/v1alpha1"},
                             {"kind", "Workflow"},
                             {"metadata", RunMetadata(job.id, job, JobLabels(emission), emission)},
                             {"spec", WithTurns(spec, job, emission)}}),
         &job.subject});
  }
}

}  // namespace

const Target kWorkflowTarget{.name = "workflow",
                             .whole_jobs = true,
                             .limits = kWorkflowLimits,
                             .emit = EmitWorkflows,
                             .one_run = true};

const Target kArgoTarget{
    .name = "argo", .whole_jobs = true, .limits = kArgoLimits, .emit = EmitCronWorkflows};

}  // namespace tronc
