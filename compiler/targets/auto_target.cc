// `--emit auto`: each job as a CronJob, unless only a CronWorkflow keeps its meaning.
#include <algorithm>

#include "compiler/plan/features.h"
#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/scheduled_pod.h"
#include "compiler/targets/target.h"

namespace tronc {
namespace {

bool Keeps(const Target& target, Feature feature) {
  return std::ranges::count(target.limits, feature, &Limit::feature) == 0;
}

bool OnlyArgoKeeps(const FeatureUse& use) {
  return Keeps(kArgoTarget, use.feature) && !Keeps(kCronJobTarget, use.feature);
}

const Target& ChooseController(const CompiledJob& compiled, const Service& service) {
  const Job& job = *compiled.job;
  const bool needs_argo =
      job.actions.size() > 1 || std::ranges::any_of(FindFeatureUses(service, job), OnlyArgoKeeps) ||
      std::ranges::any_of(compiled.actions, [](const CompiledAction& action) {
        return std::ranges::any_of(FindFeatureUses(action.task), OnlyArgoKeeps) ||
               !CronJobKeepsTimes(action.task) || !CronJobCanFill(action);
      });
  return needs_argo ? kArgoTarget : kCronJobTarget;
}

void EmitEachAsItNeeds(const Emission& emission) {
  for (const CompiledJob& job : emission.jobs) {
    Target target = ChooseController(job, emission.service);
    target.name = kAutoTarget.name;  // Messages quote the flag that the user gave.
    Emission one = emission;
    one.jobs = {&job, 1};
    CheckLimits(target, one);
    target.emit(one);
  }
}

}  // namespace

const Target kAutoTarget{.name = "auto", .emit = EmitEachAsItNeeds, .choose = ChooseController};

}  // namespace tronc
