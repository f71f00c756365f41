// `--emit cronjob`: a job of one action, on its schedule.
#include <array>

#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/object_patch.h"
#include "compiler/targets/scheduled_pod.h"
#include "compiler/targets/workload.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr std::array kCronJobLimits = {
    kNoSsh,
    kNoLastSuccess,
    kNewDeadline,
    kNoTriggers,
    kNoAllNodes,
    kTwoHistories,
    kNoJitter,
    kNoAlerts,
    kNoOddDeadline,
    kJobBackoff,
    Limit{Feature::kDefaultQueueing, Rule::kInexactSetting,
          "a CronJob starts only the last of them, and only within an hour; use --emit auto, or "
          "set `profile: kubernetes` if that is what you expect",
          "loses runs that come due during another, which Tron queues"},
    Limit{Feature::kQueueing, Rule::kInexactSetting,
          "if several runs come due while one is still going, only the last of them starts, and "
          "only within an hour"},
    Limit{Feature::kNoQueueing, Rule::kInexactSetting,
          "any run that cannot start within a minute is dropped, whatever held it up"}};

// The controller starts the last run that it missed, even if the job was disabled then, or was due
// at another time and has run. So a run may be late only as far as its policy needs.
int LatestStart(const Job& job) {
  if (job.allow_overlap.is_true()) return 300;
  return job.queueing.is_false() ? 60 : 3600;
}

bool HasOneAction(const Job& job, Findings& findings) {
  if (job.actions.size() == 1) return true;
  if (job.actions.empty()) return false;
  const bool several = job.written_actions.size() > 1;
  findings
      .Report(Rule::kCannotEmit, job.written.KeyOrigin(several ? "actions" : "cleanup_action"),
              "has ", several ? "several actions" : "a cleanup action",
              ", but a CronJob runs only one pod")
      .AboutSubject()
      .Help("use --emit argo");
  return false;
}

Node BuildCronJob(const CompiledAction& action, const Node& schedule, const Emission& emission) {
  Arena& arena = emission.arena;
  const Job& job = *action.task.job;
  const Node metadata = ScheduleMetadata(job, emission);
  const Node pod = BuildScheduledPod(action, emission);
  const Recurrence recurrence = MapRecurrence(job, emission);

  // Kueue looks for its label on the Job.
  const Node labels =
      arena.With(metadata["labels"], {{kQueueLabel, pod["metadata"]["labels"][kQueueLabel]}});
  const Node job_template = arena.Map({{"metadata", OwnerMetadata(job, labels, emission)},
                                       {"spec", JobSpec(action.task, pod, emission)}});
  const Node spec = arena.Map({
      {"schedule", schedule},
      {"timeZone", recurrence.time_zone},
      {"suspend", recurrence.suspend},
      {"concurrencyPolicy", job.allow_overlap.is_true() ? "Allow" : "Forbid"},
      {"startingDeadlineSeconds", LatestStart(job)},
      {"successfulJobsHistoryLimit", recurrence.history},
      {"failedJobsHistoryLimit", recurrence.history},
      {"jobTemplate", ApplyJobPatch(job_template, action.task, emission)},
  });
  const Node cron_job = ApplyCronJobPatch(arena.Map({{"apiVersion", "batch/v1"},
                                                     {"kind", "CronJob"},
                                                     {"metadata", metadata},
                                                     {"spec", spec}}),
                                          job, emission);
  if (schedule.has_value()) CheckPatchedObject(cron_job, action.task, emission);
  return cron_job;
}

void EmitCronJobs(const Emission& emission) {
  for (const auto& [job, actions, run] : emission.jobs) {
    const Findings::Scope scope(emission.findings, job->subject, job->name.origin());
    const Node schedule = actions.empty() ? Node() : CronJobSchedule(actions[0].task, emission);
    if (!HasOneAction(*job, emission.findings) || actions.empty() || !actions[0].pod.has_value())
      continue;
    emission.objects.push_back({BuildCronJob(actions[0], schedule, emission), &job->subject});
  }
}

}  // namespace

const Target kCronJobTarget{
    .name = "cronjob", .limits = kCronJobLimits, .emit = EmitCronJobs, .makes_jobs = true};

}  // namespace tronc
