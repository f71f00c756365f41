// What the API server refuses in a whole object, as of Kubernetes 1.34.
#pragma once

#include <optional>

#include "compiler/kube/api_rules.h"
#include "schema/tron/schedule.h"

namespace tronc {

// The kind of a Pod, Job, CronJob, DaemonSet, Deployment or StatefulSet. It is "" for anything
// else, even a custom resource with one of those names.
string_view WorkloadKind(const Node& object);

// What has the `metadata` and `spec` of the object's pods. Absent if it makes none.
const Node& PodTemplateOf(const Node& object);

// What has the `metadata` and `spec` of the object's Jobs. Absent unless it is a Job or a CronJob.
const Node& JobTemplateOf(const Node& object);

// Takes an object whose values have the types of its ManifestShape. A kind that is no workload gets
// only the rules for metadata.
void CheckManifest(const Node& object, Refusals& refusals);

// A Job's `template`, whose pods must be able to end.
void CheckJobRestarts(const Node& spec, Refusals& refusals);

// A CronJob's `schedule` and `timeZone`.
void CheckCronSchedule(const Node& spec, Refusals& refusals);

// When a CronJob with this schedule runs. Nothing if it has a fault, or counts from when the
// CronJob was made, as `@every` does.
std::optional<Schedule> ReadCronSchedule(const Node& schedule, Refusals& refusals);

// The traps in a valid schedule. `spec`, a CronJob's or a CronWorkflow's, has the zone at
// `zone_key`.
void AdviseOnSchedule(const Node& written, const Node& spec, string_view zone_key,
                      Findings& findings);

// A Job's podFailurePolicy and successPolicy, and its limits for each index.
void CheckJobPolicies(const Node& spec, Refusals& refusals);

}  // namespace tronc
