#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/fit/fit.h"
#include "compiler/pod/pod.h"
#include "compiler/targets/limits.h"

namespace tronc {

// A pod that a task's main pod starts, such as a Spark executor.
struct OtherPod {
  string_view name;  // In the plural: "executors".
  Node pod;
  Node pool;
  int64_t min = 0;             // How many run at once.
  std::optional<int64_t> max;  // Nothing: no limit.
  Node unseen_template;        // The path of a pod template that may add to `pod`.
  std::shared_ptr<const Fit> fit;
  Node image;  // Absent if it is not known. `pod` has none.

  const Node& container() const { return pod["spec"]["containers"].items().front(); }
};

struct CompiledAction {
  Task task;
  Node pod;                        // Absent unless the action runs on Kubernetes.
  std::shared_ptr<const Fit> fit;  // Null unless the pod is sound.
  std::vector<OtherPod> other_pods;

  // The fit of the pod that fares worst. Null counts as unknown.
  const Fit* WorstFit() const {
    const Fit* worst = fit.get();
    for (const OtherPod& other : other_pods) {
      if (VerdictOf(other.fit.get()) < VerdictOf(worst)) worst = other.fit.get();
    }
    return worst;
  }
};

struct CompiledJob {
  const Job* job = nullptr;
  std::vector<CompiledAction> actions;  // The selected ones.
};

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
};

struct Target {
  string_view name;
  bool for_tron = false;    // Tron takes it from here, and not Kubernetes.
  bool whole_jobs = false;  // A part of a job makes no sense.
  std::span<const Limit> limits;
  void (*emit)(const Emission&);
  bool one_run = false;  // It writes `Emission::run`, and not a schedule.
};

extern const Target kPodTarget;
extern const Target kJobTarget;
extern const Target kWorkflowTarget;
extern const Target kCronJobTarget;
extern const Target kArgoTarget;
extern const Target kAutoTarget;
extern const Target kTronfigTarget;

void EmitPods(const Emission& emission);

std::span<const Target* const> AllTargets();
absl::StatusOr<const Target*> ChooseTarget(string_view name);

// Reports every setting of the selected actions that the target would lose.
void CheckLimits(const Target& target, const Emission& emission);

}  // namespace tronc
