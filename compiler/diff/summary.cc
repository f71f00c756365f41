#include "compiler/diff/summary.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

using Status = ActionDiff::Status;

std::vector<DiffSummary::FaultGroup> GroupFixedFaults(const Diff& diff) {
  std::map<size_t, Actions> by_fault;
  for (const ActionDiff& action : diff.actions) {
    // Removing an action mends nothing.
    if (action.status == Status::kRemoved) continue;
    for (const size_t index : action.fixed_faults) by_fault[index].push_back(&action);
  }
  std::vector<DiffSummary::FaultGroup> groups;
  groups.reserve(by_fault.size());
  for (auto& [index, actions] : by_fault)
    groups.push_back({&diff.faults[index], std::move(actions)});
  return groups;
}

std::vector<DiffSummary::ChangeGroup> GroupChanges(const Diff& diff) {
  std::map<std::tuple<string_view, std::string, std::string>, DiffSummary::ChangeGroup> by_text;
  absl::flat_hash_map<string_view, DiffSummary::ChangeGroup*> last_of_path;
  for (const ActionDiff& action : diff.actions) {
    for (const Change& change : action.changes) {
      if (change.repeats) continue;
      DiffSummary::ChangeGroup*& group = last_of_path[change.path];
      if (group == nullptr || group->change->before != change.before ||
          group->change->after != change.after)
        group = &by_text[{change.path, ValueText(change.before), ValueText(change.after)}];
      group->change = &change;
      group->actions.push_back(&action);
    }
  }
  std::vector<DiffSummary::ChangeGroup> groups;
  groups.reserve(by_text.size());
  for (auto& [text, group] : by_text) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& group) { return group.actions.size(); });
  return groups;
}

void CountReach(const std::optional<ActionDiff::Side>& side, const std::string& cluster,
                size_t DiffSummary::Reach::*count, DiffSummary& summary) {
  if (!side) return;
  std::string pool = side->pool.empty() ? "(no pool)" : side->pool;
  if (!cluster.empty()) pool += " (" + cluster + ")";
  for (const std::string& zone : side->zones) ++(summary.zones[pool][zone].*count);
}

}  // namespace

std::string ValueText(const Node& value) { return value.absent() ? "" : CompactJson(value); }

std::array<Readiness, 3> ReadinessesOf(const Diff& diff) {
  using enum Readiness;
  if (diff.new_target != nullptr) return {kReady, kChanged, kBlocked};
  return {kReady, kBlocked, kUnknown};
}

DiffSummary Summarize(const Diff& diff) {
  std::set<std::tuple<string_view, string_view, string_view>> jobs;
  DiffSummary summary{.causes = FindCauses(diff),
                      .fixed_faults = GroupFixedFaults(diff),
                      .changes = GroupChanges(diff)};
  for (const ActionDiff& action : diff.actions) {
    if (action.status == Status::kAdded) summary.added.push_back(&action);
    if (action.status == Status::kRemoved) summary.removed.push_back(&action);
    if (action.status == Status::kChanged) ++summary.changed;
    if (action.status == Status::kUnchanged) ++summary.unchanged;
    if (action.regression) ++summary.regressions;
    if (!action.tsc_effect.empty()) summary.tsc_effects[action.tsc_effect].push_back(&action);
    if (!action.only_zone.empty()) summary.left_with_one_zone.push_back(&action);
    if (action.images_unchecked) ++summary.unchecked_images;
    CountReach(action.before, action.cluster, &DiffSummary::Reach::before, summary);
    CountReach(action.after, action.cluster, &DiffSummary::Reach::after, summary);
    if (action.readiness && (diff.new_target == nullptr ||
                             jobs.emplace(action.cluster, action.service, action.job).second))
      summary.moved[*action.readiness].push_back(&action);
  }
  return summary;
}

}  // namespace tronc
