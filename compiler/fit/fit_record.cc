// Matcher::Compute: gathers what each candidate says of a pod into its Fit.

#include <algorithm>

#include "compiler/fit/conflict_finder.h"
#include "compiler/fit/headroom.h"
#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/matcher.h"
#include "compiler/fit/obstacles.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

Fit::Rejection& RejectionFor(const Reason& reason, Fit& fit) {
  const auto found = std::ranges::find(fit.rejections, reason, &Fit::Rejection::reason);
  return found != fit.rejections.end() ? *found
                                       : fit.rejections.emplace_back(Fit::Rejection{reason});
}

void RecordRemarks(const TemplateFit& candidate, Fit& fit) {
  constexpr size_t kMostRemarks = 3;
  for (const Fit::Remark& remark : candidate.remarks) {
    if (fit.remarks.size() < kMostRemarks && std::ranges::count(fit.remarks, remark) == 0)
      fit.remarks.push_back(remark);
  }
}

// Nothing if the label is not held to a list.
std::span<const string_view> ListedValues(const TemplateFit& candidate, string_view key) {
  const auto label = candidate.labels.find(key);
  if (label == candidate.labels.end() || !label->second.finite()) return {};
  return label->second.values();
}

void RecordPlatforms(const TemplateFit& candidate, Fit& fit) {
  for (const string_view arch : candidate.architectures) fit.architectures.emplace(arch);
  if (candidate.architectures.empty() || candidate.has_type_of_unknown_arch) {
    const std::span<const string_view> allowed = ListedValues(candidate, kArchLabel);
    for (const string_view arch : allowed) fit.allowed_architectures.emplace(arch);
    fit.any_architecture = fit.any_architecture || allowed.empty();
  }
  const std::span<const string_view> systems = ListedValues(candidate, kOsLabel);
  fit.operating_systems.emplace(systems.size() == 1 ? systems.front() : "linux");
}

void RecordPlatforms(const NodeIndex& index, const NodeIndex::Set& nodes, Fit& fit) {
  size_t labelled = 0;
  for (const auto& [arch, count] : index.Tally(kArchLabel, nodes)) {
    fit.architectures.emplace(arch);
    labelled += count;
  }
  fit.any_architecture = fit.any_architecture || labelled < fit.node_count;
  for (const auto& [os, count] : index.Tally(kOsLabel, nodes)) fit.operating_systems.emplace(os);
}

void RecordTemplate(const TemplateFit& candidate, Fit& fit) {
  Fit::Source source{.name = candidate.candidate->name,
                     .verdict = candidate.verdict,
                     .node_pool = candidate.candidate->node_pool};
  for (const InstanceType* type : candidate.types) source.types.push_back(type->name);
  if (const auto zones = candidate.labels.find(kZoneLabel);
      zones != candidate.labels.end() && zones->second.finite()) {
    source.zones = {zones->second.values().begin(), zones->second.values().end()};
  }
  for (const std::string& zone : source.zones) fit.zones.try_emplace(zone);
  fit.any_zone = fit.any_zone || source.zones.empty();
  RecordPlatforms(candidate, fit);
  fit.doubts.insert(candidate.doubts.begin(), candidate.doubts.end());

  fit.made_up_labels.insert(candidate.made_up_labels.begin(), candidate.made_up_labels.end());
  if (!source.name.empty() &&
      std::ranges::count(fit.sources, source.name, &Fit::Source::name) == 0) {
    fit.sources.push_back(std::move(source));
  }
}

