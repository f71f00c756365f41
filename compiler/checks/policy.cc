#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "compiler/checks/checks.h"
#include "compiler/plan/names.h"
#include "compiler/soa/resolve.h"
#include "schema/suggest.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 4> kBuildSteps = {"itest", "itest-and-push-to-registry",
                                                    "security-check", "push-to-registry"};
constexpr std::array<string_view, 12> kWorkloadTypes = {
    "adhoc",      "cassandracluster", "cassandraclustereks", "eks",
    "flink",      "flinkeks",         "kafkacluster",        "kubernetes",
    "monkrelays", "nrtsearchservice", "nrtsearchserviceeks", "paasta_native"};

// PaaSTA looks at secrets, limits and other workloads only in the clusters that it knows.
bool IsListedCluster(const Service& service, const SystemConfig& system) {
  return system.clusters.Contains(service.cluster);
}

void CheckTemplates(const Service& service, Findings& findings) {
  for (const auto& [key, value] : service.file.entries()) {
    if (!IsTemplate(key) || value.is_map()) continue;
    findings
        .Report(Rule::kInvalidTemplate, key.origin(), "the template ", key.text(),
                " must be a mapping, not ", DescribeType(value.type()))
        .Help("put it under a key: `_shared: {name: &anchor value}`");
  }
}

void CheckMetadata(const Service& service, const PolicyContext& context) {
  Findings& findings = context.findings;
  if (CleanName(service.name.text()).size() > 63) {
    findings.Report(Rule::kServiceMetadata, {}, "the service's name is too long")
        .Help("use at most 63 characters, where _ counts as two");
  }
  const Node& metadata = service.metadata;
  if (metadata.absent() || metadata.invalid()) return;
  const Origin top{metadata.origin().file};
  for (const string_view key : {"description", "external_link"}) {
    if (metadata[key].is_string()) continue;
    findings
        .Report(Rule::kServiceMetadata, metadata.KeyOrigin(key).Or(top), "service.yaml needs ", key,
                " as a string")
        .Help("add ", key, ": \"...\"");
  }
  if (const Node& owner = metadata["cost_owner"];
      owner.is_string() && !kCostOwner.matches(owner.text())) {
    findings
        .Report(Rule::kServiceMetadata, owner.origin(), "invalid cost_owner ", Quote(owner.text()))
        .Help("use ", kCostOwner.expected);
  }
  if (service.monitoring.absent() && service.master->found &&
      IsListedCluster(service, context.system)) {
    findings
        .Report(Rule::kServiceMetadata, top, "a service with service.yaml needs monitoring.yaml")
        .Help("add monitoring.yaml, with a team");
  }
}

void CheckTeam(const Service& service, const Job& job, Findings& findings) {
  const Node& team = job.monitoring["team"];
  if (service.monitoring.absent() || service.monitoring.invalid() || !job.written.is_map() ||
      job.monitoring.invalid() || team.has_value() || team.invalid()) {
    return;
  }
  const Findings::Scope scope(findings, job.id, job.name.origin());
  findings.Report(Rule::kMonitoringTeam, {}, "has no monitoring team")
      .AboutSubject()
      .Help("set team in monitoring.yaml, or under the job's monitoring");
}

void CheckInstanceClashes(const Service& service, const TronFile& file,
                          const PolicyContext& context) {
  for (const std::string& name : file.siblings) {
    const string_view type = string_view(name).substr(0, name.size() - service.cluster.size() - 6);
    if (std::ranges::count(kWorkloadTypes, type) == 0) continue;
    const Node instances = context.tree.Read(file.service, name, shapes::Any(), context.findings);
    for (const Job& job : service.jobs) {
      for (const Action& action : job.actions) {
        const Entry* other = instances.Find(action.instance.text());
        if (other == nullptr || !action.selected) continue;
        const Findings::Scope scope(context.findings, action.id, action.name.origin());
        context.findings
            .Report(Rule::kInstanceClash, {}, "the instance ", Quote(action.instance.text()),
                    " is also in ", name)
            .Related(other->key.origin(), "here")
            .Help("rename one of the two");
      }
    }
  }
}

void CheckVaultEnvironment(const Service& service, const PolicyContext& context) {
  const SystemConfig& system = context.system;
  if (system.vault_cluster_map.invalid() || !system.vault_cluster_map[service.cluster].empty())
    return;
  context.findings
      .Report(Rule::kSystemKeyMissing,
              system.vault_cluster_map.origin().Or(system.clusters.origin()),
              "vault_cluster_map has no entry for the cluster ", Quote(service.cluster))
      .Help("map the cluster to its environment in secret files");
}

