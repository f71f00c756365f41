// What the targets that leave Tron have in common.
#pragma once

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "compiler/targets/target.h"

namespace tronc {

// A valid name for a job or a run, in which a hash keeps different ones apart.
Node WorkloadMetadata(string_view full_name, size_t longest, const Job& job, const Node& labels,
                      const Emission& emission);
// The same for the emission's run of the job or action with that id.
Node RunMetadata(string_view id, const Job& job, const Node& labels, const Emission& emission);
// Reports each selected action that has to wait for another, however indirectly. `objects` is what
// the target writes for them.
void CheckAllCanStart(const CompiledJob& job, Rule rule, string_view objects, Findings& findings);
// The labels that say whose a whole job is.
Node JobLabels(const Emission& emission);
// The shortest of the durations that are set and not zero, in seconds. Absent if none is.
Node Deadline(std::initializer_list<Node> durations);
// A Job's spec around a pod template.
Node JobSpec(const Task& task, const Node& pod_template, const Emission& emission);

// cron_schedule.cc: the schedule in five fields, written from its sets. Reports what cron cannot
// express, and what it would do differently at a clock change.
Node CronSchedule(const Job& job, const Emission& emission);

// The keys of a CronJob or CronWorkflow that say when it runs, and how many runs are kept.
struct Recurrence {
  Node time_zone;
  Node suspend;
  Node concurrency;
  Node history;
};
Recurrence MapRecurrence(const Job& job, const Emission& emission);

// service_accounts.cc: the accounts that pods are given, and the Role of a Spark driver. One that
// has a kubeconfig needs none.
void EmitServiceAccounts(const Emission& emission, bool drivers_need_role);

}  // namespace tronc
