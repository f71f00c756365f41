#include "compiler/fit/node_index.h"

#include <algorithm>

#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

template <typename Passes>
size_t KeepIf(NodeIndex::Set& nodes, Passes passes) {
  size_t removed = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i] == 0 || passes(i)) continue;
    nodes[i] = 0;
    ++removed;
  }
  return removed;
}

}  // namespace

const Taint* FindUntolerated(std::span<const Taint> taints, const PodView& pod) {
  for (const Taint& taint : taints) {
    if (taint.rejects() && !Tolerates(pod.tolerations, taint)) return &taint;
  }
  return nullptr;
}

bool AllowsDeviceCount(const InstanceType& type, const Need& need) {
  if (need.key.text() != kNeuronDeviceResource) return true;
  const std::vector<int> counts = type.DeviceCounts();
  return counts.empty() || std::ranges::count(counts, need.amount, Quantity::Whole) > 0;
}

Reason ReasonFor(const Need& need) {
  using enum Reason::Kind;
  if (need.kind == Need::Kind::kTaints) return {kTainted};
  return {.kind = need.kind == Need::Kind::kResource ? kTooSmall : kUnmet, .what = need.ToString()};
}

NodeIndex::NodeIndex(std::span<const ClusterNode> nodes, const InstanceTypes& types)
    : nodes_(nodes), types_(types) {
  IndexLabels();
  absl::flat_hash_map<std::string, uint32_t> known_taints;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const auto& [resource, written] : nodes[i].allocatable.entries()) {
      const Quantity amount = Quantity::FromNode(written).value_or(Quantity());
      std::vector<Quantity>& column = resources_[resource.text()];
      column.resize(nodes.size());
      column[i] = resource.text() == "cpu" ? amount : amount.RoundedUp();
    }
    std::string key;
    for (const Taint& taint : nodes[i].taints) absl::StrAppend(&key, taint.ToString(), " ");
    const auto [known, is_new] = known_taints.try_emplace(key, taint_sets_.size());
    if (is_new) taint_sets_.push_back(&nodes[i].taints);
    taint_rows_.push_back(known->second);
  }
}

void NodeIndex::IndexLabels() {
  absl::flat_hash_map<std::pair<string_view, string_view>, uint32_t> known;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (const auto& [key, value] : nodes_[i].labels.entries()) {
      Column& column = labels_[key.text()];
      column.rows.resize(nodes_.size());
      const auto [index, is_new] =
          known.try_emplace({key.text(), value.text()}, column.values.size());
      if (is_new) column.values.emplace_back(value.text());
      column.rows[i] = index->second;
    }
  }
}

size_t NodeIndex::FilterLabel(const Requirement& requirement, Set& nodes) const {
  const auto found = labels_.find(requirement.key.text());
  if (found == labels_.end()) {
    return requirement.Matches(std::nullopt) ? 0 : KeepIf(nodes, [](size_t) { return false; });
  }
  const Column& column = found->second;
  std::vector<uint8_t> passes;
  passes.reserve(column.values.size());
  for (const std::optional<string_view>& value : column.values)
    passes.push_back(requirement.Matches(value) ? 1 : 0);
  return KeepIf(nodes, [&](size_t i) { return passes[column.rows[i]] != 0; });
}

// An exact fit is a fit, and a resource that a node does not list is zero.
size_t NodeIndex::FilterResource(const Need& need, const PodView& pod, Set& nodes) const {
  const auto found = resources_.find(need.key.text());
  size_t removed = KeepIf(nodes, [&](size_t i) {
    return found != resources_.end() && found->second[i] >= need.amount;
  });
  // The default scheduler knows nothing of which devices are neighbours.
  if (pod.has_own_scheduler && need.key.text() == kNeuronDeviceResource) {
    removed += KeepIf(nodes, [&](size_t i) {
      const InstanceType* type = types_.Find(nodes_[i].labels[kInstanceTypeLabel].text());
      return type == nullptr || AllowsDeviceCount(*type, need);
    });
  }
  return removed;
}

void NodeIndex::FilterTaints(const PodView& pod, Set& nodes, Counts* reasons) const {
  std::vector<const Taint*> obstacles;
  obstacles.reserve(taint_sets_.size());
  for (const std::vector<Taint>* taints : taint_sets_)
    obstacles.push_back(FindUntolerated(*taints, pod));
  std::vector<size_t> counts(taint_sets_.size());
  KeepIf(nodes, [&](size_t i) {
    ++counts[taint_rows_[i]];
    return obstacles[taint_rows_[i]] == nullptr;
  });
  for (size_t set = 0; reasons != nullptr && set < counts.size(); ++set) {
    if (obstacles[set] != nullptr && counts[set] > 0)
      (*reasons)[{.kind = Reason::Kind::kTaintedWith, .what = obstacles[set]->ToString()}] +=
          counts[set];
  }
}

void NodeIndex::Filter(const Need& need, const PodView& pod, Set& nodes, Counts* reasons) const {
  size_t removed = 0;
  switch (need.kind) {
    case Need::Kind::kLabel:
      removed = FilterLabel(need, nodes);
      break;
    case Need::Kind::kName:
      removed = KeepIf(nodes, [&](size_t i) { return need.Matches(nodes_[i].name.text()); });
      break;
    case Need::Kind::kResource:
      removed = FilterResource(need, pod, nodes);
      break;
    case Need::Kind::kTaints:
      FilterTaints(pod, nodes, reasons);
      break;
  }
  if (reasons != nullptr && removed > 0) (*reasons)[ReasonFor(need)] += removed;
}

NodeIndex::Set NodeIndex::Passing(const PodView& pod,
                                  absl::FunctionRef<bool(const Need&)> counts) const {
  Set passing(nodes_.size());
  for (const std::vector<Need>& needs : pod.alternatives) {
    Set nodes = All();
    for (const Need& need : needs) {
      if (counts(need)) Filter(need, pod, nodes, nullptr);
    }
    std::ranges::transform(passing, nodes, passing.begin(), std::bit_or<uint8_t>());
  }
  return passing;
}

std::span<const Quantity> NodeIndex::Allocatable(string_view resource) const {
  const auto found = resources_.find(resource);
  return found != resources_.end() ? std::span(found->second) : std::span<const Quantity>();
}

std::map<string_view, size_t> NodeIndex::Tally(string_view key, const Set& nodes) const {
  const auto found = labels_.find(key);
  if (found == labels_.end()) return {};
  const Column& column = found->second;
  std::vector<size_t> counts(column.values.size());
  for (size_t i = 0; i < nodes.size(); ++i) counts[column.rows[i]] += nodes[i];
  std::map<string_view, size_t> tally;
  for (size_t i = 1; i < counts.size(); ++i) {
    if (counts[i] > 0) tally.emplace(column.values[i].value_or(""), counts[i]);
  }
  return tally;
}

Quantity NodeIndex::Most(string_view resource, const Set& nodes) const {
  const auto found = resources_.find(resource);
  Quantity most;
  for (size_t i = 0; found != resources_.end() && i < nodes.size(); ++i) {
    if (nodes[i] != 0) most = std::max(most, found->second[i]);
  }
  return most;
}

}  // namespace tronc
