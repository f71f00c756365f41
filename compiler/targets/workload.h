// What the targets that leave Tron have in common.
#pragma once

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "compiler/targets/target.h"

namespace tronc {

inline constexpr string_view kTeamLabel = "tronc/team";

// A valid name for a job or a run, in which a hash keeps different ones apart.
Node WorkloadMetadata(string_view full_name, size_t longest, const Job& job, const Node& labels,
                      const Emission& emission);
// That of the job's CronJob or CronWorkflow.
Node ScheduleMetadata(const Job& job, const Emission& emission);
// The same for the emission's run of the job or action with that id.
Node RunMetadata(string_view id, const Job& job, const Node& labels, const Emission& emission);
// Reports each selected action that has to wait for another, however indirectly. `objects` is what
// the target writes for them.
void CheckAllCanStart(const CompiledJob& job, Rule rule, string_view objects, Findings& findings);
// The labels that say whose a whole job is.
Node JobLabels(const Emission& emission);
// The labels and annotations by which an alert about a job or a run finds its way.
Node OwnerMetadata(const Job& job, const Node& labels, const Emission& emission);
// The pod without its name, and with these labels set or removed.
Node PodTemplate(const Node& pod, std::initializer_list<Entry> labels, Arena& arena);
// Those of MASTER's non_retryable_exit_codes that a process can have, in order.
std::vector<int64_t> FinalExitCodes(const Service& service);
// The shortest of the durations that are set and not zero, in seconds. Absent if none is.
Node Deadline(std::initializer_list<Node> durations);
// A Job's spec around a pod template.
Node JobSpec(const Task& task, const Node& pod_template, const Emission& emission);

// The keys of a CronJob or CronWorkflow that say when it runs, and how many runs are kept.
struct Recurrence {
  Node time_zone;
  Node suspend;

  Node history;
};
Recurrence MapRecurrence(const Job& job, const Emission& emission);

// service_accounts.cc: the accounts that pods are given, and the Role of a Spark driver. One that
// has a kubeconfig needs none.
void EmitServiceAccounts(const Emission& emission, bool drivers_need_role);
// What lets Argo's executor report the result of a step that runs as that account.
void EmitExecutorRights(const Node& account, const Job& job, const Emission& emission);
// The account of the steps that keep events and last successes, with its rights.
inline constexpr string_view kStateAccount = "tronc-state";
void EmitStateAccount(const Job& job, const Emission& emission);

}  // namespace tronc
