#pragma once

#include <string>

#include "compiler/fit/matcher.h"

namespace tronc {

// Says why a pod fits nowhere, and what would, by asking the matcher about parts of its needs.
class ConflictFinder {
 public:
  explicit ConflictFinder(const Matcher& matcher) : matcher_(matcher) {}

  // Adds the conflict, its facts and the ways out to a fit whose verdict is impossible.
  void Find(const PodView& pod, Fit& fit) const;

 private:
  using Needs = Matcher::Needs;
  using Reach = Matcher::Reach;

  Needs Minimize(Needs conflict, const Needs& order, const PodView& pod) const;
  Needs FindConflict(const Needs& all, const PodView& pod) const;
  Reach FindClosest(Needs kept, const Needs& wanted, const PodView& pod) const;
  std::vector<const InstanceType*> TypesOfNodes(const Reach& reach) const;
  Fit::Instead FindAmount(const Need& need, const Reach& closest) const;
  Fit::Instead FindValues(const Need& need, const Reach& closest) const;
  Fit::Instead FindOffer(const Need& need, const Reach& reach) const;
  Fit::Instead FindTaints(const Reach& closest, const PodView& pod) const;
  Fit::Instead FindInstead(const Need& need, const Needs& conflict, const Reach& closest,
                           const PodView& pod) const;
  std::vector<string_view> FindPools(const Needs& needs, const PodView& pod) const;
  std::set<Fit::Family> FindFamilies(const Needs& needs, const Reach& closest,
                                     const PodView& pod) const;

  const Matcher& matcher_;
  const SystemConfig& system_ = matcher_.system();
  const ClusterSnapshot& snapshot_ = matcher_.snapshot();
  const NodeIndex& index_ = matcher_.index();
};

}  // namespace tronc
