#pragma once

#include "compiler/fit/fit.h"
#include "compiler/kube/pod_view.h"
#include "schema/base/finding.h"

namespace tronc {

struct TimeLimit {
  int64_t seconds = 0;  // Zero: none.
  Origin origin;

  // From the `activeDeadlineSeconds` of a pod's or a Job's spec.
  static TimeLimit Of(const Node& spec) {
    const Node& seconds = spec["activeDeadlineSeconds"];
    return {seconds.integer(), seconds.origin()};
  }

  TimeLimit OrShorter(TimeLimit other) const {
    return other.seconds > 0 && (seconds <= 0 || other.seconds < seconds) ? other : *this;
  }
};

// Warns where Karpenter may take a node away before the run on it has had its allowed time.
void CheckLongRun(TimeLimit of_workload, const Node& pod, const PodView& view, const Fit& fit,
                  Findings& findings, string_view where_to_annotate);

}  // namespace tronc
