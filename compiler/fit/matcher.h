#pragma once

#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "compiler/fit/fit.h"
#include "compiler/fit/node_index.h"
#include "compiler/fit/node_template.h"
#include "compiler/fit/room.h"

namespace tronc {

// Says where a pod can run, from whatever is known: the pod alone, declared pools, Nodes and
// Karpenter NodePools. Safe to share between threads.
class Matcher {
 public:
  // `left_out` is a pod of the snapshot that holds nothing, so that it can be matched itself.
  Matcher(const SystemConfig& system, const ClusterSnapshot& snapshot,
          const Node& left_out = kAbsent);

  const SystemConfig& system() const { return system_; }
  const ClusterSnapshot& snapshot() const { return snapshot_; }
  const NodeIndex& index() const { return index_; }
  const std::vector<NodeTemplate>& templates() const { return templates_; }

  const Holders& holders() const;

  // Equal pods are matched once.
  std::shared_ptr<const Fit> Match(const PodView& pod) const;

  using Needs = std::vector<const Need*>;

  // What one list of needs can reach.
  struct Reach {
    NodeIndex::Set nodes;
    std::vector<TemplateFit> templates;  // Without those of other pools.
    Verdict verdict = Verdict::kImpossible;
  };

  bool NamesPool(const Need& need) const;
  Needs PoolFirst(const std::vector<Need>& needs) const;
  Reach Evaluate(const Needs& needs, const PodView& pod,
                 NodeIndex::Counts* reasons = nullptr) const;
  // Whether that verdict would be other than impossible. It stops at the first candidate.
  bool MayReach(const Needs& needs, const PodView& pod) const;

  // These two read every pool, so their answers are shared by all pods with the same needs, among
  // which there may be none about taints.
  const std::vector<const Pool*>& PoolsThatMeet(const Needs& needs, const PodView& pod) const;
  using PooledTypes = std::set<std::pair<const InstanceType*, string_view>>;
  const PooledTypes& TypesThatMeet(const Needs& needs, const PodView& pod) const;

 private:
  void IndexTemplates();
  std::vector<size_t> TemplatesFor(const Needs& needs) const;
  void RecordRejections(const Reach& reach, const NodeIndex::Counts& reasons, Fit& fit) const;
  Fit Compute(const PodView& pod, const Room* room) const;

  bool KnowsDaemons() const;

  const SystemConfig& system_;
  const ClusterSnapshot& snapshot_;
  NodeIndex index_;
  std::vector<NodeTemplate> templates_;
  absl::flat_hash_map<string_view, std::vector<size_t>> templates_by_pool_;
  std::vector<size_t> templates_of_any_pool_;
  Node left_out_;
  mutable std::once_flag holders_indexed_;
  mutable std::unique_ptr<const Holders> holders_;
  mutable std::mutex mutex_;
  mutable absl::flat_hash_map<std::string, std::shared_ptr<const Fit>> cache_;
  mutable std::map<std::string, std::vector<const Pool*>> pools_by_needs_;
  mutable std::map<std::string, PooledTypes> types_by_needs_;
};

// What advice on a pod has to allow for.
struct Circumstances {
  const SourceFile* own_file = nullptr;       // A fault is placed there if it can be.
  std::span<const string_view> closed_pools;  // No advice names them.
  bool can_tolerate = true;                   // Tron gives its pods no tolerations.
};

// Reports `unschedulable` for a pod that provably fits nowhere, about the current subject.
Finding& ReportUnschedulable(const PodView& pod, const Fit& fit, const Circumstances& circumstances,
                             Findings& findings);

}  // namespace tronc
