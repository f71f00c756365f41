#include "compiler/diff/reasons.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "compiler/fit/headroom.h"
#include "compiler/fit/obstacles.h"
#include "compiler/judge/pod_images.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

constexpr string_view kDiskResource = "ephemeral-storage";

struct PlacedPod {
  const Node& pod;
  const Fit* fit;
  string_view pool;
  std::vector<PodImage> images;

  std::string PoolName() const { return pool.empty() ? "the cluster" : "the pool " + Quote(pool); }
};

std::vector<PlacedPod> PlacedPods(const CompiledAction& compiled) {
  std::vector<PlacedPod> pods = {{compiled.pod, compiled.fit.get(),
                                  compiled.task.action->pool.text(), ImagesOfOwnPod(compiled)}};
  for (const OtherPod& other : compiled.other_pods) {
    pods.push_back(
        {other.pod, other.fit.get(), other.pool.text(), ImagesOfOtherPod(compiled.task, other)});
  }
  return pods;
}

string_view ResourceWord(string_view resource) {
  return resource == kDiskResource ? "disk" : resource;
}

// What the nodes lack, and how to do without it.
std::pair<std::string, std::string> DescribeLack(const Need& need) {
  const string_view key = ResourceWord(need.key.text());
  switch (need.kind) {
    case Need::Kind::kResource:
      return {absl::StrCat("enough ", key), absl::StrCat("ask for less ", key)};
    case Need::Kind::kTaints:
      return {"only taints that the pod tolerates", "add the missing tolerations"};
    case Need::Kind::kName:
      return {"the selected name", "select another name"};
    default:
      return {absl::StrCat("the selected ", key), absl::StrCat("change the selector for ", key)};
  }
}

Reason DescribeConflict(const PlacedPod& placed, const Matcher& matcher) {
  const PodView view = PodView::FromPod(placed.pod);
  std::vector<std::string> lacks;
  std::vector<std::string> ways;
  for (const Fit::Culprit& culprit : placed.fit->conflict) {
    if (!culprit.arch.empty()) {
      return {absl::StrCat("the selected instance types are ", culprit.arch, ", which ",
                           placed.PoolName(), " or another selector rules out"),
              "select types of the right architecture, or drop the selector"};
    }
    const Need& need = view.alternatives[0][culprit.need];
    if (matcher.NamesPool(need)) continue;
    auto [lack, way] = DescribeLack(need);
    if (std::ranges::count(lacks, lack) > 0) continue;
    lacks.push_back(std::move(lack));
    ways.push_back(std::move(way));
  }
  if (lacks.empty())
    return {placed.PoolName() + " has no node, and cannot start one",
            "add nodes to it, or choose another pool"};
  // Where the needs conflict without the pool, other nodes may not help.
  const bool of_pool = std::ranges::any_of(placed.fit->conflict, [&](const Fit::Culprit& one) {
    return matcher.NamesPool(view.alternatives[0][one.need]);
  });
  if (of_pool) ways.emplace_back("add such nodes to the pool");
  return {absl::StrCat("no node ", of_pool ? "of " + placed.PoolName() + " " : "", "has ",
                       JoinWords(lacks)),
          absl::StrJoin(ways, ", or ")};
}

Reason DescribeObstacle(const PlacedPod& placed) {
  const Fit::Obstacle& obstacle = placed.fit->crowding_idle[0];
  if (obstacle.cause != Fit::Obstacle::Cause::kResource)
    return {absl::StrCat("no node of ", placed.PoolName(), " is free: ", ReasonFor(obstacle)),
            "remove that requirement, or add a node"};
  const string_view word = ResourceWord(obstacle.what);
  return {absl::StrCat("no node of ", placed.PoolName(), " has enough ", word,
                       " left after its DaemonSets"),
          absl::StrCat("ask for less ", word, ", or give the pool larger nodes")};
}

Reason DoubtDisk(const PlacedPod& placed, std::string detail) {
  return {absl::StrCat("tronc cannot tell whether the nodes of ", placed.PoolName(),
                       " have enough disk"),
          "ask for less disk, or pass the pool's Nodes or its node class with --state",
          std::move(detail)};
}

Reason DescribeAssumption(const PlacedPod& placed, const Fit::Assumption& assumption) {
  const string_view resource = assumption.resource;
  const std::string wanted = DescribeAmount(resource, assumption.wanted);
  const std::string known = DescribeAmount(resource, assumption.known);
  if (resource == kDiskResource)
    return DoubtDisk(placed,
                     absl::StrCat("needs ", wanted, " disk, and a default node has ", known));
  return {absl::StrCat("a node of ", placed.PoolName(), " may have too little ", resource,
                       " left for DaemonSets"),
          absl::StrCat("leave ", DescribeAmount(resource, DaemonAllowance(resource)),
                       " free, add a larger type, or pass the DaemonSets with --state"),
          absl::StrCat("needs ", wanted, " of a node's ", known, " ", resource,
                       ", and no DaemonSets are known")};
}

