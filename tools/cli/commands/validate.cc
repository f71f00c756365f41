#include "compiler/driver/validate.h"

#include <algorithm>
#include <filesystem>

#include "compiler/workspace/discovery.h"
#include "compiler/workspace/settings.h"
#include "compiler/workspace/tree_root.h"
#include "schema/base/lasting.h"
#include "schema/base/text.h"
#include "tools/cli/common_flags.h"
#include "tools/host/baseline_file.h"
#include "tools/render/diagnostics.h"
#include "tools/render/patch.h"

namespace tronc {
namespace {

namespace fs = std::filesystem;

struct ValidateFlags {
  CommonFlags common;
  ValidateOptions options;
  std::string format = "text";
  std::string baseline;
  bool find_tree = false;
};

// A selector has no slash but for a last one, and no job is called `yaml`.
bool IsFileArgument(const std::string& argument) {
  const std::string ending = fs::path(argument).extension().string();
  return argument.find('/') < argument.size() - 1 || argument == "." || ending == ".yaml" ||
         ending == ".yml" || ending == ".json" || Disk().Kind(argument) == FileKind::kFile;
}

Exit RunRepairPatch(const ValidateFlags& flags) {
  if (!flags.options.rewrite_baseline.empty())
    return Trouble("--write-baseline accepts the faults that --format patch repairs; drop one");
  const auto disk = MakeDiskWithReplay();
  const ProjectState project(flags.common.Resolve(), disk);
  const absl::StatusOr<Result> result = Validate(project, flags.options);
  if (!result.ok()) return Trouble(result.status());
  const auto patch = PatchFaults(project, disk, flags.options, result->diagnostics);
  if (!patch.ok()) return Trouble(patch.status());
  PrintRepairPatch(*patch);
  return ExitFor(result->passed);
}

Exit RunValidate(ValidateFlags flags) {
  Selection& selection = flags.options.selection = flags.common.selection;
  std::ranges::copy_if(selection.selectors, std::back_inserter(selection.files), IsFileArgument);
  std::erase_if(selection.selectors, IsFileArgument);
  if (flags.common.given.soa_dir.empty())
    flags.common.given.soa_dir = FindTreeAbove(Disk(), selection.files);
  if (flags.common.given.soa_dir.empty() && flags.find_tree) {
    const absl::StatusOr<std::string> tree = FindTreeBelow(Disk());
    if (!tree.ok()) return Trouble(tree.status());
    flags.common.given.soa_dir = *tree;
  }
  if (!flags.baseline.empty()) flags.options.baseline = flags.baseline;
  if (flags.format == "patch") return RunRepairPatch(flags);
  std::optional<BaselineFile> baseline;
  if (!flags.options.rewrite_baseline.empty()) {
    absl::StatusOr<BaselineFile> opened = BaselineFile::Open(flags.options.rewrite_baseline);
    if (!opened.ok()) return Trouble(opened.status());
    baseline = *std::move(opened);
  }

  SkipCleanup();
  const absl::StatusOr<Result> outcome =
      Validate(ProjectState(flags.common.Resolve()), flags.options);
  if (!outcome.ok()) return Trouble(outcome.status());
  const Result& result = *outcome;
  const DiagnosticReport report{.command = "validate",
                                .diagnostics = result.diagnostics,
                                .strict = result.strict,
                                .checked = result.summary.files == 0
                                               ? ""
                                               : Count(result.summary.actions, "action") + " in " +
                                                     Count(result.summary.files, "file"),
                                .summary = result.summary,
                                .baselined = result.baselined,
                                .outdated = result.outdated};
  if (baseline) {
    if (const absl::Status status = baseline->Write(result.baseline); !status.ok())
      return Trouble(status);
    if (baseline->is_standard_output()) {
      PrintAside(result.diagnostics);
      return ExitFor(result.passed);
    }
  }
  PrintReport(report, flags.format);
  return result.passed ? Exit::kSuccess : Exit::kFaults;
}

}  // namespace

Command ValidateCommand() {
  const auto flags = std::make_shared<ValidateFlags>();
  Flag format = FormatFlag(flags->format);
  format.choices.emplace_back("patch");
  const std::vector<Flag> own = {
      format,
      {"--strict", &flags->options.strict, "", "Fail on warnings too"},
      EmitFlag(flags->options.target, "Judge this target's pods, and check that it compiles"),
      {"--find-tree", &flags->find_tree, "",
       "Without --soa-dir, look for the tree in subdirectories too"},
      Flag{"--baseline", &flags->baseline, "FILE",
           "Report only the faults that this file does not list"}
          .NoEffect([flags] {
            return flags->options.rewrite_baseline.empty()
                       ? ""
                       : "--write-baseline accepts every current fault";
          }),
      {"--write-baseline", &flags->options.rewrite_baseline, "FILE",
       "Accept every current fault, by listing it in this file"},
  };
  return {
      .name = "validate",
      .summary = "Check every service and cluster, and show each fault at its line",
      .example = "tronc validate -d soa-configs --format github\ntronc validate ads/tron-prod.yaml",
      .flags = flags->common.TreeFlags("SELECTOR_OR_FILE") + own,
      .run = [flags] { return RunValidate(*flags); }};
}

}  // namespace tronc
