#include "compiler/driver/build.h"

#include <algorithm>

#include "compiler/checks/checks.h"
#include "compiler/pod/patches.h"
#include "compiler/soa/dependencies.h"
#include "compiler/spark/driver.h"
#include "compiler/targets/workload.h"

namespace tronc {
namespace {

SparkReader SparkReaderOf(const Goal& goal) {
  if (goal.target == nullptr) return SparkReader::kChecks;
  if (goal.target == &kPodTarget) return SparkReader::kTronsPod;
  return goal.target->for_tron ? SparkReader::kTron : SparkReader::kKubernetes;
}

const Target& LauncherOf(const Build& build) {
  if (build.goal.target != nullptr) return *build.goal.target;
  return build.service.master.launches_pods ? kTronByDefault : kPodTarget;
}

ImageNeed ImageNeedOf(Goal::Output output) {
  if (output == Goal::Output::kNone) return ImageNeed::kNone;
  return output == Goal::Output::kWritten ? ImageNeed::kAlways : ImageNeed::kIfAnyImages;
}

class ServiceBuilder {
 public:
  ServiceBuilder(ServiceFiles& files, Build& build)
      : context_(build.context),
        goal_(build.goal),
        launcher_(LauncherOf(build)),
        build_(build),
        findings_(build.findings),
        policy_{files, context_.system(), build.findings} {
    for (const PoolMove& move : goal_.moves) build.closed_pools.emplace_back(move.from);
    for (const Pool& pool :
         launcher_.for_tron ? std::span(context_.system().pools) : std::span<const Pool>()) {
      if (!pool.taints.empty()) build.closed_pools.push_back(pool.name.text());
    }
  }

  void Compile(const TronFile& file, const std::function<void()>& take_part) {
    constexpr size_t kPodsInPart = 256;
    const Service& service = build_.service;
    const Findings::Scope scope(findings_, service.subject, service.name.origin());
    CheckSharedActions(service, findings_);
    if (goal_.checks_policy && service.file.is_map()) CheckServicePolicy(service, file, policy_);
    if (goal_.target != nullptr && !goal_.for_tron() &&
        (!goal_.target->one_run || goal_.backfill != nullptr))
      CheckOtherClusters(service, file, goal_.own_namespace, policy_);
    StartPart();
    for (const Job& job : service.jobs) {
      if (take_part && pods_in_part_ >= kPodsInPart) {
        EmitPart();
        take_part();
        StartPart();
      }
      CompileJob(job);
    }
    EmitPart();
    build_.last_part = true;
  }

 private:
  Arena& arena() { return *build_.part_arena; }

  void StartPart() {
    build_.objects.clear();
    build_.runs.clear();
    build_.jobs.clear();
    build_.part_arena = std::make_unique<Arena>(size_t{32} << 10);
    pods_in_part_ = 0;
  }

  Emission EmissionOf(std::span<const CompiledJob> jobs, const Run& run, Findings& findings) {
    return {build_.service,
            jobs,
            run,
            arena(),
            findings,
            build_.objects,
            goal_.output != Goal::Output::kNone,
            goal_.service_accounts,
            goal_.start_at};
  }

  void EmitPart() {
    const Emission emission = EmissionOf(build_.jobs, goal_.run, findings_);
    if (goal_.target != nullptr || launcher_.for_tron) CheckLimits(launcher_, emission);
    if (goal_.backfill != nullptr) {
      for (size_t i = 0; i < build_.runs.size(); ++i) EmitRuns(build_.jobs[i], build_.runs[i]);
    } else if (build_.own_runs.empty()) {
      launcher_.emit(emission);
    } else {
      for (const CompiledJob& job : build_.jobs)
        launcher_.emit(EmissionOf({&job, 1}, *job.run, findings_));
    }
    for (const CompiledJob& job : build_.jobs) {
      if (goal_.service_accounts)
        EmitServiceAccounts(EmissionOf({&job, 1}, *job.run, findings_),
                            context_.system().spark.in_cluster);
    }
    if (goal_.for_tron()) return;
    absl::flat_hash_set<const Subject*> measured;
    for (const Object& object : build_.objects) {
      if (object.shared_as.empty() &&
          (goal_.backfill == nullptr || measured.insert(object.subject).second))
        CheckObjectSize(object.node, *object.subject, /*applied=*/true, findings_);
    }
  }

  const Run& RunOf(const Job& job) {
    if (!job.kube_namespace.has_value() || launcher_.for_tron) return goal_.run;
    Run& run = build_.own_runs.emplace_back(goal_.run);
    run.kube_namespace = std::string(job.kube_namespace.text());
    return run;
  }

