#include "compiler/checks/checks.h"
#include "compiler/soa/resolve.h"
#include "schema/base/text.h"

namespace tronc {

void CheckOtherClusters(const Service& service, const TronFile& file, bool own_namespace,
                        const PolicyContext& context) {
  if (context.system.cluster_overrides.empty()) return;
  for (const DirectoryEntry& entry : context.files.ListService(file.service)) {
    const std::optional<string_view> other = ClusterOfFile(entry.name);
    if (!other || other == service.cluster ||
        context.system.ComputeCluster(*other) != service.compute_cluster)
      continue;
    Arena arena;
    Findings elsewhere;  // Its faults are for a run of its own cluster.
    const Node jobs =
        ReadTronFile(context.files, file.service, *other, *service.profile, arena, elsewhere);
    absl::flat_hash_map<string_view, Origin> names;
    for (const auto& [name, job] : jobs.entries()) names.emplace(name.text(), name.origin());
    for (const Job& job : service.jobs) {
      const auto twin = names.find(job.name.text());
      if (twin == names.end()) continue;
      const Findings::Scope scope(context.findings, job.subject, job.name.origin());
      context.findings
          .Report(own_namespace ? Rule::kSharedName : Rule::kNameCollision, {},
                  "is also a job of the cluster ", Quote(*other), ", and both run in ",
                  Quote(service.compute_cluster), ", where one's objects would replace the other's")
          .AboutSubject()
          .Related(twin->second, "the other job")
          .Help(own_namespace ? "if the two have different namespaces, ignore this rule"
                              : "rename one, or give each cluster its own --namespace");
    }
  }
}

}  // namespace tronc
