// `--emit pod`: one attempt of each action, as Tron would launch it.
#include <array>

#include "compiler/targets/target.h"
#include "compiler/targets/workload.h"
#include "schema/base/flag_sources.h"

namespace tronc {
namespace {

constexpr std::array kPodLimits = {
    kSshIsLeftOut, kRunLacksCronJobPatch,
    Limit{Feature::kJobPatch, Rule::kInexactSetting, "a Pod has no Job, so the patch is left out"}};

// In a config these are for whatever launches the Pod, but an override would reach nothing.
void RefuseLaunchersOverrides(const Task& task, Findings& findings) {
  const Action& action = *task.action;
  if (!action.overridden) return;
  const Findings::Scope scope(findings, *task.subject, task.name.origin());
  for (const Node& value : {action.retries, action.retries_delay, action.max_runtime}) {
    if (!IsFromWith(value.origin())) continue;
    findings.Report(Rule::kIgnoredKey, value.origin(), "a Pod is one attempt, with no deadline")
        .Help("use --emit job or --emit workflow");
  }
}

void EmitPods(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    if (emission.together) CheckAllCanStart(job, Rule::kInexactSetting, "Pods", emission.findings);
    for (const auto& [task, pod, pods] : job.actions) {
      RefuseLaunchersOverrides(task, emission.findings);
      if (pod.has_value())
        emission.objects.push_back({WithContainerName(pod, task, emission.arena), task.subject});
    }
  }
}

void WarnOfOverlap(const Emission& emission, std::span<const Run> runs, size_t /*first*/) {
  const Job& job = *emission.jobs.front().job;
  if (runs.size() < 2 || job.allow_overlap.is_true()) return;
  emission.findings
      .Report(Rule::kInexactSetting, {},
              "may not overlap itself, but the Pods of its runs all start at once")
      .AboutSubject()
      .Help("use --emit job or --emit workflow, whose runs take turns");
}

}  // namespace

const Target kPodTarget{.name = "pod",
                        .limits = kPodLimits,
                        .emit = EmitPods,
                        .one_run = true,
                        .join_runs = WarnOfOverlap};

}  // namespace tronc