  void CompileJob(const Job& job) {
    const Findings::Scope scope(findings_, job.subject, job.name.origin());
    CheckJobLoads(build_.service, job, findings_);
    CheckDependencies(job, findings_);
    CheckIgnoredKeys(job, *build_.service.profile, findings_);
    const Run& model = RunOf(job);
    const std::vector<const Action*> actions = ChooseActions(job);
    if (actions.empty() && !goal_.start_at.empty()) return;
    if (goal_.backfill != nullptr) {
      std::vector<Run> runs =
          goal_.backfill->RunsOf(job, actions.size(), model, build_.tally, findings_);
      if (runs.empty()) return;
      build_.runs.push_back(std::move(runs));
    }
    const Run& run = build_.runs.empty() ? model : build_.runs.back().front();
    pods_in_part_ += actions.size() * (build_.runs.empty() ? 1 : build_.runs.back().size());
    CompiledJob compiled{.job = &job, .run = &model};
    compiled.actions.reserve(actions.size());
    for (const Action* action : actions)
      compiled.actions.push_back(CompileAction(job, *action, run));
    const Target& launcher =
        launcher_.choose != nullptr ? launcher_.choose(compiled, build_.service) : launcher_;
    for (CompiledAction& action : compiled.actions) {
      if (action.pod.has_value()) action.pods = JudgeActionPods(action, launcher, build_);
    }
    build_.jobs.push_back(std::move(compiled));
  }

  std::vector<const Action*> ChooseActions(const Job& job) {
    const bool whole = goal_.start_at.empty();
    absl::flat_hash_set<const Action*> kept;
    if (!whole) kept = ActionsFrom(goal_.start_at, job, findings_);
    std::vector<const Action*> actions;
    for (const Action& action : job.actions) {
      if (action.selected && (whole || kept.contains(&action))) actions.push_back(&action);
    }
    return actions;
  }

  // Runs differ only in their names, numbers and dates, so the first is judged for them all.
  void EmitRuns(CompiledJob job, std::span<const Run> runs) {
    const size_t earlier = build_.objects.size();
    for (const Run& run : runs) {
      const bool first = &run == runs.data();
      Findings repeated;
      for (auto& [task, pod, pods] : job.actions) {
        if (!first && pod.has_value()) pod = BuildPod(task, run, arena(), repeated);
      }
      launcher_.emit(EmissionOf({&job, 1}, run, first ? findings_ : repeated));
    }
    const Findings::Scope scope(findings_, job.job->subject, job.job->name.origin());
    if (launcher_.join_runs != nullptr)
      launcher_.join_runs(EmissionOf({&job, 1}, runs.front(), findings_), runs, earlier);
  }

  CompiledAction CompileAction(const Job& job, const Action& action, const Run& run) {
    const Findings::Scope scope(findings_, action.subject, action.name.origin());
    const PlanContext context{context_.system(),   goal_.image,         arena(),     findings_,
                              &context_.matcher(), build_.closed_pools, goal_.images};
    CompiledAction compiled{PlanTask(build_.service, job, action, context)};
    if (action.runs_on == Executor::kSpark)
      PlanSparkDriver(compiled.task, {context, run.kube_namespace, SparkReaderOf(goal_)});
    const Task& task = compiled.task;
    CheckActionLaunches(task, findings_);
    CheckPlainKeys(task, findings_);
    if (goal_.output != Goal::Output::kNone && launcher_.one_run && !run.last_success)
      ReportUnknownLastSuccess(task, /*may_be_given=*/goal_.output == Goal::Output::kPromised,
                               findings_);
    CheckIgnoredKeys(action, *build_.service.profile, findings_);
    if (goal_.checks_policy && action.written.is_map()) CheckActionPolicy(task, policy_);
    if (!task.has_pod) return compiled;

    const std::optional<Task> trons = launcher_.for_tron ? AsTronLaunches(task) : std::nullopt;
    const Task& launched = trons ? *trons : task;
    compiled.pod = BuildPod(launched, run, arena(), findings_);
    if (!IsFromPatch(MainContainer(compiled.pod)["image"], task))
      CheckImage(task, ImageNeedOf(goal_.output), findings_);
    CheckExpansion(task, compiled.pod, findings_);
    if (launched.devices.size() == task.devices.size()) CheckGpuUse(task, compiled.pod, findings_);
    if (goal_.for_tron())
      CheckObjectSize(compiled.pod, action.subject, /*applied=*/false, findings_);

    return compiled;
  }

  const ClusterContext& context_;
  const Goal& goal_;
  const Target& launcher_;
  Build& build_;
  Findings& findings_;
  const PolicyContext policy_;
  size_t pods_in_part_ = 0;
};

}  // namespace

void ReadService(ServiceFiles& files, const TronFile& file, const FileSelection& selection,
                 Build& build) {
  const SystemConfig& system = build.context.system();
  build.service = ResolveService(file, selection,
                                 {files, system, build.goal.moves, build.goal.variables,
                                  build.goal.overrides, build.arena, build.findings});
  ResolveSparkDrivers(build.service, system, build.findings);
}

void BuildService(ServiceFiles& files, const TronFile& file, Build& build,
                  const std::function<void()>& take_part) {
  ServiceBuilder(files, build).Compile(file, take_part);
}

}  // namespace tronc
