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
  std::vector<std::string> files;
  std::string format = "text";
  std::string kube_namespace = "default";
  bool strict = false;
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
      CheckManifests(flags.common.Resolve(), flags.files, flags.strict, flags.kube_namespace);
  if (!check.ok()) return Trouble(check.status());
  if (flags.format == "text" && check->context->snapshot().given) PrintReaches(*check);
  PrintReport({.command = "check",
               .diagnostics = check->report.diagnostics,
               .strict = check->report.strict,
               .checked = Count(check->objects.size(), "object") + " in " +
                          Count(flags.files.size(), "file"),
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
       &flags->files,
       "FILE",
       "Manifests in YAML or JSON; - is standard input",
       {},
       /*required=*/true},
      FormatFlag(flags->format),
      {"-n,--namespace", &flags->kube_namespace, "NS",
       "The namespace of objects that name none (default: default)"},
      {"--strict", &flags->strict, "", "Fail on warnings too"},
  };
  return {
      .name = "check",
      .summary = "Check any Kubernetes manifests, and say which nodes their pods fit",
      .example = "tronc check deploy/*.yaml\nhelm template . | tronc check - --nodes nodes.json",
      .flags = own + flags->common.PlatformFlagsWithoutTree(),
      .run = [flags] { return RunCheck(*flags); }};
}

}  // namespace tronc
