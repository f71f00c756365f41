#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/cluster/listed_pods.h"
#include "compiler/fit/node_index.h"
#include "compiler/kube/pod_totals.h"

namespace tronc {

enum class Moment : uint8_t { kIdle, kNow };

// A pod that has a node, and has not ended.
struct Holder {
  const ListedPod* pod = nullptr;
  size_t node = 0;

  bool PresentAt(Moment moment) const { return pod->daemon || moment == Moment::kNow; }
};

// The holders of a snapshot, indexed for each question that the scheduler asks about them.
class Holders {
 public:
  // The holders that have one term of anti-affinity.
  struct Repellers {
    PodTerm term;
    std::vector<const Holder*> holders;
  };
  using Ports = std::vector<std::pair<HostPort, const Holder*>>;

  // `left_out` is a pod of the snapshot that must not count, if any.
  Holders(const ClusterSnapshot& snapshot, const NodeIndex& index, const Node& left_out);

  // By node. Empty if nobody holds any.
  std::span<const Quantity> Used(string_view resource, Moment moment) const;
  // Those that hold the most come first.
  std::vector<const Holder*> Holding(string_view resource, size_t node, Moment moment) const;
  const Ports& OnPort(int64_t number) const;
  std::vector<const Holder*> Matching(const PodTerm& term) const;
  std::vector<const Repellers*> Repelling(const Node& pod) const;
  const Holder* UserOfClaim(string_view kube_namespace, string_view name) const;

 private:
  using Pair = std::pair<string_view, string_view>;
  using KnownTerms = absl::flat_hash_map<const PodTerm*, size_t>;  // Indexes into `repellers_`.

  void AddPods(const Node& left_out);
  void AddDaemonSets(const NodeIndex& index);
  void IndexResources(const Holder& holder);
  void IndexRelations(const Holder& holder, KnownTerms& known_terms);

  const ClusterSnapshot& snapshot_;
  Arena arena_;
  ListedPods daemons_;  // Those that DaemonSets would make.
  std::vector<Holder> all_;
  std::vector<std::vector<const Holder*>> by_node_;
  absl::flat_hash_map<std::pair<string_view, Moment>, std::vector<Quantity>> used_;
  absl::flat_hash_map<int64_t, Ports> by_port_;
  absl::flat_hash_map<Pair, std::vector<const Holder*>> by_label_;
  absl::flat_hash_map<Pair, const Holder*> by_claim_;
  std::vector<Repellers> repellers_;
  // Indexes into `repellers_`, by a label that their term needs. The empty pair has the rest.
  absl::flat_hash_map<Pair, std::vector<size_t>> repellers_by_label_;
};

}  // namespace tronc
