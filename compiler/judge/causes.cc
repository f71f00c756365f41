#include "compiler/judge/causes.h"

#include <algorithm>
#include <set>

#include "compiler/fit/headroom.h"
#include "compiler/fit/obstacles.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

using Why = Reason::Kind;

constexpr string_view kDiskResource = "ephemeral-storage";

Reason InPool(Why kind, const JudgedPod& pod, string_view what = "") {
  return {kind, pod.pool.empty() ? "the cluster" : "the pool " + Quote(pod.pool.text()),
          std::string(what == kDiskResource ? "disk" : what)};
}

Reason LackOf(const Need& need, const JudgedPod& pod) {
  switch (need.kind) {
    case Need::Kind::kResource:
      return InPool(Why::kLacksAmount, pod, need.key.text());
    case Need::Kind::kTaints:
      return {pod.circumstances.can_tolerate ? Why::kLacksTolerations : Why::kLacksUntainted};
    case Need::Kind::kName:
      return {Why::kLacksName};
    default:
      return {Why::kLacksLabel, "", std::string(need.key.text())};
  }
}

Cause CauseOfConflict(const JudgedPod& pod, const Matcher& matcher) {
  Cause cause{{Why::kNoNodeHas}};
  for (const Fit::Culprit& culprit : pod.fit->conflict) {
    if (!culprit.arch.empty()) return {InPool(Why::kOtherArch, pod, culprit.arch)};
    const Need& need = pod.view.alternatives[0][culprit.need];
    Reason lack = LackOf(need, pod);
    lack.source.clear();
    // Where the needs conflict without the pool, other nodes may not help.
    if (matcher.NamesPool(need)) {
      cause.reason = InPool(Why::kNoNodeOfPoolHas, pod);
    } else if (std::ranges::count(cause.parts, lack) == 0) {
      cause.parts.push_back(std::move(lack));
    }
  }
  return cause.parts.empty() ? Cause{InPool(Why::kEmptyPool, pod)} : cause;
}

Cause CauseOfCrowding(const JudgedPod& pod) {
  const Fit::Obstacle& obstacle = pod.fit->crowding_idle[0];
  if (obstacle.cause == Why::kResource) return {InPool(Why::kDaemonsLeaveLess, pod, obstacle.what)};
  return {.reason = InPool(Why::kNoNodeIsFree, pod), .parts = {ReasonFor(obstacle)}};
}

Cause DoubtAssumption(const JudgedPod& pod, const Fit::Assumption& assumption) {
  const string_view resource = assumption.resource;
  const std::string wanted = DescribeAmount(resource, assumption.wanted);
  const std::string known = DescribeAmount(resource, assumption.known);
  if (resource == kDiskResource) {
    return {.reason = InPool(Why::kMayLackDisk, pod),
            .detail = absl::StrCat("needs ", wanted, " disk, and a default node has ", known)};
  }
  Reason reason = InPool(Why::kMayLackHeadroom, pod, resource);
  reason.amount = DescribeAmount(resource, DaemonAllowance(resource));
  return {.reason = std::move(reason),
          .detail = absl::StrCat("needs ", wanted, " of a node's ", known, " ", resource,
                                 ", and no DaemonSets are known")};
}

Cause DoubtPlacement(const JudgedPod& pod) {
  const string_view rule = Describe(Rule::kPlacementUnknown).id;
  if (pod.fit == nullptr || pod.fit->doubts.empty()) return {{Why::kIgnoredFault}, rule};
  for (const Reason& doubt : pod.fit->doubts) {
    if (doubt.kind == Why::kUnknownDisk)
      return {InPool(Why::kMayLackDisk, pod), rule, Describe(doubt)};
    if (doubt.kind == Why::kOverEstimate)
      return {InPool(Why::kMayLackAmount, pod, doubt.what), rule, Describe(doubt)};
  }
  return {.reason = {Why::kInDoubt}, .rule = rule, .parts = {*pod.fit->doubts.begin()}};
}

