#pragma once

#include <map>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "compiler/cluster/snapshot.h"
#include "compiler/fit/reason.h"
#include "compiler/kube/pod_view.h"
#include "system_config/instance_types.h"

namespace tronc {

// Real nodes, stored by column, so that a need is tested once for each distinct value and not for
// each node. The filters are kube-scheduler's, for an empty cluster.
class NodeIndex {
 public:
  using Set = std::vector<uint8_t>;  // 1 for each node that is still in.
  using Counts = std::map<Reason, size_t>;

  NodeIndex(std::span<const ClusterNode> nodes, const InstanceTypes& types);

  Set All() const { return Set(nodes_.size(), 1); }
  // Takes out the nodes that fail, and counts them by reason if asked to.
  void Filter(const Need& need, const PodView& pod, Set& nodes, Counts* reasons) const;
  // The nodes that meet one of the pod's lists of needs, of which only some count.
  Set Passing(const PodView& pod, absl::FunctionRef<bool(const Need&)> counts) const;
  // By node. Empty if no node has any.
  std::span<const Quantity> Allocatable(string_view resource) const;
  // The nodes of the set, by their value of a label. Those without it are left out.
  std::map<string_view, size_t> Tally(string_view key, const Set& nodes) const;
  // The most that any node of the set has.
  Quantity Most(string_view resource, const Set& nodes) const;

 private:
  struct Column {
    std::vector<std::optional<string_view>> values = {std::nullopt};
    std::vector<uint32_t> rows;  // Indexes into `values`.
  };

  void IndexLabels();
  size_t FilterLabel(const Requirement& requirement, Set& nodes) const;
  size_t FilterResource(const Need& need, const PodView& pod, Set& nodes) const;
  void FilterTaints(const PodView& pod, Set& nodes, Counts* reasons) const;

  std::span<const ClusterNode> nodes_;
  const InstanceTypes& types_;
  absl::flat_hash_map<string_view, Column> labels_;
  absl::flat_hash_map<string_view, std::vector<Quantity>> resources_;
  std::vector<const std::vector<Taint>*> taint_sets_;
  std::vector<uint32_t> taint_rows_;
};

// The first taint that keeps the pod away, if any.
const Taint* FindUntolerated(std::span<const Taint> taints, const PodView& pod);
// Whether the Neuron scheduler can hand out this many devices of the type.
bool AllowsDeviceCount(const InstanceType& type, const Need& need);
// Why a node or a type that fails the need is out.
Reason ReasonFor(const Need& need);

}  // namespace tronc