Reason DoubtPlacement(const PlacedPod& placed) {
  const Fit* fit = placed.fit;
  if (fit == nullptr || fit->doubts.empty())
    return {"an ignored fault keeps tronc from checking its pod",
            "stop ignoring it, to see what `tronc validate` says"};
  const std::string& first = *fit->doubts.begin();
  if (fit->doubted_resources.empty())
    return {first, "describe the pool in node_pools, or pass its Nodes or NodePool with --state"};
  const std::string& resource = *fit->doubted_resources.begin();
  if (resource == kDiskResource) return DoubtDisk(placed, first);
  return {
      absl::StrCat("a node of ", placed.PoolName(), " is estimated to have too little ", resource),
      absl::StrCat("ask for less ", resource, ", or give the pool a larger type"), first};
}

// What the images file proves. It is a mere doubt if its rule only warns, or is ignored.
std::vector<Reason> FindImageFaults(const PlacedPod& placed, const ImageCatalog& catalog) {
  std::set<std::string> missing;
  std::set<std::string> unfit;
  std::set<std::string> architectures;
  for (const PodImage& image : placed.images) {
    const ImageFacts* facts = catalog.Find(image.reference.text());
    if (facts != nullptr && facts->missing) missing.emplace(image.reference.text());
    if (facts == nullptr || facts->missing || placed.fit == nullptr) continue;
    for (std::string& architecture : LackingArchitectures(*facts, *placed.fit)) {
      architectures.insert(std::move(architecture));
      unfit.emplace(image.reference.text());
    }
  }
  std::vector<Reason> reasons;
  if (!missing.empty()) {
    reasons.push_back({"an image is not in its registry",
                       "correct the name, or push the image and run `tronc images` again",
                       "no image " + JoinWords({missing.begin(), missing.end()}, "or"),
                       Describe(Rule::kImageMissing).id});
  }
  if (!unfit.empty()) {
    const std::string lacking = JoinWords({architectures.begin(), architectures.end()});
    reasons.push_back(
        {absl::StrCat("an image is not built for the ", lacking, " nodes of ", placed.PoolName()),
         absl::StrCat("build it for ", lacking, " too, and run `tronc images` again"),
         absl::StrCat("no ", lacking, " build of ", JoinWords({unfit.begin(), unfit.end()}, "or")),
         Describe(Rule::kImagePlatform).id});
  }
  return reasons;
}

std::optional<Reason> DoubtArchitecture(const PlacedPod& placed, const ImageCatalog& catalog) {
  const std::set<std::string> reachable = ReachableArchitectures(*placed.fit);
  if (reachable.size() > 1 && !AreKnown(placed.images, catalog)) {
    return Reason{
        .text = absl::StrCat(placed.PoolName(), " mixes ",
                             JoinWords({reachable.begin(), reachable.end()}),
                             ", and the images are not known to be built for both"),
        .repair = "pass the output of `tronc images` with --images, or select kubernetes.io/arch",
        .rule = Describe(Rule::kMixedArch).id};
  }
  const bool at_risk = std::ranges::any_of(placed.images, [&](const PodImage& image) {
    const ImageFacts* facts = catalog.Find(image.reference.text());
    return facts != nullptr && !facts->missing && MayMeetOtherArchitecture(*facts, *placed.fit);
  });
  if (!at_risk || placed.fit->verdict != Verdict::kPossible) return std::nullopt;
  return Reason{absl::StrCat("the architecture of some nodes of ", placed.PoolName(),
                             " is not known, and an image may not be built for it"),
                "declare the pool's arch, or select kubernetes.io/arch"};
}

}  // namespace

std::vector<Reason> FindMisfits(const CompiledAction& compiled, const ClusterContext& context) {
  std::vector<Reason> misfits;
  for (const PlacedPod& placed : PlacedPods(compiled)) {
    std::ranges::move(FindImageFaults(placed, context.images()), std::back_inserter(misfits));
    if (VerdictOf(placed.fit) != Verdict::kImpossible) continue;
    misfits.push_back(placed.fit->crowding_idle.empty()
                          ? DescribeConflict(placed, context.matcher())
                          : DescribeObstacle(placed));
    misfits.back().rule = Describe(Rule::kUnschedulable).id;
  }
  return misfits;
}

std::vector<Reason> FindDoubts(const CompiledAction& compiled, const ClusterContext& context) {
  std::vector<Reason> doubts;
  const auto add = [&](Reason reason) {
    if (std::ranges::count(doubts, reason.text, &Reason::text) == 0)
      doubts.push_back(std::move(reason));
  };
  for (const PlacedPod& placed : PlacedPods(compiled)) {
    if (VerdictOf(placed.fit) != Verdict::kPossible) {
      Reason reason = DoubtPlacement(placed);
      reason.rule = Describe(Rule::kPlacementUnknown).id;
      add(std::move(reason));
    }
    std::ranges::for_each(FindImageFaults(placed, context.images()), add);
    if (placed.fit == nullptr) continue;
    for (const Fit::Assumption& one : placed.fit->assumptions) add(DescribeAssumption(placed, one));
    if (std::optional<Reason> reason = DoubtArchitecture(placed, context.images()))
      add(*std::move(reason));
  }
  return doubts;
}

bool KnowsImages(const CompiledAction& compiled, const ClusterContext& context) {
  return compiled.pod.has_value() && AreKnown(ImagesOfAction(compiled), context.images());
}

}  // namespace tronc
