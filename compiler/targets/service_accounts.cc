#include "compiler/targets/workload.h"

namespace tronc {
namespace {

constexpr const char* kRbacGroup = "rbac.authorization.k8s.io";
constexpr const char* kRbacVersion = "rbac.authorization.k8s.io/v1";
constexpr const char* kDriverRole = "spark-driver";
constexpr const char* kExecutorRole = "tronc-executor";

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

Node RoleRule(const char* group, std::initializer_list<Node> resources,
              std::initializer_list<Node> verbs, Arena& arena) {
  return arena.Map({{"apiGroups", arena.List({group})},
                    {"resources", arena.List(resources)},
                    {"verbs", arena.List(verbs)}});
}

// A Role of one rule, bound to an account of the run's namespace.
struct Grant {
  Node role;
  Node rule;
  Node binding;
  Node account;
  string_view kube_namespace;
};

void EmitGrant(const Grant& grant, const Subject& subject, const Emission& emission) {
  Arena& arena = emission.arena;
  const auto metadata = [&](const Node& name) {
    return arena.Map({{"name", name}, {"namespace", grant.kube_namespace}});
  };
  const Node role = arena.Map({{"apiVersion", kRbacVersion},
                               {"kind", "Role"},
                               {"metadata", metadata(grant.role)},
                               {"rules", arena.List({grant.rule})}});
  const Node account = arena.Map({{"kind", "ServiceAccount"},
                                  {"name", grant.account},
                                  {"namespace", emission.run.kube_namespace}});
  const Node binding = arena.Map({
      {"apiVersion", kRbacVersion},
      {"kind", "RoleBinding"},
      {"metadata", metadata(grant.binding)},
      {"roleRef", arena.Map({{"apiGroup", kRbacGroup}, {"kind", "Role"}, {"name", grant.role}})},
      {"subjects", arena.List({account})},
  });
  emission.objects.push_back({role, &subject, grant.role.text()});
  emission.objects.push_back({binding, &subject, grant.binding.text()});
}

// Lets a driver manage its executors, and what Spark makes for them.
void EmitDriverRole(const Task& task, string_view kube_namespace, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node rule =
      RoleRule("", {"pods", "configmaps", "services", "persistentvolumeclaims"},
               {"get", "list", "watch", "create", "patch", "delete", "deletecollection"}, arena);
  // Drivers in several namespaces may share one for their executors.
  const Node binding =
      arena.Text(kDriverRole, ".", emission.run.kube_namespace, ".", task.service_account.text());
  EmitGrant({kDriverRole, rule, binding, task.service_account, kube_namespace}, *task.subject,
            emission);
}

}  // namespace

void EmitExecutorRights(const Node& account, const Job& job, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node rule = RoleRule("argoproj.io", {"workflowtaskresults"}, {"create", "patch"}, arena);
  EmitGrant({kExecutorRole, rule, arena.Text(kExecutorRole, ".", account.text()), account,
             emission.run.kube_namespace},
            job.subject, emission);
}

void EmitStateAccount(const Job& job, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node metadata =
      arena.Map({{"name", kStateAccount}, {"namespace", emission.run.kube_namespace}});
  emission.objects.push_back(
      {arena.Map({{"apiVersion", "v1"}, {"kind", "ServiceAccount"}, {"metadata", metadata}}),
       &job.subject, kStateAccount});
  const Node rule =
      RoleRule("", {"configmaps"}, {"get", "list", "create", "patch", "delete"}, arena);
  EmitGrant({kStateAccount, rule, kStateAccount, kStateAccount, emission.run.kube_namespace},
            job.subject, emission);
  EmitExecutorRights(kStateAccount, job, emission);
}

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
