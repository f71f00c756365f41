#include "compiler/targets/object_patch.h"

#include "compiler/kube/manifest_shapes.h"
#include "compiler/kube/run_traps.h"
#include "compiler/kube/workload_rules.h"
#include "schema/base/flag_sources.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

Node Merged(const Node& value, const Node& patch, Arena& arena) {
  if (!patch.is_map()) return patch.is_null() ? Node() : patch;
  std::vector<Entry> entries(value.entries().begin(), value.entries().end());
  std::vector<Entry> changes;
  for (const auto& [key, change] : patch.entries())
    changes.push_back({key, Merged(value[key.text()], change, arena)});
  SetEntries(entries, changes);
  return arena.Map(entries).At(patch.origin());
}

// tronc would not know of a value that is set there, and so would judge or date the wrong thing.
void Refuse(const Node& owner, string_view key, string_view instead, Findings& findings) {
  if (owner[key].absent()) return;
  findings.Report(Rule::kConflictingKeys, owner.KeyOrigin(key), "this patch cannot set ", key)
      .Help("use the key ", instead);
}

void CheckOverrideKept(const Node& own, const Node& patch, string_view key, Findings& findings) {
  if (!IsFromWith(own.origin()) || patch["spec"][key].absent()) return;
  findings.Report(Rule::kConflictingKeys, own.origin(), "a job patch replaces this value")
      .Related(patch["spec"][key].origin(), "the patch")
      .Help("override job.spec.", key, " instead");
}

}  // namespace

Node ApplyJobPatch(const Node& job, const Task& task, const Emission& emission) {
  const Node& patch = task.action->job_patch;
  if (!patch.is_map()) return job;
  const Node& pod = patch["spec"]["template"];
  Refuse(pod, "spec", "pod", emission.findings);
  for (const string_view key : {"labels", "annotations"})
    Refuse(pod["metadata"], key, "pod", emission.findings);
  CheckOverrideKept(task.action->retries, patch, "backoffLimit", emission.findings);
  CheckOverrideKept(task.action->max_runtime, patch, "activeDeadlineSeconds", emission.findings);
  return Merged(job, patch, emission.arena);
}

Node ApplyCronJobPatch(const Node& cron_job, const Job& job, const Emission& emission) {
  const Node& patch = job.cronjob_patch;
  if (!patch.is_map()) return cron_job;
  Findings& findings = emission.findings;
  Refuse(patch["metadata"], "name", "name", findings);
  Refuse(patch["metadata"], "namespace", "namespace", findings);
  Refuse(patch["spec"], "schedule", "schedule", findings);
  Refuse(patch["spec"], "jobTemplate", "job", findings);
  // Without one, the schedule is in the controller's zone, which is nearly always UTC.
  if (!patch["spec"]["timeZone"].is_null() || job.zone.current_name != "UTC")
    Refuse(patch["spec"], "timeZone", "time_zone", findings);
  return Merged(cron_job, patch, emission.arena);
}

void CheckPatchedObject(const Node& object, const Task& task, const Emission& emission) {
  if (task.action->job_patch.absent() && task.job->cronjob_patch.absent()) {
    const Findings::Scope scope(emission.findings, *task.subject, task.name.origin());
    return CheckPodDeadline(object, emission.findings);
  }
  Findings found;
  const Findings::Scope scope(found, *task.subject, task.name.origin());
  Refusals refusals(found);
  CheckManifest(
      Conform({"the patch", object}, ManifestShape(object["kind"].text()), emission.arena, found),
      refusals);
  // The schedule and the pod have had their own advice.
  found.RemoveIf([&](const Finding& one) {
    const bool of_object = one.rule == Rule::kNeverEnds || one.rule == Rule::kIgnoredKey;
    return one.rule == Rule::kCannotStart ||
           (one.rule == Rule::kNeverRuns &&
            one.place.origin == object["spec"]["schedule"].origin()) ||
           (!of_object && Describe(one.rule).severity != Severity::kError);
  });
  emission.findings.Append(std::move(found));
}

}  // namespace tronc
