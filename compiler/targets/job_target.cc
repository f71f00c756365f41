// `--emit job`: one run of each action, with its retries.
#include <algorithm>
#include <array>

#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr std::array kJobLimits = {kSshIsLeftOut,

                                   kJobBackoff, kNoOddDeadline, kNoAllNodes,
                                   Limit{Feature::kTriggers, Rule::kInexactSetting,
                                         "the Job starts at once, and tells nobody when it ends"}};

void EmitJobs(const Emission& emission) {
  Arena& arena = emission.arena;
  for (const CompiledJob& job : emission.jobs) {
    if (emission.together) CheckAllCanStart(job, Rule::kCannotEmit, "Jobs", emission.findings);
    for (const auto& [task, pod, pods] : job.actions) {
      if (!pod.has_value()) continue;
      const Node pod_template =
          arena.Map({{"metadata", arena.With(pod["metadata"], {{"name", {}}, {"namespace", {}}})},
                     {"spec", pod["spec"]}});
      emission.objects.push_back(
          {arena.Map(
               {{"apiVersion", "batch/v1"},
                {"kind", "Job"},
                {"metadata", RunMetadata(task.id, *job.job, pod["metadata"]["labels"], emission)},
                {"spec", JobSpec(task, pod_template, emission)}}),
           task.subject});
    }
  }
}

}  // namespace

const Target kJobTarget{.name = "job", .limits = kJobLimits, .emit = EmitJobs, .one_run = true};

}  // namespace tronc
