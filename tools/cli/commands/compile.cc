#include "compiler/driver/compile.h"

#include "absl/time/time.h"
#include "compiler/report/report.h"
#include "compiler/targets/target.h"
#include "schema/base/failure.h"
#include "schema/base/lasting.h"
#include "schema/kube/names.h"
#include "tools/cli/common_flags.h"
#include "tools/host/out_dir.h"
#include "tools/render/diagnostics.h"
#include "tools/render/documents.h"

namespace tronc {
namespace {

struct CompileFlags {
  CommonFlags common;
  CompileOptions options;
  std::string format = "yaml";
  std::string message_format;  // Only checked here: `main` acts on it.
  std::vector<std::string> variables;
  std::vector<std::string> overrides;
  std::string run_time;
  std::vector<std::string> images;
  OutDir out;
};

absl::StatusOr<CompileOptions> ReadCompileOptions(const CompileFlags& flags, const Target& target) {
  CompileOptions options = flags.options;
  options.selection = flags.common.selection;
  options.format = flags.format == "json" ? Format::kJson : Format::kYaml;
  options.target = std::string(target.name);
  const auto variables = ReadPairs("--var", flags.variables);
  if (!variables.ok()) return variables.status();
  options.variables = *variables;
  const auto overrides = ReadPairs("--with", flags.overrides);
  if (!overrides.ok()) return overrides.status();
  options.with = *overrides;
  for (const std::string& text : flags.images) {
    const size_t equals = text.find('=');
    std::string& reference =
        equals == std::string::npos ? options.image : options.images[text.substr(0, equals)];
    if (!reference.empty() && reference != text.substr(equals + 1))
      return absl::InvalidArgumentError("--image is given two values for one image");
    reference = text.substr(equals + 1);
  }
  if (absl::Status status = ReadTimeFlag("--run-time", flags.run_time, options.run_time);
      !status.ok())
    return status;
  if (flags.out.prune && !options.runs.empty()) {
    return absl::InvalidArgumentError(
        "--prune with --runs would remove the jobs' schedules and other runs; give the runs a "
        "directory of their own");
  }
  const bool names_one_run =
      options.target == "pod" || options.target == "job" || options.target == "workflow";
  if (options.variables.contains("last_success") && !flags.out.path.empty() &&
      !options.target.empty() && !names_one_run) {
    return absl::InvalidArgumentError(
        "--var last_success seeds a schedule once, and from --out-dir each later apply would set "
        "it "
        "back; pipe this output to kubectl");
  }
  if ((flags.out.prune || flags.out.kustomize) &&
      (flags.out.path.empty() || options.format != Format::kYaml)) {
    return absl::InvalidArgumentError(
        "--prune and --kustomize need --out-dir, and work only with YAML output");
  }
  if ((flags.out.kustomize || options.service_accounts) && options.target == "tronfig") {
    return absl::InvalidArgumentError(
        "--kustomize and --service-accounts need a Kubernetes target");
  }
  return options;
}

// What failed to compile is not gone, so its earlier file must stay.
Exit WriteFiles(OutDir out, std::span<const Result> results, Spool& texts,
                const CompileOptions& options) {
  const bool passed = std::ranges::all_of(results, &Result::passed);
  if (!passed && !options.keep_going) return Exit::kFaults;
  out.prune = out.prune && passed;
  const absl::Status status = WriteOutDir(out, results, texts, options);
  return status.ok() ? ExitFor(passed) : Trouble(As(Failure::kOutput, status));
}

absl::Status CheckAllClusters(const CompileFlags& flags) {
  if (!flags.common.given.cluster.empty())
    return absl::InvalidArgumentError(
        "--all-clusters and --cluster contradict each other; drop one");
  if (flags.out.path.find(kClusterHole) != std::string::npos) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the clusters' objects would overwrite each other; with --all-clusters, give an --out-dir "
      "such as 'deploy/{cluster}'");
}

void PrintMessages(std::span<const Result> results, bool all_clusters) {
  std::vector<Report> reports;
  for (const Result& result : results)
    reports.push_back({result.diagnostics, result.strict, result.summary});
  Report report = MergeReports(std::move(reports));
  if (Messages* held = HeldMessages()) {
    held->diagnostics = std::move(report.diagnostics);
    held->summary = std::move(report.summary);
  } else {
    PrintAside(report.diagnostics);
  }
  for (const Result& result : results) {
    for (const std::string& note : result.notes)
      PrintNote(all_clusters ? result.cluster + ": " + note : note);
  }
}

Exit RunCompile(CompileFlags flags) {
  const ProjectState project(flags.common.Resolve());
  flags.out.target_is_chosen = !flags.options.target.empty() || project.target() != nullptr;
  absl::StatusOr<CompileOptions> options =
      ReadCompileOptions(flags, **TargetOf(project, flags.options));
  if (!options.ok()) return Trouble(options.status());
  const bool all = flags.out.all_clusters;
  if (const absl::Status status = all ? CheckAllClusters(flags) : absl::OkStatus(); !status.ok())
    return Trouble(status);
  Spool texts;
  options->keep_text = [&texts](const std::string& text) { return texts.Keep(text); };
  SkipCleanup();
  const auto lasting = MakeLasting<absl::StatusOr<std::vector<Result>>>(
      Compile(project, *options, all ? Clusters::kAll : Clusters::kOne));
  const absl::StatusOr<std::vector<Result>>& results = *lasting;
  if (!results.ok()) return Trouble(results.status());
  PrintMessages(*results, all);
  if (!flags.out.path.empty()) return WriteFiles(flags.out, *results, texts, *options);

  const Result& result = results->front();
  if (!result.passed && !options->keep_going) return Exit::kFaults;
  const auto print = options->target == "tronfig" ? PrintTronfigs : PrintObjects;
  if (texts.status().ok()) print(result.documents, texts, options->format);
  if (!texts.status().ok()) return Trouble(As(Failure::kOutput, texts.status()));
  return result.passed ? Exit::kSuccess : Exit::kFaults;
}

}  // namespace