// `fit` has the verdict of the nodes that may be started, and `nodes` meet the pod's needs.
void RecordRoom(const Room& room, NodeIndex::Set& nodes, Fit& fit) {
  fit.crowding_idle = room.Filter(Moment::kIdle, nodes);
  for (const Fit::Obstacle& obstacle : fit.crowding_idle)
    RejectionFor(ReasonFor(obstacle), fit).nodes += obstacle.nodes;
  NodeIndex::Set now = nodes;
  fit.crowding_now = room.Filter(Moment::kNow, now);
  fit.nodes_now.assign(now.begin(), now.end());
  fit.must_wait = fit.verdict == Verdict::kImpossible && !fit.crowding_now.empty() &&
                  std::ranges::count(now, 1) == 0;
  for (const string_view claim : room.PinnedClaims()) {
    fit.verdict = std::min(fit.verdict, Verdict::kUnknown);
    fit.doubts.insert({.kind = Reason::Kind::kPinnedVolume, .what = std::string(claim)});
  }
}

}  // namespace

void Matcher::RecordRejections(const Reach& reach, const NodeIndex::Counts& reasons,
                               Fit& fit) const {
  for (const auto& [reason, count] : reasons) RejectionFor(reason, fit).nodes = count;
  for (const TemplateFit& candidate : reach.templates) {
    if (candidate.obstacle != nullptr && !NamesPool(*candidate.obstacle) &&
        !candidate.candidate->name.empty()) {
      RejectionFor(ReasonFor(*candidate.obstacle), fit)
          .sources.push_back(candidate.candidate->name);
    }
    for (const auto& [need, types] : candidate.rejected_types) {
      std::vector<string_view>& all = RejectionFor(ReasonFor(*need), fit).types;
      all.insert(all.end(), types.begin(), types.end());
    }
  }
  std::ranges::sort(fit.rejections, [](const Fit::Rejection& a, const Fit::Rejection& b) {
    return std::tie(b.nodes, a.reason) < std::tie(a.nodes, b.reason);
  });
}

Fit Matcher::Compute(const PodView& pod, const Room* room) const {
  Fit fit;
  NodeIndex::Set nodes(snapshot_.nodes.size());
  bool provisioned = false;
  std::optional<Fit::Assumptions> surest;
  for (const std::vector<Need>& needs : pod.alternatives) {
    NodeIndex::Counts reasons;
    const Reach reach = Evaluate(PoolFirst(needs), pod, &reasons);
    if (pod.alternatives.size() == 1) RecordRejections(reach, reasons, fit);
    std::ranges::transform(nodes, reach.nodes, nodes.begin(), std::bit_or<uint8_t>());
    for (const TemplateFit& candidate : reach.templates) {
      fit.unprovided_labels.insert(candidate.unprovided_labels.begin(),
                                   candidate.unprovided_labels.end());
      RecordRemarks(candidate, fit);
      if (candidate.verdict == Verdict::kImpossible) continue;
      fit.verdict = std::max(fit.verdict, candidate.verdict);
      provisioned = provisioned || candidate.candidate->kind == NodeTemplate::Kind::kNodePool;
      RecordTemplate(candidate, fit);
      if (candidate.verdict == Verdict::kPossible && candidate.assumptions)
        KeepSurer(*candidate.assumptions, surest);
    }
  }
  fit.nodes_now.assign(nodes.begin(), nodes.end());
  if (room != nullptr) RecordRoom(*room, nodes, fit);
  fit.nodes.assign(nodes.begin(), nodes.end());
  fit.node_count = std::ranges::count(nodes, 1);
  if (fit.node_count > 0) {
    fit.verdict = Verdict::kPossible;
    const bool counted = room != nullptr && KnowsDaemons();
    KeepSurer(counted ? Fit::Assumptions() : AssumeOfBareNodes(pod.alternatives[0], index_, nodes),
              surest);
  }
  if (fit.verdict == Verdict::kPossible && surest) fit.assumptions = *std::move(surest);
  for (const auto& [zone, count] : index_.Tally(kZoneLabel, nodes))
    fit.zones[std::string(zone)] = count;
  RecordPlatforms(index_, nodes, fit);
  if (provisioned) fit.unprovided_labels.clear();
  if (fit.verdict != Verdict::kUnknown) fit.doubts.clear();
  if (fit.verdict == Verdict::kImpossible && fit.crowding_idle.empty())
    ConflictFinder(*this).Find(pod, fit);
  return fit;
}

}  // namespace tronc
