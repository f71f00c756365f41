#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/pod/compiled.h"
#include "compiler/pod/pod.h"
#include "compiler/targets/limits.h"

namespace tronc {

// One document of output.
struct Object {
  Node node;
  const Subject* subject = nullptr;  // The service, job or action that it stands for.
  // Set if several subjects may emit this very object, to what must be equal for that.
  string_view shared_as;
};

struct Emission {
  const Service& service;
  std::span<const CompiledJob> jobs;
  const Run& run;
  Arena& arena;
  Findings& findings;
  std::vector<Object>& objects;
  bool together = true;        // They are submitted at once, and not only asked about.
  bool with_accounts = false;  // `--service-accounts`
  string_view start_at;        // This action waits for no event.
};

struct Target {
  string_view name;
  bool for_tron = false;    // Tron takes it from here, and not Kubernetes.
  bool whole_jobs = false;  // A part of a job makes no sense.
  std::span<const Limit> limits;
  void (*emit)(const Emission&);
  bool one_run = false;     // It writes `Emission::run`, and not a schedule.
  bool makes_jobs = false;  // Each of its pods belongs to a Kubernetes Job.
                            // For a target that leaves each job to another: which one.
  const Target& (*choose)(const CompiledJob&, const Service&) = nullptr;
  // The pod that the controller will create, if it is more than the action's own.
  Node (*launched_pod)(const CompiledAction&, Arena&) = nullptr;
  // Follows a backfill of one job, whose objects are those from `first` on.
  void (*join_runs)(const Emission&, std::span<const Run>, size_t first) = nullptr;
};

// The CronWorkflow that clears old events away. All the jobs of a namespace share it.
inline constexpr string_view kEventSweeper = "tronc-clear-events";

extern const Target kPodTarget;
extern const Target kJobTarget;
extern const Target kWorkflowTarget;
extern const Target kCronJobTarget;
extern const Target kArgoTarget;
extern const Target kAutoTarget;
extern const Target kTronfigTarget;

std::span<const Target* const> AllTargets();
absl::StatusOr<const Target*> ChooseTarget(string_view name);

// tronfig_target.cc: the task without what Tron has no field for. Nothing if that is all of it.
std::optional<Task> AsTronLaunches(const Task& task);

// For a cluster that is taken to run on Tron, because nothing says otherwise.
extern const Target kTronByDefault;

// Reports every setting of the selected actions that the target would lose.
void CheckLimits(const Target& target, const Emission& emission);

}  // namespace tronc
