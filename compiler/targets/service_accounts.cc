#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr const char* kRbacGroup = "rbac.authorization.k8s.io";
constexpr const char* kRbacVersion = "rbac.authorization.k8s.io/v1";
constexpr const char* kDriverRole = "spark-driver";

void EmitAccount(const Task& task, string_view kube_namespace, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node annotations = arena.Map({{"eks.amazonaws.com/role-arn", task.iam_role.UnlessEmpty()}});
  const Node metadata = arena.Map({{"name", task.service_account},
                                   {"namespace", kube_namespace},
                                   {"annotations", annotations.UnlessEmpty()}});
  emission.objects.push_back(
      {arena.Map({{"apiVersion", "v1"}, {"kind", "ServiceAccount"}, {"metadata", metadata}}),
       task.subject, task.iam_role.UnlessEmpty().Or(task.service_account).text()});
}

// Lets a driver manage its executors, and what Spark makes for them.
void EmitDriverRole(const Task& task, string_view kube_namespace, const Emission& emission) {
  Arena& arena = emission.arena;
  const auto metadata = [&](const Node& name) {
    return arena.Map({{"name", name}, {"namespace", kube_namespace}});
  };
  const Node rule = arena.Map({
      {"apiGroups", arena.List({""})},
      {"resources", arena.List({"pods", "configmaps", "services", "persistentvolumeclaims"})},
      {"verbs",
       arena.List({"get", "list", "watch", "create", "patch", "delete", "deletecollection"})},
  });
  const Node role = arena.Map({{"apiVersion", kRbacVersion},
                               {"kind", "Role"},
                               {"metadata", metadata(kDriverRole)},
                               {"rules", arena.List({rule})}});
  const Node account = arena.Map({{"kind", "ServiceAccount"},
                                  {"name", task.service_account},
                                  {"namespace", emission.run.kube_namespace}});
  // Drivers in several namespaces may share one for their executors.
  const Node name =
      arena.Text(kDriverRole, ".", emission.run.kube_namespace, ".", task.service_account.text());
  const Node binding = arena.Map({
      {"apiVersion", kRbacVersion},
      {"kind", "RoleBinding"},
      {"metadata", metadata(name)},
      {"roleRef", arena.Map({{"apiGroup", kRbacGroup}, {"kind", "Role"}, {"name", kDriverRole}})},
      {"subjects", arena.List({account})},
  });
  emission.objects.push_back({role, task.subject, kDriverRole});
  emission.objects.push_back({binding, task.subject, name.text()});
}

}  // namespace

void EmitServiceAccounts(const Emission& emission, bool drivers_need_role) {
  for (const CompiledJob& job : emission.jobs) {
    for (const CompiledAction& action : job.actions) {
      const Task& task = action.task;
      if (!action.pod.has_value() || task.service_account.empty()) continue;
      // An account that the action names is the user's own.
      const bool named = task.action->written["service_account_name"].has_value();
      const bool implied = task.iam_role.has_value() || (!named && !action.started_pods().empty());
      if (implied) EmitAccount(task, emission.run.kube_namespace, emission);
      for (const JudgedPod& other : action.started_pods()) {
        const string_view theirs = other.kube_namespace.text();
        if (implied && theirs != emission.run.kube_namespace) EmitAccount(task, theirs, emission);
        if (drivers_need_role) EmitDriverRole(task, theirs, emission);
      }
    }
  }
}

}  // namespace tronc
