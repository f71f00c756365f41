#include "compiler/kube/workload_rules.h"

#include <algorithm>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/kube/process_rules.h"
#include "compiler/kube/run_traps.h"
#include "schema/base/arena.h"
#include "schema/kube/names.h"
#include "schema/kube/requirement.h"
#include "schema/tron/time_zone.h"

namespace tronc {
namespace {

constexpr int64_t kLargestCount = std::numeric_limits<int32_t>::max();

// Empty for a kind that is no workload.
string_view WorkloadVersion(string_view kind) {
  if (kind == "Pod") return "v1";
  if (kind == "Job" || kind == "CronJob") return "batch/v1";
  return kind == "DaemonSet" || kind == "Deployment" || kind == "StatefulSet" ? "apps/v1" : "";
}

bool IsPathSegment(string_view name) {
  return name != "." && name != ".." && name.find_first_of("/%") == string_view::npos;
}

constexpr Pattern kPathSegment{"", IsPathSegment, "a name without / or %"};

// Some kinds, such as roles, allow nearly any name, so an unfamiliar one gets the loosest rule.
const Pattern& NamePatternOf(const Node& object) {
  const string_view kind = object["kind"].text();
  if (const string_view workload = WorkloadKind(object); !workload.empty()) {
    return workload == "StatefulSet" ? kDnsLabel : kDnsSubdomain;
  }
  if (object["apiVersion"].text() != "v1") return kPathSegment;
  if (kind == "Namespace" || kind == "Service") return kDnsLabel;
  return kind == "ConfigMap" || kind == "Secret" || kind == "ServiceAccount" ? kDnsSubdomain
                                                                             : kPathSegment;
}

// The server cuts a prefix short, and adds five random characters.
std::string SampleName(string_view prefix) { return absl::StrCat(prefix.substr(0, 58), "xxxxx"); }

void CheckNamePrefix(const Node& prefix, const Pattern& pattern, Refusals& refusals) {
  std::string whole(prefix.text());
  if (whole.size() > 1 && whole.back() == '-') whole.back() = 'x';
  if (whole.empty() || pattern.matches(whole)) return;
  refusals.Add(prefix.origin(), "the generateName ", Quote(prefix.text()))
      .Help("use ", pattern.expected);
}

void CheckObjectMetadata(const Node& object, Refusals& refusals) {
  const Node& metadata = object["metadata"];
  if (!metadata.is_map()) {
    refusals.Require(object, "metadata", "an object");
    return;
  }
  const Node& prefix = metadata["generateName"];
  if (prefix.empty() && !prefix.invalid()) refusals.Require(metadata, "name", "an object");
  refusals.MatchIfSet(metadata["name"], NamePatternOf(object), "name");
  CheckNamePrefix(prefix, NamePatternOf(object), refusals);
  refusals.MatchIfSet(metadata["namespace"], kDnsLabel, "namespace");
}

void LimitNameLength(const Node& object, size_t most, string_view reason, Refusals& refusals) {
  const Node& name = object["metadata"]["name"];
  const Node& prefix = object["metadata"]["generateName"];
  const size_t length = name.empty() ? SampleName(prefix.text()).size() : name.size();
  if (length <= most) return;
  refusals
      .Add((name.empty() ? prefix : name).origin(), "a ", object["kind"].text(), " name of ",
           length, " characters")
      .Help("use at most ", most, ": ", reason);
}

// Whether there is a mapping to look into. Its absence is reported.
bool RequireMapping(const Node& owner, string_view key, string_view what, Refusals& refusals) {
  refusals.Require(owner, key, what);
  return !owner[key].empty();
}

void CheckSelectsTemplate(const Node& spec, Refusals& refusals) {
  const Node& selector = spec["selector"];
  const Node& metadata = spec["template"]["metadata"];
  const Node& labels = metadata["labels"];
  CheckLabelSelector(selector, refusals);
  if (spec["template"].empty() || metadata.invalid() || labels.invalid()) return;
  const auto refuse = [&](Origin origin, string_view key) {
    refusals.Add(origin, "a selector that the template's label ", Quote(key), " does not match")
        .Related(metadata.KeyOrigin("labels"), "the template's labels")
        .Help("give the template the labels that the selector asks for");
  };
  for (const auto& [key, value] : selector["matchLabels"].entries()) {
    const Node& label = labels[key.text()];
    if (label.absent() || label.text() != value.text()) refuse(value.origin(), key.text());
  }
  for (const Node& expression : selector["matchExpressions"].items()) {
    const std::optional<Operator> op = ParseOperator(expression["operator"].text());
    if (!op) continue;
    const Requirement requirement{
        .key = expression["key"], .op = *op, .values = expression["values"]};
    const Node& label = labels[requirement.key.text()];
    if (!requirement.Matches(label.absent() ? std::nullopt : std::optional(label.text())))
      refuse(expression.origin(), requirement.key.text());
  }
}

// The server labels a Job's pods itself, and without manualSelector only those labels may select.
void CheckJobSelector(const Node& spec, Refusals& refusals) {
  if (spec["manualSelector"].is_true()) {
    if (!spec["selector"].is_map()) refusals.Require(spec, "selector", "manualSelector");
    CheckSelectsTemplate(spec, refusals);
    return;
  }
  for (const Entry& label : spec["selector"]["matchLabels"].entries()) {
    const string_view key = absl::StripPrefix(label.key.text(), "batch.kubernetes.io/");
    if (key == "job-name" || key == "controller-uid") continue;
    refusals.Add(label.key.origin(), "a Job's own selector without manualSelector")
        .Help("remove the selector, or set manualSelector: true");
  }
}

void CheckJobSpec(const Node& spec, Refusals& refusals) {
  refusals.ForbidNegative(spec,
                          {"parallelism", "completions", "activeDeadlineSeconds", "backoffLimit",
                           "backoffLimitPerIndex", "maxFailedIndexes", "ttlSecondsAfterFinished"});
  refusals.Choose(spec["completionMode"], {"NonIndexed", "Indexed"}, "completion mode");
  refusals.Choose(spec["podReplacementPolicy"], {"Failed", "TerminatingOrFailed"},
                  "replacement policy");
  if (spec["completionMode"].text() != "Indexed") {
    for (const string_view key : {"backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"}) {
      refusals.Forbid(spec, key, "in a Job that is not Indexed");
    }
  } else if (spec["parallelism"].has_value()) {
    // With neither count, both default to 1.
    refusals.Require(spec, "completions", "an Indexed Job");
  }
  if (!RequireMapping(spec, "template", "a Job", refusals)) return;
  CheckPod(spec["template"], /*is_template=*/true, refusals);
  CheckJobRestarts(spec, refusals);
  CheckJobPolicies(spec, refusals);
}

void CheckJobObject(const Node& job, Refusals& refusals) {
  if (!job["spec"]["manualSelector"].is_true()) {
    LimitNameLength(job, 63, "the name becomes a label of its pods", refusals);
  }
  CheckJobSpec(job["spec"], refusals);
  CheckJobSelector(job["spec"], refusals);
}

void CheckCronJobObject(const Node& cron_job, Refusals& refusals) {
  const Node& spec = cron_job["spec"];
  LimitNameLength(cron_job, 52, "Kubernetes adds 11 more to name each Job", refusals);
  CheckCronSchedule(spec, refusals);
  refusals.Choose(spec["concurrencyPolicy"], {"Allow", "Forbid", "Replace"}, "concurrency policy");
  refusals.ForbidNegative(
      spec, {"startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"});
  if (!RequireMapping(spec, "jobTemplate", "a CronJob", refusals) ||
      !RequireMapping(spec["jobTemplate"], "spec", "a jobTemplate", refusals)) {
    return;
  }
  const Node& job = spec["jobTemplate"]["spec"];
  CheckJobSpec(job, refusals);
  refusals.Forbid(job, "selector", "in a jobTemplate");
  if (job["manualSelector"].is_true()) refusals.Forbid(job, "manualSelector", "in a jobTemplate");
}

// The API server looks at none of this, so the object stays valid.
void AdviseOnCronWorkflow(const Node& workflow, Findings& findings) {
  constexpr size_t kLongestName = 52;
  if (const Node& name = workflow["metadata"]["name"]; name.size() > kLongestName) {
    findings
        .Report(Rule::kInvalidName, name.origin(), "Argo never runs a CronWorkflow with a name of ",
                name.size(), " characters")
        .Help("use at most ", kLongestName, ": Argo adds 11 more to name each Workflow");
  }
  const Node& spec = workflow["spec"];
  std::vector<Node> schedules(spec["schedules"].items().begin(), spec["schedules"].items().end());
  if (spec["schedule"].has_value()) schedules.push_back(spec["schedule"]);
  if (schedules.empty()) {
    findings
        .Report(Rule::kInvalidSchedule, spec["schedules"].origin().Or(spec.origin()),
                "Argo finds no schedule here, so it never runs")
        .Help("write a list, such as schedules: [\"0 4 * * *\"]");
  }
  Findings unreadable;
  Refusals by_argo(unreadable);
  for (const Node& schedule : schedules) {
    // Argo's own parser takes a zone before the fields.
    if (!absl::StrContains(schedule.text(), "TZ=")) ReadCronSchedule(schedule, by_argo);
    AdviseOnSchedule(schedule, spec, "timezone", findings);
  }
  for (const Finding& fault : unreadable.all()) {
    findings
        .Report(Rule::kInvalidSchedule, fault.place.origin,
                "Argo cannot read this schedule, so it never runs")
        .help = fault.help;
  }
  if (!spec["timezone"].empty()) ReadTimeZone(spec["timezone"], findings);
}

// A StatefulSet's pods get a volume for each claim template, in place of any of the same name.
Node TemplateWithClaims(const Node& spec, Arena& arena) {
  const Node& pod = spec["template"];
  const Node& own = pod["spec"]["volumes"];
  const Node& claims = spec["volumeClaimTemplates"];
  if (claims.absent() || !pod["spec"].is_map() || own.invalid()) return pod;
  std::vector<Node> volumes(own.items().begin(), own.items().end());
  for (const Node& claim : claims.items()) {
    const Node& name = claim["metadata"]["name"];
    std::erase_if(volumes, [&](const Node& volume) { return volume["name"] == name; });
    volumes.push_back(arena.Map({{"name", name}}).At(claim.origin()));
  }
  const Node all = claims.invalid() ? claims : arena.List(volumes);
  const Node pod_spec = arena.With(pod["spec"], {{"volumes", all}}).At(pod["spec"].origin());
  return arena.With(pod, {{"spec", pod_spec}}).At(pod.origin());
}

void CheckRollout(string_view kind, const Node& spec, Refusals& refusals) {
  refusals.ForbidNegative(spec, {"replicas", "minReadySeconds"});
  refusals.Bound(spec["progressDeadlineSeconds"], spec["minReadySeconds"].integer() + 1,
                 kLargestCount, "progress deadline");
  refusals.Choose(spec["strategy"]["type"], {"RollingUpdate", "Recreate"}, "strategy");
  // CheckFieldVersions tells whether the cluster has that one.
  if (const Node& type = spec["updateStrategy"]["type"];
      kind != "StatefulSet" || type.text() != "Recreate")
    refusals.Choose(type, {"RollingUpdate", "OnDelete"}, "strategy");
  refusals.Choose(spec["podManagementPolicy"], {"OrderedReady", "Parallel"}, "management policy");
  if (spec["strategy"]["type"].text() == "Recreate") {
    refusals.Forbid(spec["strategy"], "rollingUpdate", "with the strategy Recreate");
  }
}

// A DaemonSet, a Deployment or a StatefulSet.
void CheckLongRunning(string_view kind, const Node& spec, Refusals& refusals) {
  const std::string what = absl::StrCat("a ", kind);
  const Node& selector = spec["selector"];
  const auto says_nothing = [](const Entry& part) {
    return part.value.empty() && !part.value.invalid();
  };
  if (RequireMapping(spec, "selector", what, refusals) &&
      std::ranges::all_of(selector.entries(), says_nothing)) {
    refusals.Add(spec.KeyOrigin("selector"), "an empty selector").Help("add matchLabels");
  }
  CheckRollout(kind, spec, refusals);
  for (const Node& claim : spec["volumeClaimTemplates"].items()) CheckClaim(claim, refusals);
  if (!RequireMapping(spec, "template", what, refusals)) return;
  Arena arena;
  CheckPod(TemplateWithClaims(spec, arena), /*is_template=*/true, refusals);
  CheckSelectsTemplate(spec, refusals);
  const Node& pod = spec["template"]["spec"];
  refusals.Choose(pod["restartPolicy"], {"Always"}, "restart policy");
  refusals.Forbid(pod, "activeDeadlineSeconds", "in the pods of " + what);
}

}  // namespace

void CheckJobRestarts(const Node& spec, Refusals& refusals) {
  const Node& pod = spec["template"]["spec"];
  const Node& policy = pod["restartPolicy"];
  if (!pod.is_map() || policy.invalid()) return;
  if (policy.empty() || policy.text() == "Always") {
    refusals
        .Add(policy.origin().Or(spec["template"].KeyOrigin("spec")),
             "a Job whose pods always restart")
        .Help("set restartPolicy to Never or OnFailure");
  } else if (policy.text() == "OnFailure") {
    refusals.Forbid(spec, "podFailurePolicy", "with restartPolicy OnFailure");
  }
}

string_view WorkloadKind(const Node& object) {
  const string_view kind = object["kind"].text();
  // The group of a custom resource always has a dot, and those of the workloads have none.
  const bool custom = absl::StrContains(object["apiVersion"].text(), '.');
  return custom || WorkloadVersion(kind).empty() ? "" : kind;
}

const Node& PodTemplateOf(const Node& object) {
  const string_view kind = WorkloadKind(object);
  if (kind.empty()) return kAbsent;
  if (kind == "Pod") return object;
  return (kind == "CronJob" ? object["spec"]["jobTemplate"] : object)["spec"]["template"];
}

const Node& JobTemplateOf(const Node& object) {
  const string_view kind = WorkloadKind(object);
  return kind == "Job" ? object : kind == "CronJob" ? object["spec"]["jobTemplate"] : kAbsent;
}

void CheckManifest(const Node& object, Refusals& refusals) {
  const string_view kind = WorkloadKind(object);
  CheckObjectMetadata(object, refusals);
  if (kind == "Pod") {
    CheckPod(object, /*is_template=*/false, refusals);
  } else {
    CheckLabelsAndAnnotations(object["metadata"], refusals);
  }
  refusals.Require(object, "apiVersion", "an object");
  refusals.Require(object, "kind", "an object");
  if (object["apiVersion"].text() == "batch/v1")
    refusals.Choose(object["kind"], {"CronJob", "Job"}, "kind");
  if (object["apiVersion"].text() == "apps/v1") {
    refusals.Choose(object["kind"],
                    {"DaemonSet", "Deployment", "StatefulSet", "ReplicaSet", "ControllerRevision"},
                    "kind");
  }
  if (object["kind"].text() == "CronWorkflow" &&
      absl::StartsWith(object["apiVersion"].text(), "argoproj.io/"))
    AdviseOnCronWorkflow(object, refusals.findings());
  if (kind.empty()) return;
  // The API server takes such a pod, so the object stays valid.
  CheckProcesses(PodTemplateOf(object)["spec"], refusals.findings(), /*only_warn=*/true);
  CheckStartTraps(PodTemplateOf(object)["spec"], refusals.findings(), /*only_warn=*/true);
  if (kind == "Job" || kind == "CronJob") CheckJobTraps(object, refusals.findings());
  refusals.Choose(object["apiVersion"], {WorkloadVersion(kind)}, "apiVersion");
  if (kind == "Pod" || !RequireMapping(object, "spec", absl::StrCat("a ", kind), refusals)) return;
  if (kind == "Job") {
    CheckJobObject(object, refusals);
  } else if (kind == "CronJob") {
    CheckCronJobObject(object, refusals);
  } else {
    CheckLongRunning(kind, object["spec"], refusals);
  }
}

}  // namespace tronc
