// `--emit pod`: one attempt of each action, as Tron would launch it.
#include <array>

#include "compiler/targets/target.h"
#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr std::array kPodLimits = {kSshIsLeftOut};

void EmitPods(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    if (emission.together) CheckAllCanStart(job, Rule::kInexactSetting, "Pods", emission.findings);
    for (const auto& [task, pod, pods] : job.actions) {
      if (pod.has_value()) emission.objects.push_back({pod, task.subject});
    }
  }
}

}  // namespace

const Target kPodTarget{.name = "pod", .limits = kPodLimits, .emit = EmitPods, .one_run = true};

}  // namespace tronc
