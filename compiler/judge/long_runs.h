// Warns where Karpenter may take a node away before the run on it has had its allowed time.
#pragma once

#include "compiler/fit/fit.h"
#include "compiler/kube/pod_view.h"

namespace tronc {

struct Task;

void CheckLongRun(const Task& task, const Node& pod, const PodView& view, const Fit& fit,
                  Findings& findings);
// Takes a manifest with a pod.
void CheckLongRun(const Node& workload, const PodView& view, const Fit& fit, Findings& findings);

}  // namespace tronc