// What the images file proves. It is a mere doubt if its rule only warns, or is ignored.
std::vector<Cause> FindImageFaults(const JudgedPod& pod, const ImageCatalog& catalog) {
  std::set<std::string> missing;
  std::set<std::string> unfit;
  std::set<std::string> architectures;
  for (const PodImage& image : pod.images) {
    const ImageFacts* facts = catalog.Find(image.reference.text());
    if (facts != nullptr && facts->missing) missing.emplace(image.reference.text());
    if (facts == nullptr || facts->missing || pod.fit == nullptr) continue;
    for (std::string& architecture : LackingArchitectures(*facts, *pod.fit)) {
      architectures.insert(std::move(architecture));
      unfit.emplace(image.reference.text());
    }
  }
  std::vector<Cause> causes;
  if (!missing.empty()) {
    causes.push_back({{Why::kImageMissing},
                      Describe(Rule::kImageMissing).id,
                      "no image " + JoinWords({missing.begin(), missing.end()}, "or")});
  }
  if (!unfit.empty()) {
    const std::string lacking = JoinWords({architectures.begin(), architectures.end()});
    causes.push_back({InPool(Why::kImageLacksArch, pod, lacking), Describe(Rule::kImagePlatform).id,
                      absl::StrCat("no ", lacking, " build of ",
                                   JoinWords({unfit.begin(), unfit.end()}, "or"))});
  }
  return causes;
}

std::optional<Cause> DoubtArchitecture(const JudgedPod& pod, const ImageCatalog& catalog) {
  const std::set<std::string> reachable = ReachableArchitectures(*pod.fit);
  if (reachable.size() > 1 && !AreKnown(pod.images, catalog)) {
    return Cause{InPool(Why::kMixedArch, pod, JoinWords({reachable.begin(), reachable.end()})),
                 Describe(Rule::kMixedArch).id};
  }
  const bool at_risk = std::ranges::any_of(pod.images, [&](const PodImage& image) {
    const ImageFacts* facts = catalog.Find(image.reference.text());
    return facts != nullptr && !facts->missing && MayMeetOtherArchitecture(*facts, *pod.fit);
  });
  if (!at_risk || pod.fit->verdict != Verdict::kPossible) return std::nullopt;
  return Cause{InPool(Why::kUnknownArch, pod)};
}

}  // namespace

std::vector<Cause> FindMisfits(std::span<const JudgedPod> pods, const Matcher& matcher,
                               const ImageCatalog& catalog) {
  std::vector<Cause> misfits;
  for (const JudgedPod& pod : pods) {
    std::ranges::move(FindImageFaults(pod, catalog), std::back_inserter(misfits));
    if (pod.verdict() != Verdict::kImpossible || pod.stuck) continue;
    misfits.push_back(pod.fit->crowding_idle.empty() ? CauseOfConflict(pod, matcher)
                                                     : CauseOfCrowding(pod));
    misfits.back().rule = Describe(Rule::kUnschedulable).id;
  }
  return misfits;
}

std::vector<Cause> FindDoubts(std::span<const JudgedPod> pods, const ImageCatalog& catalog) {
  std::vector<Cause> doubts;
  const auto add = [&](Cause cause) {
    if (std::ranges::count(doubts, cause.key(), &Cause::key) == 0)
      doubts.push_back(std::move(cause));
  };
  for (const JudgedPod& pod : pods) {
    if (pod.verdict() != Verdict::kPossible) add(DoubtPlacement(pod));
    std::ranges::for_each(FindImageFaults(pod, catalog), add);
    if (pod.fit == nullptr) continue;
    for (const Fit::Assumption& one : pod.fit->assumptions) add(DoubtAssumption(pod, one));
    if (std::optional<Cause> cause = DoubtArchitecture(pod, catalog)) add(*std::move(cause));
  }
  return doubts;
}

}  // namespace tronc
