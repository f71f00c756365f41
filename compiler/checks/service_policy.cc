#include <algorithm>
#include <array>
#include <set>

#include "compiler/checks/checks.h"
#include "compiler/plan/names.h"
#include "compiler/soa/resolve.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 12> kWorkloadTypes = {
    "adhoc",      "cassandracluster", "cassandraclustereks", "eks",
    "flink",      "flinkeks",         "kafkacluster",        "kubernetes",
    "monkrelays", "nrtsearchservice", "nrtsearchserviceeks", "paasta_native"};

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
  if (const Entry* flag = metadata.Find("needs_puppet_help");
      flag != nullptr && !flag->value.is_bool()) {
    findings
        .Report(Rule::kServiceMetadata, flag->key.origin(),
                "needs_puppet_help must be a boolean, not ", DescribeType(flag->value.type()))
        .Help("write true or false, without quotes");
  }
  if (const Node& url = metadata["git_url"]; url.has_value() && !url.is_string()) {
    findings
        .Report(Rule::kServiceMetadata, url.origin(), "git_url must be a string, not ",
                DescribeType(url.type()))
        .Help("write the repository's address");
  }
  if (const Node& owner = metadata["cost_owner"];
      (owner.is_string() || owner.is_null()) && !kCostOwner.matches(owner.text())) {
    findings
        .Report(Rule::kServiceMetadata,
                owner.is_null() ? metadata.KeyOrigin("cost_owner") : owner.origin(),
                "invalid cost_owner ", Quote(owner.text()))
        .Help("use ", kCostOwner.expected);
  }
  if (service.monitoring.absent() && service.master.found &&
      IsListedCluster(service, context.system)) {
    findings
        .Report(Rule::kServiceMetadata, top, "a service with service.yaml needs monitoring.yaml")
        .Help("add monitoring.yaml, with a team");
  }
}

// Nothing in such a file matters to a job, so only a fault that stops PaaSTA is told.
void CheckParses(string_view service, string_view name, const PolicyContext& context) {
  Arena arena;
  Findings faults;
  const Node file = context.files.ReadUnshared(service, name, arena, faults);
  faults.RemoveIf(
      [](const Finding& f) { return f.rule != Rule::kSyntax && f.rule != Rule::kEncoding; });
  if (name == "smartstack.yaml" && !file.is_map() && !file.empty()) {
    faults
        .Report(Rule::kWrongType, file.origin(), name, " must be a mapping, not ",
                DescribeType(file.type()))
        .Help("start each entry with its name and a colon");
  }
  context.findings.Adopt(faults);
}

void CheckCompanions(const Service& service, const TronFile& file, const PolicyContext& context) {
  for (const std::string& name : file.companions) CheckParses(file.service, name, context);
  std::set<string_view> others;
  for (const Job& job : service.jobs) {
    for (const Action& action : job.actions) {
      if (action.selected && action.on_kubernetes()) others.insert(action.service.text());
    }
  }
  others.erase(file.service);
  for (const string_view other : others) {
    for (const DirectoryEntry& entry : context.files.ListService(other)) {
      if (IsCompanionFile(entry.name) || entry.name == "monitoring.yaml")
        CheckParses(other, entry.name, context);
    }
  }
}

void CheckTeam(const Service& service, const Job& job, Findings& findings) {
  const Node& team = job.monitoring["team"];
  if (service.monitoring.absent() && team.absent())
    findings.Skip(Rule::kMonitoringTeam, "no monitoring.yaml");
  if (service.monitoring.absent() || service.monitoring.invalid() || !job.written.is_map() ||
      job.monitoring.invalid() || team.has_value() || team.invalid()) {
    return;
  }
  const Findings::Scope scope(findings, job.subject, job.name.origin());
  findings.Report(Rule::kMonitoringTeam, {}, "has no monitoring team")
      .AboutSubject()
      .Help("set team in monitoring.yaml, or under the job's monitoring")
      .Echoes(FindMisspelling(job.written, "monitoring")
                  .Or(FindMisspelling(job.written["monitoring"], "team")));
}

void CheckInstanceClashes(const Service& service, const TronFile& file,
                          const PolicyContext& context) {
  for (const std::string& name : file.siblings) {
    const string_view type = string_view(name).substr(0, name.size() - service.cluster.size() - 6);
    if (std::ranges::count(kWorkloadTypes, type) == 0) continue;
    const Node instances = context.files.Read(file.service, name, shapes::Any(), context.findings);
    for (const Job& job : service.jobs) {
      for (const Action& action : job.actions) {
        const Entry* other = instances.Find(action.instance.text());
        if (other == nullptr || !action.selected) continue;
        const Findings::Scope scope(context.findings, action.subject, action.name.origin());
        context.findings
            .Report(Rule::kInstanceClash, {}, "the instance ", Quote(action.instance.text()),
                    " is also in ", name)
            .Related(other->key.origin(), "the other instance")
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
      .Help("add the cluster there, with the name of its environment in the secret files");
}

}  // namespace

void CheckServicePolicy(const Service& service, const TronFile& file,
                        const PolicyContext& context) {
  CheckTemplates(service, context.findings);
  CheckMetadata(service, context);
  CheckCompanions(service, file, context);
  for (const Job& job : service.jobs) CheckTeam(service, job, context.findings);
  if (!IsListedCluster(service, context.system)) return;
  CheckVaultEnvironment(service, context);
  CheckInstanceClashes(service, file, context);
}

}  // namespace tronc
