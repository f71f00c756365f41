#include "compiler/diff/action_summary.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "compiler/diff/config_settings.h"
#include "compiler/diff/pod_settings.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 4> kImagePaths = {
    "image", "env.PAASTA_DOCKER_IMAGE", "env.PAASTA_GIT_SHA", "env.PAASTA_IMAGE_VERSION"};

ActionDiff::Side DescribeSide(const CompiledAction& compiled) {
  ActionDiff::Side side;
  if (compiled.task.action->runs_on != Executor::kSsh)
    side.pool = std::string(compiled.task.action->pool.text());
  for (const JudgedPod& other : compiled.started_pods())
    side.other_pool = std::string(other.pool.text());
  side.verdict = compiled.verdict();
  const Fit* fit = compiled.pods.empty() ? nullptr : compiled.pods.front().fit.get();
  if (fit == nullptr) return side;
  for (const auto& [zone, nodes] : fit->zones) side.zones.push_back(zone);
  if (fit->any_zone) side.zones = {kAnyZone};
  return side;
}

std::string DescribeSpread(const Placement& placement) {
  if (!placement.spread.is_true()) return "";
  if (placement.zone_key.has_value())
    return absl::StrCat("are exempt from their pool's zones, through ", placement.zone_key.text());
  const bool limited =
      std::ranges::count(placement.affinities, Step::kPoolAffinity, &Placement::Choice::step) > 0;
  return limited ? "are also limited to their pool's zones" : "gain only the spread constraint";
}

// Only what no setting shows by itself: a sum, or what the pool adds.
void AddOtherPod(const JudgedPod& other, SettingList& settings) {
  const Node& spec = other.written["spec"];
  const auto path = [&](string_view key) { return settings.Join(other.role, key); };
  settings.Add(path("memory"),
               spec["containers"].items().front()["resources"]["requests"]["memory"]);
  for (const string_view key : {"tolerations", "runtimeClassName", "schedulerName"})
    settings.Add(path(key), spec[key]);
}

std::vector<string_view> UnknownPaths(const ActionSummary& before, const ActionSummary& after) {
  std::vector<string_view> paths;
  if ((!before.knows_image || !after.knows_image) && !before.names_image && !after.names_image)
    paths.assign(kImagePaths.begin(), kImagePaths.end());
  if (!before.matched || !after.matched) paths.insert(paths.end(), {kVerdictPath, kZonesPath});
  if (before.times && before.times == after.times) paths.emplace_back("job.schedule");
  for (const ActionSummary* side : {&before, &after}) {
    for (const Setting* setting : side->settings) {
      if (setting->value.invalid()) paths.push_back(setting->path);
    }
  }
  return paths;
}

}  // namespace

ActionSummary SummarizeAction(const CompiledAction& compiled, const ClusterContext& context,
                              bool may_have_moved) {
  const Task& task = compiled.task;
  ActionSummary summary{.subject = task.action->subject,
                        .team = std::string(task.job->monitoring["team"].text()),
                        .side = DescribeSide(compiled),
                        .times = task.job->times,
                        .knows_image = !task.action->deployment.file.absent(),
                        .names_image = task.action->image.has_value(),
                        .has_pod = compiled.pod.has_value(),
                        .matched = !compiled.pods.empty() &&
                                   std::ranges::count(compiled.pods, nullptr, &JudgedPod::fit) == 0,
                        .misfits = FindMisfits(compiled.pods, context.matcher(), context.images()),
                        .spread = DescribeSpread(task.placement)};
  if (may_have_moved) {
    summary.knows_architectures =
        summary.has_pod && std::ranges::all_of(compiled.pods, [&](const JudgedPod& pod) {
          return AreKnown(pod.images, context.images());
        });
    summary.doubts = FindDoubts(compiled.pods, context.images());
    summary.place = task.action->name.origin().ToString();
  }
  return summary;
}

std::vector<const Setting*> ListSettings(const CompiledAction& compiled,
                                         const ActionDiff::Side& side, SettingPool& pool) {
  SettingList settings;
  AddConfigSettings(compiled.task, settings);
  if (compiled.pod.has_value()) AddPodSettings(compiled.task, compiled.pod, settings);
  for (const JudgedPod& other : compiled.started_pods()) AddOtherPod(other, settings);
  settings.Add(kVerdictPath, VerdictName(side.verdict));
  settings.Add(kZonesPath, settings.arena().Strings(side.zones));
  return pool.Keep(settings.all());
}

std::vector<Change> FindChanges(const ActionSummary& before, const ActionSummary& after) {
  std::vector<Change> changes;
  if (before.settings == after.settings) return changes;
  // Equal settings have one address, and most stand in the same order.
  std::span<const Setting* const> old_ones = before.settings;
  std::span<const Setting* const> new_ones = after.settings;
  while (!old_ones.empty() && !new_ones.empty() && old_ones.front() == new_ones.front()) {
    old_ones = old_ones.subspan(1);
    new_ones = new_ones.subspan(1);
  }
  absl::flat_hash_map<string_view, size_t> places(new_ones.size());
  changes.reserve(std::max(old_ones.size(), new_ones.size()));
  for (const auto& [settings, value] :
       {std::pair(old_ones, &Change::before), std::pair(new_ones, &Change::after)}) {
    for (const Setting* setting : settings) {
      const auto [place, is_new] = places.try_emplace(setting->path, changes.size());
      if (is_new) changes.push_back({.path = setting->path});
      changes[place->second].*value = setting->value;
    }
  }
  const std::vector<string_view> unknown = UnknownPaths(before, after);
  std::erase_if(changes, [&](const Change& change) {
    return change.before == change.after || std::ranges::any_of(unknown, [&](string_view path) {
             return absl::StartsWith(change.path, path) &&
                    (change.path == path || change.path[path.size()] == '.');
           });
  });
  changes.shrink_to_fit();
  return changes;
}

}  // namespace tronc