std::vector<string_view> DeploySteps(const Node& pipeline) {
  std::vector<string_view> steps;
  const auto add = [&](const Node& item) {
    const string_view step = item["step"].text();
    if (!step.empty() && !absl::StartsWith(step, "command-") &&
        std::ranges::count(kBuildSteps, step) == 0) {
      steps.push_back(step);
    }
  };
  for (const Node& item : pipeline.items()) {
    add(item);
    std::ranges::for_each(item["parallel"].items(), add);
  }
  return steps;
}

void CheckDeployGroup(const Task& task, const PolicyContext& context) {
  static const Shape kFile =
      shapes::Object({{"pipeline", shapes::ListOf(shapes::Any()).OrNull()}}).Open();
  const Action& action = *task.action;
  const Node& group = action.expanded_deploy_group;
  const Node file =
      context.tree.Read(action.service.text(), "deploy.yaml", kFile, context.findings);
  if (group.absent() && action.runs_on != Executor::kSsh && action.whole &&
      !(file.absent() && action.deployment.file.absent())) {
    context.findings.Report(Rule::kDeployGroup, {}, "has no deploy_group")
        .AboutSubject()
        .Help("set deploy_group on the action or its job");
  }
  if (!group.has_value() || file.absent() || file.invalid() || file["pipeline"].invalid()) return;
  const std::vector<string_view> steps = DeploySteps(file["pipeline"]);
  if (std::ranges::count(steps, group.text()) > 0) return;
  context.findings
      .Report(Rule::kDeployGroup, group.origin(), "the deploy_group ", Quote(group.text()),
              " is no step of the service's pipeline")
      .Related(file.KeyOrigin("pipeline"), "the pipeline")
      .Suggest(DidYouMean(group.text(), steps),
               steps.empty() ? "add it to deploy.yaml"
                             : "use " + JoinWords({steps.begin(), steps.end()}, "or"));
}

void CheckSecret(const SecretVariable& variable, const Task& task, const PolicyContext& context) {
  const string_view name = variable.key.text();
  const string_view owner = variable.owner.text();
  const Node file = context.tree.ReadSecret(owner, name, context.findings);
  const string_view environment = context.system.vault_cluster_map[task.service->cluster].text();
  if (file.absent()) {
    const bool shared = owner == kSharedOwner;
    const bool elsewhere =
        context.tree.HasSecret(shared ? task.action->service.text() : kSharedOwner, name);
    context.findings
        .Report(Rule::kMissingSecret, variable.key.origin(), "there is no file ", owner,
                "/secrets/", name, ".json")
        .Help(elsewhere
                  ? absl::StrCat("did you mean ", shared ? "" : "SHARED_", "SECRET(", name, ")?")
                  : "check the name, or add the secret");
  } else if (!file.invalid() && !environment.empty() &&
             file["environments"][environment]["ciphertext"].absent()) {
    context.findings
        .Report(Rule::kMissingSecret, variable.key.origin(), "the secret ", Quote(name),
                " has no value for the environment ", Quote(environment))
        .Related(file.KeyOrigin("environments"), "its environments")
        .Help("add the secret for this cluster");
  }
}

void CheckPoolLimit(const Task& task, const PolicyContext& context) {
  const Action& action = *task.action;
  const Node& limit = context.system.pool_limits[task.service->cluster][action.pool.text()];
  const Node& most = limit["max_cpus"];
  if (!most.is_number() || action.cpus.number() < most.number()) return;
  const Node& other = limit["recommended_pool"];
  context.findings
      .Report(Rule::kPoolLimit, action.cpus.origin(), "cpus is ", PythonText(action.cpus),
              ", and in the pool ", Quote(action.pool.text()), " it must be below ",
              PythonText(most))
      .Related(most.origin(), "the limit")
      .Help("ask for less", other.empty() ? "" : ", or use the pool " + Quote(other.text()));
}

void CheckRegistry(const Action& action, const PolicyContext& context) {
  if (!context.system.origin || !action.deployment.image_name.has_value() ||
      !action.deployment.registry.absent()) {
    return;
  }
  context.findings
      .Report(Rule::kSystemKeyMissing, context.system.origin,
              "the system config has no docker_registry")
      .Help("set it there, or in each service.yaml");
}

}  // namespace

void CheckServicePolicy(const Service& service, const TronFile& file,
                        const PolicyContext& context) {
  CheckTemplates(service, context.findings);
  CheckMetadata(service, context);
  for (const Job& job : service.jobs) CheckTeam(service, job, context.findings);
  if (!IsListedCluster(service, context.system)) return;
  CheckVaultEnvironment(service, context);
  CheckInstanceClashes(service, file, context);
}

void CheckActionPolicy(const Task& task, const PolicyContext& context) {
  CheckDeployGroup(task, context);
  CheckRegistry(*task.action, context);
  if (task.action->cleanup || !IsListedCluster(*task.service, context.system)) return;
  for (const SecretVariable& variable : task.secret_env) {
    if (variable.owner.has_value()) CheckSecret(variable, task, context);
  }
  CheckPoolLimit(task, context);
}

}  // namespace tronc
