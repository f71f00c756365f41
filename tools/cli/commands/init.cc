#include "compiler/init/init.h"

#include <filesystem>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "compiler/workspace/discovery.h"
#include "schema/base/text.h"
#include "tools/cli/command.h"
#include "tools/host/file_batch.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

struct InitFlags {
  std::string directory = ".";
  std::vector<std::string> node_files;
};

absl::Status CheckNothingIsThere(const NewTree& tree, const std::string& directory) {
  std::vector<std::string> taken;
  for (const auto& [name, text] : tree.files) {
    const std::string path = JoinPath(directory, name);
    std::error_code shows_when_writing;
    if (exists(std::filesystem::symlink_status(path, shows_when_writing))) taken.push_back(path);
  }
  if (taken.empty()) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(JoinWords(taken), taken.size() == 1 ? " is" : " are",
                   " already there, so nothing was written; name another directory"));
}

// The new system config would give them other names, labels and a namespace.
absl::Status CheckNoJobsAreThere(const std::string& directory) {
  const Disk disk;
  Workspace workspace(disk, NormalPath(directory));
  Findings unwanted;
  const auto files = FindTronFiles(workspace, {{.service = "*"}}, /*threads=*/1, unwanted);
  if (!files.ok() || files->empty()) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat(
      workspace.Path(files->front().service, files->front().cluster.empty()
                                                 ? std::string(kSharedTronFile)
                                                 : TronFileName(files->front().cluster)),
      " has jobs, whose namespace, labels and pools a new system config would change, so nothing "
      "was written; name an empty directory, and copy what you want of it"));
}

absl::Status WriteNewTree(const NewTree& tree, const std::string& directory) {
  if (absl::Status status = CheckNothingIsThere(tree, directory); !status.ok()) return status;
  if (absl::Status status = CheckNoJobsAreThere(directory); !status.ok()) return status;
  std::map<std::string, std::string> files;
  for (const auto& [name, text] : tree.files) files[JoinPath(directory, name)] = text;
  return WriteWithDirectories(files);
}

// As it has to be typed in a shell.
std::string TreeFlag(const std::string& directory) {
  if (NormalPath(directory) == ".") return "";
  const bool plain = std::ranges::all_of(directory, [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '.' || c == '_' || c == '-';
  });
  const std::string path = directory.starts_with('-') ? "./" + directory : directory;
  return " -d " + (plain ? path : "'" + absl::StrReplaceAll(path, {{"'", "'\\''"}}) + "'");
}

void NoteGaps(const NewTree& tree, bool with_nodes) {
  if (with_nodes && tree.pools.empty()) {
    PrintNote(
        "found no NodePool, and no Node with the pool label of Karpenter, EKS, GKE or AKS; "
        "describe your pools in system.yaml");
  } else if (!tree.outside_pools.empty()) {
    PrintNote(absl::StrCat("Nodes without the label ", tree.pool_label, " are in no pool: ",
                           Printable(JoinWords(tree.outside_pools, "and", 3))));
  }
  if (!tree.job_fits)
    PrintNote("the example job fits none of these nodes; `tronc validate` says why");
}

Exit RunInit(const InitFlags& flags) {
  const absl::StatusOr<NewTree> tree = PlanNewTree(Disk(), flags.node_files);
  if (!tree.ok()) return Trouble(tree.status());
  PrintAside(tree->report.diagnostics);
  if (!tree->report.passed()) return Exit::kFaults;
  if (const absl::Status status = WriteNewTree(*tree, flags.directory); !status.ok())
    return Trouble(status);

  NoteGaps(*tree, !flags.node_files.empty());
  if (!tree->pools.empty()) {
    Print(absl::StrCat("Found ", Count(tree->pools.size(), "pool"), " by the label ",
                       tree->pool_label, ": ", JoinWords(tree->pools), ".\n"));
  }
  for (const auto& [name, text] : tree->files)
    Print("Wrote " + Printable(JoinPath(flags.directory, name)) + "\n");
  const std::string flag = Printable(TreeFlag(flags.directory));
  Print(absl::StrCat("\nNext:\n  tronc validate", flag, " --strict\n  tronc compile", flag,
                     " | kubectl apply -f -\n"));
  return Exit::kSuccess;
}

}  // namespace

Command InitCommand() {
  const auto flags = std::make_shared<InitFlags>();
  return {.name = "init",
          .summary = "Start a tree of jobs for a Kubernetes cluster",
          .example = "kubectl get nodepools -o yaml | tronc init --state -",
          .flags = {{"DIR", &flags->directory, "DIR", "Where to write it (default: .)"},
                    {"--state,--nodes", &flags->node_files, "FILE",
                     "Nodes or NodePools to take the pools from; - is standard input"}},
          .run = [flags] { return RunInit(*flags); }};
}

}  // namespace tronc
