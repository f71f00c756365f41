// `--emit pod`: one attempt of each action, as Tron would launch it.
#include <array>

#include "compiler/emit/target.h"

namespace tronc {
namespace {

constexpr std::array<Limit, 3> kPodLimits = {{
    {Feature::kSsh, Rule::kNoPod, "it is left out; give it executor: paasta, or do not select it"},
    {Feature::kSpark, Rule::kCannotEmit, "select the other actions, or pass --keep-going"},
    {Feature::kLastSuccess, Rule::kInexactSetting,
     "tronc knows of no earlier run, so it uses the time of this one"},
}};

void EmitPods(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    for (const auto& [task, pod, fit] : job.actions) {
      if (pod.has_value()) emission.objects.push_back({pod, task.action->id});
    }
  }
}

}  // namespace

const Target kPodTarget{.name = "pod", .limits = kPodLimits, .emit = EmitPods};

}  // namespace tronc
