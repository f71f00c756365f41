#include "compiler/report/triage.h"
#include "tools/cli/common_flags.h"
#include "tools/render/diagnostics.h"
#include "tools/render/explanations.h"

namespace tronc {
namespace {

struct ExplainFlags {
  CommonFlags common;
  std::string format = "text";
  std::string now;
  std::string target;
  std::vector<std::string> overrides;
  std::string kube_namespace;

  // Those of the arguments that name an object of the snapshot, and no action.
  std::vector<WorkloadName> Workloads() const {
    std::vector<WorkloadName> names;
    for (const std::string& argument : common.selection.selectors) {
      if (const auto name = ParseWorkloadName(argument)) names.push_back(*name);
    }
    return names;
  }
};

Exit RunExplainWorkloads(const ExplainFlags& flags, std::span<const WorkloadName> names) {
  const Selection& selection = flags.common.selection;
  if (names.size() < selection.selectors.size() + selection.services.size()) {
    return Trouble(
        absl::InvalidArgumentError("actions and a snapshot's objects cannot be explained together; "
                                   "run `tronc explain` once for each"));
  }
  const auto context = ProjectState(flags.common.Resolve()).LoadNamed();
  if (!context.ok()) return Trouble(context.status());
  const auto all = ExplainWorkloads(**context, names, flags.kube_namespace);
  if (!all.ok()) return Trouble(all.status());
  PrintAside(all->report.diagnostics);
  (flags.format == "json" ? PrintWorkloadsJson : PrintWorkloadsText)(all->workloads,
                                                                     (*context)->snapshot());
  return ExitFor(all->report.passed());
}

Exit RunExplain(const ExplainFlags& flags) {
  if (const std::vector<WorkloadName> names = flags.Workloads(); !names.empty())
    return RunExplainWorkloads(flags, names);
  const auto overrides = ReadPairs("--with", flags.overrides);
  if (!overrides.ok()) return Trouble(overrides.status());
  ExplainOptions options{flags.common.selection, flags.target, *overrides};
  if (absl::Status status = ReadTimeFlag("--now", flags.now, options.now); !status.ok())
    return Trouble(status);
  const absl::StatusOr<Explanations> all = Explain(ProjectState(flags.common.Resolve()), options);
  if (!all.ok()) return Trouble(all.status());
  PrintAside(all->report.diagnostics);
  (flags.format == "json" ? PrintExplanationsJson : PrintExplanationsText)(
      all->actions, all->context->snapshot());
  return ExitFor(all->report.passed());
}

}  // namespace

Command ExplainCommand() {
  const auto flags = std::make_shared<ExplainFlags>();
  const auto as_it_is = [flags] {
    return flags->Workloads().empty() ? "" : "a snapshot's pod is judged as it is";
  };
  const std::vector<Flag> own = {
      {"--format", &flags->format, "", "The format (default: text)", {"text", "json"}},
      EmitFlag(flags->target).NoEffect(as_it_is),
      WithFlag(flags->overrides).NoEffect(as_it_is),
      Flag{"--now", &flags->now, "RFC3339", "Show the runs after this time (default: now)"}
          .NoEffect([flags] {
            return flags->Workloads().empty() ? "" : "only an action's runs are shown";
          }),
      Flag{"-n,--namespace", &flags->kube_namespace, "NS",
           "Where to look for pod/NAME, job/NAME or cronjob/NAME (default: everywhere)"}
          .NoEffect([flags] {
            return flags->Workloads().empty() ? "it is for pod/NAME, job/NAME and cronjob/NAME"
                                              : "";
          }),
  };
  return {.name = "explain",
          .summary = "Say where an action can run, or why a pod is Pending",
          .example =
              "kubectl get nodes,nodepools -o json | tronc explain ads.report.run --state -\n"
              "kubectl get nodes,pods -A -o json | tronc explain pod/report-x7k --state -",
          .flags = flags->common.TreeFlags() + own,
          .run = [flags] { return RunExplain(*flags); }};
}

}  // namespace tronc
