// Where each action can run, and why.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/cluster_context.h"
#include "compiler/driver/project_state.h"
#include "compiler/fit/fit.h"

namespace tronc {

// Of one kind of pod.
struct PodExplanation {
  struct Line {
    std::string file;  // Empty for a default.
    int number = 0;
  };
  struct Demand {
    std::string text;
    string_view source;  // The config key behind it.
    Line line;
    // Only for a requirement on a label.
    std::string key;
    string_view op;
    std::vector<std::string> values;
  };

  std::string pool;
  std::vector<Demand> requirements;
  std::vector<Demand> others;  // Resources, tolerations, preferences and spread.
  std::vector<Demand> skipped;
  std::vector<Demand> layered;     // Each key of a job that has several files, with its line.
  std::shared_ptr<const Fit> fit;  // Null without a pod, or if a fault kept it from being matched.

  Verdict verdict() const { return VerdictOf(fit.get()); }
};

// Of the pods that an action's own pod starts.
struct OtherPodExplanation : PodExplanation {
  using Texts = std::vector<std::pair<std::string, std::string>>;

  string_view name;
  std::string kube_namespace;
  std::string service_account;
  std::string runtime_class;
  Texts node_selector;
  Texts requests;
  Texts limits;
  int64_t min = 0;
  std::optional<int64_t> max;
};

// As admission leaves it, in the pod that will really be created.
struct ContainerExplanation {
  std::string name;
  bool init = false;
  OtherPodExplanation::Texts requests;
  OtherPodExplanation::Texts limits;
};

struct Explanation : PodExplanation {
  std::vector<ContainerExplanation> containers;
  std::string id;
  Line line;
  bool has_pod = false;
  std::vector<OtherPodExplanation> other_pods;
  Verdict overall = Verdict::kUnknown;  // That of the pod that fares worst.
  std::vector<std::string> next_runs;
  bool enabled = true;
  std::string time_zone;
};

// For a pod that no config stands behind.
void ListNeeds(const PodView& pod, PodExplanation& explanation);

struct Explanations {
  std::vector<Explanation> actions;
  Report report;
  std::shared_ptr<const ClusterContext> context;  // Each Fit refers to its snapshot.
};

absl::StatusOr<Explanations> Explain(const ProjectState& project, const ExplainOptions& options);

}  // namespace tronc
