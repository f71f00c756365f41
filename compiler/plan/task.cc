#include "compiler/plan/task.h"

#include <algorithm>

#include "compiler/plan/names.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// A replacement is chosen by the whole reference, or by its name without tag or digest.
Node Replaced(const Node& image, const PlanContext& context) {
  string_view name = image.text().substr(0, image.text().find('@'));
  if (const size_t colon = name.rfind(':');
      colon != string_view::npos && name.find('/', colon) == string_view::npos)
    name = name.substr(0, colon);
  const Node listed = context.system.plain() ? context.system.images : Node();
  for (const Node& map : {Node::Map(context.images), listed}) {
    if (const Node other = map[image.text()].Or(map[name]); other.has_value())
      return other.At(other.origin().Or(image.origin()));
  }
  return image;
}

Node WithImagesReplaced(const Node& patch, const PlanContext& context) {
  Arena& arena = context.arena;
  const auto with = [&](const Node& owner, string_view key, const Node& value) {
    const Entry* entry = owner.Find(key);
    return entry == nullptr ? owner : arena.With(owner, {{entry->key, value}});
  };
  Node spec = patch["spec"];
  for (const string_view key : {"containers", "initContainers"}) {
    if (!spec[key].is_list()) continue;
    const auto replace = [&](const Node& one) {
      return with(one, "image", Replaced(one["image"], context));
    };
    spec = with(spec, key,
                arena.ListOf(spec[key].items(), replace)
                    .At(spec[key].origin())
                    .Partial(!spec[key].intact()));
  }
  return with(patch, "spec", spec);
}

void PlanImage(Task& task, const PlanContext& context) {
  const Deployment& deployment = task.action->deployment;
  if (!context.image.empty()) {
    task.image = context.image;
  } else if (task.action->image.has_value()) {
    task.image = Replaced(task.action->image, context);
  } else if (!deployment.image_name.has_value()) {
    return;
  } else if (task.action->docker_url.has_value()) {
    task.image = task.action->docker_url;
  } else if (deployment.registry.has_value()) {
    task.image = context.arena.Text(deployment.registry.text(), "/", deployment.image_name.text())
                     .At(deployment.image_name.origin());
  } else {
    // The name stands alone, which is right for an image that names its own registry.
    task.image = deployment.image_name;
    task.image_needs_registry = true;
  }
}

Node PlanLabels(const Task& task, const PlanContext& context) {
  const Action& action = *task.action;
  const Profile& profile = *task.service->profile;
  const bool costed = context.system.enable_cost_owner_label.is_true();
  return context.arena.Map({
      {"app.kubernetes.io/managed-by", profile.manager},
      {profile.labels.cluster, task.service->compute_cluster},
      {profile.labels.service, action.service},
      {profile.labels.instance,
       context.arena.Text(CutBase32(action.instance.text(), 63)).At(action.name.origin())},
      {profile.labels.pool, action.pool},
      {kQueueLabel,
       action.queue.Or(task.placement.pool != nullptr ? task.placement.pool->queue : Node())},
      {profile.labels.idempotent, action.idempotent.is_true() ? "true" : "false"},
      {"yelp.com/owner", profile.IfPaasta("compute_infra_platform_experience")},
      {profile.labels.cost_owner, costed ? action.cost_owner.UnlessEmpty() : Node()},
  });
}

Node PlanAnnotations(const Task& task, Arena& arena) {
  const Profile& profile = *task.service->profile;
  Node annotations = arena.Map({
      {profile.annotations.service, task.action->service},
      {profile.annotations.instance, task.action->instance},
      {"paasta.yelp.com/routable_ip", profile.IfPaasta("false")},
  });
  if (task.placement.pool == nullptr) return annotations;
  for (const Entry& entry : task.placement.pool->pod_annotations.entries()) {
    annotations = arena.With(annotations, {entry});
  }
  return annotations;
}

std::vector<Node> PlanPatches(const Task& task, const SystemConfig& system) {
  const Pool* pool = task.placement.pool;
  std::vector<Node> patches;
  for (const Node& patch :
       {system.pod, pool != nullptr ? pool->pod : Node(), task.job->pod, task.action->pod}) {
    if (!patch.absent()) patches.push_back(patch);
  }
  return patches;
}

Task StartTask(const Service& service, const Job& job, const Action& action) {
  Task task{static_cast<const Orchestration&>(action), &service, &job, &action};
  task.name = action.name;
  task.id = action.id;
  task.subject = &action.subject;
  task.instance = action.instance;
  task.cleanup = action.cleanup;
  task.on_kubernetes = action.on_kubernetes();
  task.has_pod = action.has_pod();
  task.parsed_command = action.parsed_command ? &*action.parsed_command : nullptr;

  task.prerequisites_key = action.written.KeyOrigin("requires");
  task.service_account = action.service_account_name;
  return task;
}

void CopyPodKeys(const Action& action, Task& task) {
  task.pool = action.pool;
  task.cpus = action.cpus;
  task.mem = action.mem;
  task.disk = action.disk;
  task.shm_size = action.shm_size;
  task.cap_add = action.cap_add;
  task.iam_role = action.iam_role;
}

}  // namespace

Task PlanTask(const Service& service, const Job& job, const Action& action,
              const PlanContext& context) {
  Task task = StartTask(service, job, action);
  PlanSecretVolumes(task, context);
  if (!task.on_kubernetes) return task;

  CopyPodKeys(action, task);
  task.restricted = context.system.restricted();
  task.argo_executor_limits = context.system.argo_executor_limits;
  if (const Node& role = action.iam_role; role.has_value()) {
    task.service_account =
        context.arena.Text(ServiceAccountName(role.text(), service.profile->account_prefix))
            .At(role.origin());
  }
  PlanImage(task, context);
  task.placement = PlaceAction(action, context.system, context.arena, context.findings);
  task.labels = PlanLabels(task, context);
  task.annotations = PlanAnnotations(task, context.arena);
  PlanEnvironment(task, context);
  PlanHostAndTokenVolumes(task, context);
  PlanDevices(task, context);
  task.patches = PlanPatches(task, context.system);
  if (!context.images.empty() || !context.system.images.empty()) {
    for (Node& patch : task.patches) patch = WithImagesReplaced(patch, context);
  }
  task.args = action.args;
  task.has_texts_to_fill = HasTextsToFill(task);
  return task;
}

}  // namespace tronc
