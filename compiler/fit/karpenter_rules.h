// What Karpenter 1.14 makes of a pod, besides comparing its needs with a NodePool.
#pragma once

#include "compiler/fit/node_template.h"

namespace tronc {

struct Objection {
  Verdict verdict = Verdict::kImpossible;  // Or unknown.
  Reason reason;
};

// Whatever the pod's term. `candidate` is a NodePool.
std::optional<Objection> FindObjection(const PodView& pod, const NodeTemplate& candidate);

// Karpenter drops a pod's terms, but for the last, before it relaxes anything else. So for those
// terms, soft constraints are hard.
std::optional<Objection> FindObjectionToSoftRules(const PodView& pod,
                                                  const NodeTemplate& candidate);

// All of the pod that these read.
std::string KarpenterKey(const PodView& pod);

}  // namespace tronc
