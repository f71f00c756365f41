#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "compiler/judge/judge.h"
#include "compiler/plan/task.h"
#include "compiler/pod/pod.h"

namespace tronc {

struct CompiledAction {
  Task task;
  Node pod;  // What a target is built around. Absent unless the action runs on Kubernetes.
  // Those that will really be created: its own first, and then any that it starts.
  std::vector<JudgedPod> pods;

  std::span<const JudgedPod> started_pods() const {
    return std::span(pods).subspan(pods.empty() ? 0 : 1);
  }

  // That of the pod which fares worst.
  Verdict verdict() const {
    return pods.empty() ? Verdict::kUnknown
                        : std::ranges::min_element(pods, {}, &JudgedPod::verdict)->verdict();
  }
};

struct CompiledJob {
  const Job* job = nullptr;
  std::vector<CompiledAction> actions;  // The selected ones.
  const Run* run = nullptr;             // The goal's, in the job's namespace.
};

}  // namespace tronc
