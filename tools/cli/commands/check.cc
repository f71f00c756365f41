#include "compiler/cluster/snapshot.h"
#include "compiler/explain/manifests.h"
#include "compiler/report/triage.h"
#include "schema/base/text.h"
#include "tools/cli/common_flags.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

struct CheckFlags {
  CommonFlags common;
  CheckOptions options;
  std::string format = "text";
};

std::string DescribeReach(const CheckedObject& object, const ManifestCheck& check) {
  if (!object.valid) return "invalid";
  if (!object.wholly_checked && !object.has_pod) return "only partly checked";
  if (!object.fit) return object.has_pod ? "its pods can never start" : "valid";
  const Fit& fit = *object.fit;
  std::vector<std::string> places;
  if (fit.node_count > 0) {
    places.push_back(absl::StrCat(fit.node_count, " of ",
                                  Count(check.context->snapshot().nodes.size(), "node"), " (",
                                  JoinWords(check.NodesOf(object), "and", 3), ")"));
  }
  for (const Fit::Source& source : fit.sources) {
    if (source.verdict == Verdict::kPossible) places.push_back(source.name);
  }
  if (fit.verdict == Verdict::kImpossible) return "fits no node";
  if (fit.verdict == Verdict::kPossible)
    return places.empty() ? "can run" : "fits " + JoinWords(places);
  return fit.doubts.empty() ? "unknown" : "unknown: " + Describe(*fit.doubts.begin());
}

void PrintReaches(const ManifestCheck& check) {
  for (const CheckedObject& object : check.objects) {
    Print(
        Printable(absl::StrCat(object.kind, "/", object.name, ": ", DescribeReach(object, check))) +
        "\n");
  }
  if (!check.objects.empty()) Print("\n");
}

Exit RunCheck(const CheckFlags& flags) {
  const absl::StatusOr<ManifestCheck> check =
      CheckManifests(ProjectState(flags.common.Resolve()), flags.options);
  if (!check.ok()) return Trouble(check.status());
  if (flags.format == "text" && check->context->snapshot().given) PrintReaches(*check);
  PrintReport({.command = "check",
               .diagnostics = check->report.diagnostics,
               .strict = check->report.strict,
               .checked = Count(check->objects.size(), "object") + " in " +
                          Count(flags.options.files.size(), "file"),
               .summary = check->report.summary,
               .manifests = &*check},
              flags.format);
  return ExitFor(check->report.passed());
}

}  // namespace

Command CheckCommand() {
  const auto flags = std::make_shared<CheckFlags>();
  const std::vector<Flag> own = {
      {"FILE",
       &flags->options.files,
       "FILE",
       "Manifests in YAML or JSON; - is standard input",
       {},
       /*required=*/true},
      FormatFlag(flags->format),
      {"-n,--namespace", &flags->options.kube_namespace, "NS",
       "The namespace of objects that name none (default: default)"},
      {"--strict", &flags->options.strict, "", "Fail on warnings too"},
  };
  return {
      .name = "check",
      .summary = "Check any Kubernetes manifests, and say which nodes their pods fit",
      .example = "tronc check deploy/*.yaml\nhelm template . | tronc check - --state nodes.json",
      .flags = own + flags->common.PlatformFlagsWithoutTree(),
      .run = [flags] { return RunCheck(*flags); }};
}

}  // namespace tronc