Command CompileCommand() {
  const auto flags = std::make_shared<CompileFlags>();
  CompileOptions& options = flags->options;
  const auto target = [flags] {
    return *TargetOf(ProjectState(flags->common.Resolve()), flags->options);
  };
  const auto without_run = [target] {
    return target()->one_run
               ? ""
               : absl::StrCat("--emit ", target()->name, " writes a schedule, and not one run");
  };
  const auto for_tron = [target] {
    return target()->for_tron ? "--emit tronfig writes no Kubernetes object" : "";
  };
  const std::vector<Flag> own = {
      EmitFlag(options.target, "What to write (default: as .tronc.ini says, or pod)"),
      {"-o,--output",
       &flags->format,
       "",
       "The format of objects (default: yaml)",
       {"yaml", "json"}},
      {"--format",
       &flags->message_format,
       "",
       "The format of messages, on standard error (default: text)",
       {"text", "json"}},
      {"--out-dir", &flags->out.path, "DIR", "Write one file for each object"},
      {"--all-clusters", &flags->out.all_clusters, "",
       "Write every cluster, to an --out-dir with {cluster}"},
      {"--kustomize", &flags->out.kustomize, "", "With --out-dir, write a kustomization.yaml"},
      {"--prune", &flags->out.prune, "", "With --out-dir, remove tronc's own outdated files"},
      {"--annotate", &options.annotate, "", "Say in comments which line caused each placement"},
      {"--image", &flags->images, "[NAME=]REF",
       "Use this image for every action, or in place of the image NAME"},
      Flag{"--namespace", &options.kube_namespace, "NS",
           "The Kubernetes namespace (default: as configured, or tron)"}
          .NoEffect(for_tron),
      {"--runs", &options.runs, "DATE[..DATE]", "Write each run that is scheduled on these days"},
      {"--start-at", &options.start_at, "ACTION",
       "Keep only this action, and those that follow it"},
      Flag{"--run-num", &options.run_number, "N",
           "The run's number (default: its time, in minutes since 1970)"}
          .NoEffect(without_run),
      Flag{"--run-time", &flags->run_time, "RFC3339", "The run's scheduled time (default: now)"}
          .NoEffect(without_run),
      Flag{"--run-suffix", &options.run_suffix, "TEXT",
           "The end of each name (default: random, or none with --runs)"}
          .NoEffect(without_run),
      {"--var", &flags->variables, "NAME=VALUE",
       "Give last_success, cleanup_job_status or a command_context variable"},
      WithFlag(flags->overrides),
      {"--warn", &options.warn, "RULE", "Make this rule a warning, for this run"},
      {"--service-accounts", &options.service_accounts, "",
       "Also write the accounts and Roles that iam_role and Spark imply"},
      {"--keep-going", &options.keep_going, "",
       "After an error, write what did compile, and exit 1"},
      {"--strict", &options.strict, "", "Fail on warnings too"},
  };
  return {.name = "compile",
          .summary = "Write Kubernetes objects, or Tron's own config",
          .example = "tronc compile -d soa-configs ads.report.run | kubectl create -f -",
          .flags = flags->common.TreeFlags() + own,
          .run = [flags] { return RunCompile(*flags); }};
}

}  // namespace tronc
