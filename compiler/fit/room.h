#pragma once

#include <string>
#include <vector>

#include "compiler/fit/fit.h"
#include "compiler/fit/holders.h"

namespace tronc {

// The scheduler's filters that look at other pods and at volumes, for one pod.
class Room {
 public:
  Room(const PodView& pod, const ClusterSnapshot& snapshot, const NodeIndex& index,
       const Holders& holders);

  // What the answers depend on, besides the pod's needs.
  std::string Key() const;
  // Takes out the nodes that have no room, and says why.
  Fit::Crowding Filter(Moment moment, NodeIndex::Set& nodes) const;
  // The claims whose volumes can be mounted on some nodes only.
  std::vector<string_view> PinnedClaims() const;

 private:
  struct Spread {
    PodTerm term;
    int64_t max_skew = 1;
    int64_t min_domains = 0;
    bool counts_itself = false;
    bool honors_selectors = true;
    bool honors_taints = false;
  };
  struct Claim {
    string_view name;
    Node spec;
    Node volume;
  };
  class Sieve;

  std::optional<string_view> Domain(size_t node, string_view key) const;
  void FilterResources(Sieve& sieve) const;
  void FilterPorts(Sieve& sieve) const;
  void FilterClaims(Sieve& sieve) const;
  void KeepAway(string_view key, std::span<const Holder* const> others, Sieve& sieve) const;
  void FilterAffinity(Sieve& sieve) const;
  NodeIndex::Set NodesOfDomains(const Spread& spread) const;
  void FilterSpread(const Spread& spread, Sieve& sieve) const;
  bool MatchesAffinity(const Node& pod) const;

  const PodView& pod_;
  const ClusterSnapshot& snapshot_;
  const NodeIndex& index_;
  const Holders& holders_;
  std::vector<HostPort> ports_;
  std::vector<Claim> claims_;
  std::vector<PodTerm> affinity_;
  std::vector<PodTerm> anti_affinity_;
  std::vector<const Holders::Repellers*> repellers_;
  std::vector<Spread> spreads_;
};

}  // namespace tronc
