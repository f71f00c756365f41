#include "compiler/driver/coverage.h"

#include <set>

#include "schema/base/failure.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

absl::Status ChooseCluster(const ProjectState& project, Clusters clusters, Coverage& coverage) {
  if (clusters == Clusters::kAll) return absl::OkStatus();
  std::set<std::string> names;
  for (const TronFile& file : coverage.files) names.insert(file.cluster);
  const std::vector<std::string> found(names.begin(), names.end());
  std::string& cluster = coverage.cluster = project.inputs().cluster;
  if (cluster.empty() && clusters == Clusters::kEvery) return absl::OkStatus();
  if (cluster.empty() && !project.varies()) {
    const ProjectState::Loaded context = project.Load("");
    // Not as NotFound, which says that there is nothing to build.
    if (absl::IsNotFound(context.status()))
      return absl::UnavailableError(context.status().message());
    if (!context.ok()) return context.status();
    cluster = std::string((*context)->system().cluster.text());
  }
  if (cluster.empty() && found.size() > 1) {
    return absl::InvalidArgumentError("the tree has the clusters " + JoinWords(found) +
                                      "; choose one with --cluster");
  }
  if (cluster.empty() && !found.empty()) cluster = found[0];
  std::ranges::remove_copy(found, std::back_inserter(coverage.left_out), cluster);
  std::erase_if(coverage.files, [&](const TronFile& file) { return file.cluster != cluster; });
  if (!coverage.files.empty() || found.empty()) return absl::OkStatus();
  return As(Failure::kNoMatch,
            absl::NotFoundError(absl::StrCat("found no ", TronFileName(cluster),
                                             "; with --cluster, choose ", JoinWords(found, "or"))));
}

absl::Status NoFiles(const Workspace& workspace, const Findings& findings) {
  std::string hint = "name the directory of your services with --soa-dir";
  for (const DirectoryEntry& entry :
       workspace.files().List(workspace.root()).value_or(std::vector<DirectoryEntry>())) {
    if (entry.name == "tron" || entry.name == "MASTER.yaml")
      hint = entry.name + " is in Tron's own format, from which tronc reads no jobs";
    if (!ClusterOfFile(entry.name)) continue;
    hint = entry.name +
           " belongs in a directory named after its service, and --soa-dir must name that "
           "directory's parent";
    break;
  }
  for (const Finding& finding : findings.all())
    hint = absl::StrCat(finding.message, ": ", finding.help.front());
  return absl::NotFoundError(
      absl::StrCat("found no <service>/tron-<cluster>.yaml in ", workspace.root(), "; ", hint));
}

}  // namespace

absl::Status ChooseCoverage(Workspace& workspace, const ProjectState& project,
                            const Selection& selection, Clusters clusters, Coverage& coverage) {
  absl::StatusOr<std::vector<Selector>> selectors = ReadSelectors(selection);
  if (!selectors.ok()) return selectors.status();
  coverage.selectors = *std::move(selectors);
  const std::vector<Selector> every_service = {{.service = "*"}};
  auto found = project.ListFiles(
      workspace, selection.files.empty() ? coverage.selectors : every_service, coverage.findings);
  if (!found.ok()) return found.status();
  coverage.files = *std::move(found);
  absl::Status status = ChooseCluster(project, clusters, coverage);
  // A changed file need not concern any job, and a selector gets an answer of its own.
  if (!selection.files.empty() && absl::IsNotFound(status)) return absl::OkStatus();
  if (!status.ok()) return status;
  const bool everything =
      selection.selectors.empty() && selection.services.empty() && selection.files.empty();
  if (everything && coverage.files.empty()) return NoFiles(workspace, coverage.findings);
  return absl::OkStatus();
}

}  // namespace tronc
