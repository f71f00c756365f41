// `--emit argo`: a whole job as a CronWorkflow. `--emit workflow`: one run of it, as a Workflow.
#include <array>

#include "compiler/targets/argo_pod.h"
#include "compiler/targets/argo_state.h"
#include "compiler/targets/argo_workflow.h"
#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/workload.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr std::array kArgoLimits = {kNoSsh,          kNoAllNodes,     kTwoHistories, kNoJitter,
                                    kNoAlerts,       kNoOddDeadline,  kNewDeadline,  kNoJobPatch,
                                    kNoCronJobPatch, kNoContainerName};
constexpr std::array kWorkflowLimits = {kNoJobPatch, kRunLacksCronJobPatch, kNoContainerName,
                                        kNoSsh,      kNoAllNodes,           kNoOddDeadline,
                                        kNewDeadline};

// Runs that may not overlap take turns, scheduled or not. Argo gives the lock to the highest
// priority that waits, and among equals to the oldest.
Node WithTurns(const Node& spec, const Job& job, const Node& priority, Arena& arena) {
  if (job.allow_overlap.is_true()) return spec;
  const Node mutex = arena.Map({{"name", arena.Text(ToDnsLabel(job.id))}});
  return arena.With(spec, {{"synchronization", arena.Map({{"mutexes", arena.List({mutex})}})},
                           {"priority", priority}});
}

void Emit(const char* kind, const Node& metadata, const Node& spec, const Job& job,
          const Emission& emission) {
  emission.objects.push_back({emission.arena.Map({{"apiVersion", "argoproj.io/v1alpha1"},
                                                  {"kind", kind},
                                                  {"metadata", metadata},
                                                  {"spec", spec}}),
                              &job.subject});
}

void EmitCronWorkflow(const CompiledJob& compiled, const Emission& emission) {
  // Without a deadline, Argo loses a run that comes due while its controller is down.
  constexpr int kLatestStart = 6 * 3600;
  constexpr int kLatestUnqueuedStart = 60;
  Arena& arena = emission.arena;
  const Job& job = *compiled.job;
  const GuardedSchedule schedule = ArgoSchedule(job, arena);
  const Node workflow = BuildWorkflowSpec(compiled, kArgoTarget, schedule.guard, emission);
  if (workflow.absent()) return;
  const Recurrence recurrence = MapRecurrence(job, emission);
  const bool drops = job.queueing.is_false() && !job.allow_overlap.is_true();
  const Node spec = arena.Map({
      {"schedules", schedule.lines},
      {"timezone", recurrence.time_zone},
      {"suspend", recurrence.suspend},
      {"concurrencyPolicy", drops ? "Forbid" : "Allow"},
      {"startingDeadlineSeconds", drops ? kLatestUnqueuedStart : kLatestStart},
      {"successfulJobsHistoryLimit", recurrence.history},
      {"failedJobsHistoryLimit", recurrence.history},
      {"workflowMetadata", OwnerMetadata(job, JobLabels(emission), emission)},
      {"workflowSpec", WithTurns(workflow, job, {}, arena)},
  });
  EmitLastSuccess(compiled, emission);
  Emit("CronWorkflow", ScheduleMetadata(job, emission), spec, job, emission);
}

void EmitWorkflow(const CompiledJob& compiled, const Emission& emission) {
  const Job& job = *compiled.job;
  const Node workflow = BuildWorkflowSpec(compiled, kWorkflowTarget, "", emission);
  if (workflow.absent()) return;
  // Below a scheduled run. Times of creation are too coarse to order the runs of one submission.
  const Node priority = emission.run.stamp.empty() ? Node() : Node(-emission.run.number);
  Emit("Workflow", RunMetadata(job.id, job, JobLabels(emission), emission),
       WithTurns(workflow, job, priority, emission.arena), job, emission);
}

template <void (*EmitJob)(const CompiledJob&, const Emission&)>
void EmitEach(const Emission& emission) {
  for (const CompiledJob& compiled : emission.jobs) {
    const Findings::Scope scope(emission.findings, compiled.job->subject,
                                compiled.job->name.origin());
    EmitJob(compiled, emission);
  }
}

}  // namespace

const Target kWorkflowTarget{.name = "workflow",
                             .whole_jobs = true,
                             .limits = kWorkflowLimits,
                             .emit = EmitEach<EmitWorkflow>,
                             .one_run = true,
                             .launched_pod = PredictArgoPod};

const Target kArgoTarget{.name = "argo",
                         .whole_jobs = true,
                         .limits = kArgoLimits,
                         .emit = EmitEach<EmitCronWorkflow>,
                         .launched_pod = PredictArgoPod};

}  // namespace tronc
