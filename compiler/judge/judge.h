#pragma once

// What becomes of one pod in a cluster. Every pod takes this path, whether it was compiled, is
// started by Spark, or was read from a manifest or a snapshot.

#include <memory>
#include <optional>
#include <vector>

#include "compiler/cluster/image_catalog.h"
#include "compiler/fit/matcher.h"
#include "compiler/judge/long_runs.h"
#include "compiler/judge/pod_images.h"
#include "compiler/kube/sound_specs.h"

namespace tronc {

struct PodRequest {
  // How far it has come. The steps up to there are not taken again.
  enum class State : uint8_t { kWritten, kValid, kAdmitted };

  Node written;  // A pod or a template.
  Node kube_namespace;
  State state = State::kWritten;
  bool intact = true;   // False if it is not what the user meant, so a verdict would mislead.
  bool daemon = false;  // Of a DaemonSet.

  string_view role;  // Empty for the subject's own pod, or else in the plural: "executors".
  int64_t min = 1;   // How many run at once.
  std::optional<int64_t> max = 1;  // Nothing: no limit.
  Node pool;
  Node job;              // What has the `metadata` and `spec` of its Job, if it has one.
  Node creator;          // The admitted pod that creates it, if one does.
  Node unseen_template;  // What may add to it, in words: "the pod template a.yaml".

  std::vector<PodImage> images;
  TimeLimit time_limit;
  Circumstances circumstances;
  Origin suspect;  // A fault that is reported there may be why it fits no node.
  bool is_patched =
      false;  // It is tronc's own, with parts that the user wrote as Kubernetes has them.
  bool is_compiled = false;  // Its advice may name the keys of a tron file.
};

struct JudgedPod : PodRequest {
  Node admitted;         // As the scheduler sees it.
  Node queue;            // The name of the ClusterQueue that admits it.
  bool refused = false;  // By the API server's admission.
  bool stuck =
      false;     // That, or it lacks a claim or its queue's leave, so it never comes to be matched.
  PodView view;  // Of `admitted`.
  std::shared_ptr<const Fit> fit;  // Its indexes refer to `view`. Null if a fault hides it.

  Verdict verdict() const { return VerdictOf(fit.get()); }
};

struct JudgeContext {
  const Matcher& matcher;
  const ClusterObjects& objects;  // The snapshot's, and any that are created with the pod.
  const ImageCatalog& images;
  Arena& arena;
  bool reports_unknown = false;       // The rule placement-unknown is on.
  SoundSpecs* sound_specs = nullptr;  // Needed for a pod that is only written so far.
};

// Pods that share `refusals` have a value that is in several of them reported once.
JudgedPod JudgePod(PodRequest request, const JudgeContext& context, Refusals& refusals);

}  // namespace tronc
