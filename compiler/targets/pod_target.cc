// `--emit pod`: one attempt of each action, as Tron would launch it.
#include <array>

#include "compiler/targets/target.h"
#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr std::array kPodLimits = {kSshIsLeftOut};

void EmitPodsTogether(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs)
    CheckAllCanStart(job, Rule::kInexactSetting, "Pods", emission.findings);
  EmitPods(emission);
}

}  // namespace

void EmitPods(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    for (const auto& [task, pod, fit, other_pods] : job.actions) {
      if (pod.has_value()) emission.objects.push_back({pod, task.subject});
    }
  }
}

const Target kPodTarget{
    .name = "pod", .limits = kPodLimits, .emit = EmitPodsTogether, .one_run = true};

}  // namespace tronc
