#include "compiler/import/import.h"

#include "schema/base/text.h"
#include "tools/cli/common_flags.h"
#include "tools/host/file_batch.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

struct ImportFlags {
  Inputs tree;
  std::vector<std::string> files;
};

Exit RunImport(const ImportFlags& flags) {
  const absl::StatusOr<Import> result = ImportCronJobs(flags.tree, flags.files);
  if (!result.ok()) return Trouble(result.status());
  PrintAside(result->diagnostics);
  if (!result->readable) return Exit::kFaults;
  if (const absl::Status status = WriteWithDirectories(result->files); !status.ok())
    return Trouble(status);
  for (const std::string& reason : result->left_out)
    PrintError("error: left out " + Printable(reason) + "\n");
  for (const auto& [path, text] : result->files) Print("Wrote " + Printable(path) + "\n");
  std::vector<std::string> others;
  for (const auto& [kind, count] : result->other_kinds)
    others.push_back(absl::StrCat(count, " ", Printable(kind)));
  Print(absl::StrCat(
      "Imported ", Count(result->imported, "CronJob"),
      result->left_out.empty() ? "" : absl::StrCat(", and left out ", result->left_out.size()), ".",
      others.empty() ? "" : " Passed over " + JoinWords(others, "and", others.size()) + ".", "\n"));
  return ExitFor(result->left_out.empty());
}

}  // namespace

Command ImportCommand() {
  const auto flags = std::make_shared<ImportFlags>();
  return {
      .name = "import",
      .summary = "Add CronJobs to a tree, as jobs that compile to just the same",
      .example =
          "helm template . | tronc import -\nkubectl get cronjobs -A -o yaml | tronc import - -d "
          "jobs",
      .flags = {{"FILE", &flags->files, "FILE", "Manifests; - is standard input", {}, true},
                {"-d,--soa-dir", &flags->tree.soa_dir, "DIR",
                 "The tree, which is started if there is none (default: .)"},
                {"-c,--cluster", &flags->tree.cluster, "NAME", "Write them for this cluster alone"},
                {"--system-config", &flags->tree.system_config, "FILE",
                 "The system config (default: as .tronc.ini says)"}},
      .run = [flags] { return RunImport(*flags); }};
}

}  // namespace tronc
