#include "compiler/driver/build.h"

#include <algorithm>

#include "compiler/admission/admission.h"
#include "compiler/checks/checks.h"
#include "compiler/judge/pod_images.h"
#include "compiler/kube/api_rules.h"
#include "compiler/kube/process_rules.h"
#include "compiler/pod/patches.h"
#include "compiler/soa/dependencies.h"
#include "compiler/spark/driver.h"
#include "compiler/spark/executor.h"
#include "compiler/targets/workload.h"

namespace tronc {
namespace {

SparkReader SparkReaderOf(const Goal& goal) {
  if (goal.target == nullptr) return SparkReader::kChecks;
  if (goal.target == &kPodTarget) return SparkReader::kTronsPod;
  return goal.target->for_tron ? SparkReader::kTron : SparkReader::kKubernetes;
}

class ServiceBuilder {
 public:
  ServiceBuilder(const ClusterContext& context, const Goal& goal, ServiceFiles& files, Build& build)
      : context_(context),
        goal_(goal),
        build_(build),
        findings_(build.findings),
        policy_{files, context.system(), build.findings} {}

  void Compile(const TronFile& file, const std::function<void()>& take_part) {
    constexpr size_t kPodsInPart = 256;
    const Service& service = build_.service;
    const Findings::Scope scope(findings_, service.subject, service.name.origin());
    CheckSharedActions(service, findings_);
    if (goal_.checks_policy && service.file.is_map()) CheckServicePolicy(service, file, policy_);
    if (goal_.target != nullptr && !goal_.for_tron() &&
        (!goal_.target->one_run || goal_.backfill != nullptr))
      CheckOtherClusters(service, file, goal_.own_namespace || context_.has_own_system(), policy_);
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

  void EmitPart() {
    const Emission emission{build_.service, build_.jobs, goal_.run,
                            arena(),        findings_,   build_.objects};
    if (goal_.target != nullptr) CheckLimits(*goal_.target, emission);
    if (goal_.backfill != nullptr) {
      for (size_t i = 0; i < build_.runs.size(); ++i) EmitRuns(build_.jobs[i], build_.runs[i]);
    } else {
      (goal_.target != nullptr ? goal_.target->emit : EmitPods)(emission);
    }
    if (goal_.service_accounts) EmitServiceAccounts(emission, context_.system().spark.in_cluster);
    if (goal_.for_tron()) return;
    absl::flat_hash_set<const Subject*> measured;
    for (const Object& object : build_.objects) {
      if (goal_.backfill == nullptr || measured.insert(object.subject).second)
        CheckObjectSize(object.node, *object.subject, /*applied=*/true, findings_);
    }
  }

  void CompileJob(const Job& job) {
    const Findings::Scope scope(findings_, job.subject, job.name.origin());
    CheckJobLoads(build_.service, job, findings_);
    CheckDependencies(job, findings_);
    CheckIgnoredKeys(job, findings_);
    const std::vector<const Action*> actions = ChooseActions(job);
    if (actions.empty() && !goal_.start_at.empty()) return;
    if (goal_.backfill != nullptr) {
      std::vector<Run> runs =
          goal_.backfill->RunsOf(job, actions.size(), goal_.run, build_.tally, findings_);
      if (runs.empty()) return;
      build_.runs.push_back(std::move(runs));
    }
    const Run& run = build_.runs.empty() ? goal_.run : build_.runs.back().front();
    pods_in_part_ += actions.size() * (build_.runs.empty() ? 1 : build_.runs.back().size());
    CompiledJob compiled{.job = &job};
    compiled.actions.reserve(actions.size());
    for (const Action* action : actions)
      compiled.actions.push_back(CompileAction(job, *action, run));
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
    for (const Run& run : runs) {
      const bool first = &run == runs.data();
      Findings repeated;
      for (auto& [task, pod, fit, other_pods] : job.actions) {
        if (!first && pod.has_value())
          pod = ApplyPatches(BuildPod(task, run, arena(), repeated), task, arena(), repeated);
      }
      goal_.target->emit({build_.service, std::span(&job, 1), run, arena(),
                          first ? findings_ : repeated, build_.objects});
    }
  }

  CompiledAction CompileAction(const Job& job, const Action& action, const Run& run) {
    const Findings::Scope scope(findings_, action.subject, action.name.origin());
    const PlanContext context{context_.system(), goal_.image, arena(), findings_,
                              &context_.matcher()};
    CompiledAction compiled{PlanTask(build_.service, job, action, context)};
    if (action.runs_on == Executor::kSpark)
      PlanSparkDriver(compiled.task, {context, goal_.run.kube_namespace, SparkReaderOf(goal_)});
    const Task& task = compiled.task;
    CheckActionLaunches(task, findings_);
    if (goal_.target != nullptr && goal_.target->one_run && !run.last_success)
      ReportUnknownLastSuccess(task, /*may_be_given=*/goal_.checks_policy, findings_);
    CheckIgnoredKeys(action, *build_.service.profile, findings_);
    if (goal_.checks_policy && action.written.is_map()) CheckActionPolicy(task, policy_);
    if (!task.has_pod) return compiled;

    const Node unpatched = BuildPod(task, run, arena(), findings_);
    compiled.pod = ApplyPatches(unpatched, task, arena(), findings_);
    if (!IsFromPatch(MainContainer(compiled.pod)["image"], task))
      CheckImage(task, goal_.images, findings_);
    CheckExpansion(task, compiled.pod, findings_);
    Refusals refusals(findings_);
    JudgeOwnPod(compiled, refusals);
    if (task.spark_settings.has_value()) compiled.other_pods = {JudgeExecutors(task, refusals)};
    if (context_.settings().SeverityOf(Rule::kPlacementUnknown) ||
        std::ranges::count(goal_.warn, Rule::kPlacementUnknown) > 0) {
      const Fit* worst = compiled.WorstFit();
      const bool own = worst == compiled.fit.get();
      ReportUnknownPlacement(worst, findings_, own ? "" : compiled.other_pods.front().name);
    }
    return compiled;
  }

  void JudgeOwnPod(CompiledAction& compiled, Refusals& refusals) {
    const Task& task = compiled.task;
    const Node& pod = compiled.pod;
    CheckPod(pod, /*is_template=*/false, refusals);
    CheckProcesses(pod["spec"], findings_);
    CheckGpuUse(task, pod, findings_);
    CheckPodSecurity(pod, context_.system(), findings_);
    if (goal_.for_tron()) CheckObjectSize(pod, task.action->subject, /*applied=*/false, findings_);
    const Admission admission = AdmitPod(task, pod, refusals);
    const std::vector<PodImage> images = ImagesOfOwnPod(compiled);
    if (!admission.admitted || !admission.has_claims) {
      compiled.fit = std::make_shared<const Fit>();
    } else if (CanMatch(pod, task.placement.intact && pod.intact(), refusals)) {
      compiled.fit = CheckFit(task, admission.pod, context_.matcher(),
                              AreKnown(images, context_.images()), findings_);
    }
    CheckPodImages(images, compiled.fit.get(), context_.images(), findings_);
  }

  Admission AdmitPod(const Task& task, const Node& pod, const Refusals& refusals) {
    if (context_.snapshot().objects.empty() || (refusals.any() && !HasValidNeeds(pod["spec"])))
      return {pod};
    ClusterObjects cluster(&context_.snapshot().objects);
    const Node& kube_namespace = pod["metadata"]["namespace"];
    if (goal_.service_accounts && (task.iam_role.has_value() || task.spark_settings.has_value())) {
      const Node metadata =
          arena().Map({{"name", task.service_account}, {"namespace", kube_namespace}});
      cluster.Add(arena().Map({{"kind", "ServiceAccount"}, {"metadata", metadata}}));
    }
    return Admit(pod, kube_namespace, cluster, arena(), findings_);
  }

  // They share `refusals` with their driver, so a value that is in both pods is reported once.
  OtherPod JudgeExecutors(const Task& task, Refusals& refusals) {
    const auto [pod, pool, min, max, unseen_template, intact] =
        BuildExecutorPod(task, goal_.run.kube_namespace,
                         {context_.system(), goal_.image, arena(), findings_, &context_.matcher()});
    OtherPod executors{"executors", pod, pool, min, max, unseen_template};
    executors.image = ImageOfExecutors(task, arena());
    const std::vector<PodImage> images = ImagesOfOtherPod(task, executors);
    refusals.TurnTo(executors.name);
    CheckPod(pod, /*is_template=*/false, refusals);
    const Admission admission = AdmitPod(task, pod, refusals);
    OtherPod admitted = executors;
    admitted.pod = admission.pod;
    if (!admission.admitted) {
      executors.fit = std::make_shared<const Fit>();
    } else if (CanMatch(pod, intact, refusals)) {
      executors.fit = CheckFit(task, admitted, context_.matcher(),
                               AreKnown(images, context_.images()), findings_);
    }
    CheckPodImages(images, executors.fit.get(), context_.images(), findings_, executors.name);
    return executors;
  }

  // Not if the pod is not what the user meant, since a verdict on it would be a false alarm.
  bool CanMatch(const Node& pod, bool intact, const Refusals& refusals) {
    if (intact && (!refusals.any() || HasValidNeeds(pod["spec"]))) return true;
    findings_.Skip(Rule::kUnschedulable, "a setting that it needs has a fault");
    return false;
  }

  const ClusterContext& context_;
  const Goal& goal_;
  Build& build_;
  Findings& findings_;
  const PolicyContext policy_;
  size_t pods_in_part_ = 0;
};

}  // namespace

void BuildService(const ClusterContext& context, const Goal& goal, ServiceFiles& files,
                  const TronFile& file, const FileSelection& selection, Build& build,
                  const std::function<void()>& take_part) {
  build.service = ResolveService(
      file, selection,
      {files, context.system(), goal.moves, goal.context, build.arena, build.findings});
  ResolveSparkDrivers(build.service, context.system(), build.findings);
  ServiceBuilder(context, goal, files, build).Compile(file, take_part);
}

}  // namespace tronc
