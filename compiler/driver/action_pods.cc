#include <algorithm>

#include "compiler/admission/quotas.h"
#include "compiler/admission/rights.h"
#include "compiler/driver/build.h"
#include "compiler/spark/executor.h"
#include "schema/kube/names.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// Nobody edits deployments.json, so an image from there is blamed on the deploy group.
std::vector<PodImage> AtUsersLines(std::vector<PodImage> images, const Action& action) {
  const SourceFile* generated = action.deployment.image_name.origin().file;
  for (PodImage& image : images) {
    if (generated != nullptr && image.reference.origin().file == generated)
      image.reference = image.reference.At(action.deploy_group.origin());
  }
  return images;
}

TimeLimit MaxRuntime(const Node& text) {
  return {ParseDuration(text.text()).value_or(0), text.origin()};
}

// As much of its Job as Kueue looks at.
Node JobOf(const CompiledAction& action, Arena& arena) {
  const Node& patch = action.task.action->job_patch;
  const Node& labels = patch["metadata"]["labels"];
  const Node queue = labels[kQueueLabel].Or(action.pod["metadata"]["labels"][kQueueLabel]);
  return arena.Map(
      {{"metadata",
        arena.With(patch["metadata"], {{"labels", arena.With(labels, {{kQueueLabel, queue}})}})},
       {"spec", patch["spec"]}});
}

PodRequest RequestOwnPod(const CompiledAction& action, const Target& launcher, const Build& build) {
  const Task& task = action.task;
  return {
      .written = launcher.launched_pod != nullptr ? launcher.launched_pod(action, *build.part_arena)
                                                  : action.pod,
      .kube_namespace = action.pod["metadata"]["namespace"],
      .intact = task.placement.intact && action.pod.intact(),
      .max = task.action->job_patch["spec"]["parallelism"].Or(1).integer(),
      .pool = task.action->pool,
      .job = launcher.makes_jobs ? JobOf(action, *build.part_arena) : Node(),
      .images = AtUsersLines(ImagesOfPod(action.pod), *task.action),
      .time_limit = MaxRuntime(task.job->max_runtime).OrShorter(MaxRuntime(task.max_runtime)),
      .circumstances = {task.service->name.origin().file, build.closed_pools, !launcher.for_tron},
      .suspect = task.placement.misplaced_device,
      .is_patched =
          !task.patches.empty() || task.command.is_list() || task.action->job_patch.has_value(),
      .is_compiled = true};
}

PodRequest RequestExecutors(const Task& task, const JudgedPod& driver, Build& build) {
  Arena& arena = *build.part_arena;
  const ClusterContext& context = build.context;
  const auto [pod, pool, min, max, unseen_template, intact] = BuildExecutorPod(
      task, driver.kube_namespace.text(),
      {context.system(), build.goal.image, arena, build.findings, &context.matcher()});
  return {.written = pod,
          .kube_namespace = pod["metadata"]["namespace"],
          .intact = intact,
          .role = "executors",
          .min = min,
          .max = max,
          .pool = pool,
          .creator = driver.admitted,
          .unseen_template = unseen_template.has_value()
                                 ? arena.Text("the pod template ", unseen_template.text())
                                 : Node(),
          .images = AtUsersLines({{.reference = ImageOfExecutors(task, arena)}}, *task.action),
          .circumstances = {driver.circumstances.own_file, driver.circumstances.closed_pools},
          .is_compiled = true};
}

// A type that real nodes have needs no table.
void CheckSelectedTypes(const JudgedPod& pod, const SystemConfig& system, Findings& findings) {
  if (pod.fit == nullptr || pod.verdict() == Verdict::kImpossible || pod.fit->node_count > 0)
    return;
  for (const Need& need : pod.view.alternatives[0]) {
    if (need.key.text() != kInstanceTypeLabel || need.op != Operator::kIn) continue;
    for (const Node& name : need.values.items())
      system.instance_types.ReportUnknown(name, findings);
  }
}

}  // namespace

std::vector<JudgedPod> JudgeActionPods(const CompiledAction& action, const Target& launcher,
                                       Build& build) {
  const Task& task = action.task;
  const ClusterContext& context = build.context;
  Arena& arena = *build.part_arena;
  const Findings::Scope scope(build.findings, *task.subject, task.name.origin());
  // A schedule comes with these rights.
  if (&launcher == &kWorkflowTarget && !build.goal.service_accounts)
    CheckExecutorRights(action.pod, context.snapshot().objects, build.findings);
  ClusterObjects objects(&context.snapshot().objects);
  const bool makes_account = build.goal.service_accounts && !objects.empty() &&
                             (task.iam_role.has_value() || task.spark_settings.has_value());
  const JudgeContext judge{context.matcher(),
                           objects,
                           context.images(),
                           arena,
                           context.settings().SeverityOf(Rule::kPlacementUnknown) ||
                               std::ranges::count(build.goal.warn, Rule::kPlacementUnknown) > 0,
                           &context.sound_specs()};
  Refusals refusals(build.findings);
  std::vector<JudgedPod> pods;
  const auto add = [&](PodRequest request) {
    if (makes_account) {
      const Node metadata =
          arena.Map({{"name", task.service_account}, {"namespace", request.kube_namespace}});
      objects.Add(arena.Map({{"kind", "ServiceAccount"}, {"metadata", metadata}}));
    }
    CheckSelectedTypes(pods.emplace_back(JudgePod(std::move(request), judge, refusals)),
                       context.system(), build.findings);
  };
  add(RequestOwnPod(action, launcher, build));
  if (const JudgedPod& own = pods.front(); own.max > 1 && !own.refused) {
    CheckParallelism(own.admitted["spec"], task.action->job_patch["spec"]["parallelism"],
                     own.kube_namespace.text(), objects, build.findings);
  }
  if (task.spark_settings.has_value()) add(RequestExecutors(task, pods.front(), build));
  return pods;
}

}  // namespace tronc
