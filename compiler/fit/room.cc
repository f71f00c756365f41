#include "compiler/fit/room.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/cluster/volumes.h"

namespace tronc {

using Cause = Fit::Obstacle::Cause;

// Takes nodes out of a set. Each counts for its first cause, and only a few are looked at closely.
class Room::Sieve {
 public:
  Sieve(Moment moment, NodeIndex::Set& nodes, const ClusterSnapshot& snapshot)
      : moment_(moment), nodes_(nodes), snapshot_(snapshot) {}

  Moment moment() const { return moment_; }
  Fit::Crowding Finish() && { return std::move(crowding_); }

  // `blame` gives the holders that stand in the way on a node.
  template <typename Fails, typename Blame>
  void Drop(Cause cause, string_view what, Fails fails, Blame blame) {
    constexpr size_t kMostExamples = 3;
    Fit::Obstacle obstacle{cause, std::string(what)};
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i] == 0 || !fails(i)) continue;
      nodes_[i] = 0;
      if (++obstacle.nodes > kMostExamples) continue;
      Fit::Obstacle::Example& example = obstacle.examples.emplace_back();
      example.node = snapshot_.nodes[i].name.text();
      example.capacity =
          Quantity::FromNode(snapshot_.nodes[i].allocatable[what]).value_or(Quantity());
      for (const Holder* holder : blame(i))
        example.holders.push_back({holder->pod->kube_namespace, holder->pod->name});
    }
    if (obstacle.nodes > 0) crowding_.push_back(std::move(obstacle));
  }
  template <typename Fails>
  void Drop(Cause cause, string_view what, Fails fails) {
    Drop(cause, what, fails, [](size_t) { return std::vector<const Holder*>(); });
  }

 private:
  Moment moment_;
  NodeIndex::Set& nodes_;
  const ClusterSnapshot& snapshot_;
  Fit::Crowding crowding_;
};

Room::Room(const PodView& pod, const ClusterSnapshot& snapshot, const NodeIndex& index,
           const Holders& holders)
    : pod_(pod),
      snapshot_(snapshot),
      index_(index),
      holders_(holders),
      ports_(HostPortsOf(pod.pod["spec"])) {
  const Node& spec = pod.pod["spec"];
  const ClusterObjects& cluster = snapshot.objects;
  for (const Node& volume : spec["volumes"].items()) {
    const string_view name = volume["persistentVolumeClaim"]["claimName"].text();
    const Node& claim = cluster.Find("PersistentVolumeClaim", NamespaceOf(pod.pod), name);
    if (name.empty() || claim.absent()) continue;
    claims_.push_back({name, claim["spec"],
                       cluster.Find("PersistentVolume", "", claim["spec"]["volumeName"].text())});
  }
  // A pod that names its node never meets the scheduler.
  if (!spec["nodeName"].empty()) return;
  affinity_ = RequiredTerms(pod.pod, "podAffinity");
  anti_affinity_ = RequiredTerms(pod.pod, "podAntiAffinity");
  repellers_ = holders.Repelling(pod.pod);
  for (const Node& written : spec["topologySpreadConstraints"].items()) {
    if (written["whenUnsatisfiable"].text() != "DoNotSchedule") continue;
    const PodTerm term = PodTerm::FromNode(written, pod.pod);
    spreads_.push_back({term, written["maxSkew"].integer(), written["minDomains"].integer(),
                        term.Matches(pod.pod, cluster),
                        written["nodeAffinityPolicy"].text() != "Ignore",
                        written["nodeTaintsPolicy"].text() == "Honor"});
  }
}

std::string Room::Key() const {
  std::string key;
  for (const HostPort& port : ports_)
    absl::StrAppend(&key, "\6p", port.number, port.protocol, port.address);
  for (const Claim& claim : claims_)
    absl::StrAppend(&key, "\6c", NamespaceOf(pod_.pod), "/", claim.name);
  for (const PodTerm& term : affinity_)
    absl::StrAppend(&key, "\6a", MatchesAffinity(pod_.pod), term.Key());
  for (const PodTerm& term : anti_affinity_) absl::StrAppend(&key, "\6n", term.Key());
  for (const Holders::Repellers* group : repellers_)
    absl::StrAppend(&key, "\6r", group->term.Key());
  for (const Spread& spread : spreads_) {
    absl::StrAppend(&key, "\6s", spread.max_skew, ",", spread.min_domains, ",",
                    spread.counts_itself, spread.honors_selectors, spread.honors_taints,
                    spread.term.Key());
  }
  return key;
}

std::vector<string_view> Room::PinnedClaims() const {
  std::vector<string_view> names;
  for (const Claim& claim : claims_) {
    if (IsPinned(claim.volume)) names.push_back(claim.name);
  }
  return names;
}

std::optional<string_view> Room::Domain(size_t node, string_view key) const {
  return LabelOf(snapshot_.nodes[node].labels, key);
}

void Room::FilterResources(Sieve& sieve) const {
  for (const Need& need : pod_.alternatives[0]) {
    if (need.kind != Need::Kind::kResource) continue;
    const string_view resource = need.key.text();
    const std::span<const Quantity> used = holders_.Used(resource, sieve.moment());
    const std::span<const Quantity> allocatable = index_.Allocatable(resource);
    if (used.empty() || allocatable.empty()) continue;
    sieve.Drop(
        Cause::kResource, resource,
        [&](size_t i) { return used[i] + need.amount > allocatable[i]; },
        [&](size_t i) { return holders_.Holding(resource, i, sieve.moment()); });
  }
}

void Room::FilterPorts(Sieve& sieve) const {
  for (const HostPort& port : ports_) {
    absl::flat_hash_map<size_t, std::vector<const Holder*>> taken;
    for (const auto& [other, holder] : holders_.OnPort(port.number)) {
      if (holder->PresentAt(sieve.moment()) && port.Clashes(other)) taken[holder->node] = {holder};
    }
    sieve.Drop(
        Cause::kPort, absl::StrCat(port.number, "/", port.protocol),
        [&](size_t i) { return taken.contains(i); }, [&](size_t i) { return taken[i]; });
  }
}

void Room::FilterClaims(Sieve& sieve) const {
  const auto everywhere = [](size_t) { return true; };
  for (const Claim& claim : claims_) {
    if (sieve.moment() == Moment::kIdle) {
      sieve.Drop(Cause::kVolume, claim.name,
                 [&](size_t i) { return !CanMount(claim.volume, snapshot_.nodes[i]); });
      continue;
    }
    if (claim.spec["volumeName"].empty() && claim.spec["storageClassName"].empty())
      sieve.Drop(Cause::kUnboundClaim, claim.name, everywhere);
    const Holder* user = holders_.UserOfClaim(NamespaceOf(pod_.pod), claim.name);
    if (user != nullptr && claim.spec["accessModes"].Contains("ReadWriteOncePod")) {
      sieve.Drop(Cause::kClaimInUse, claim.name, everywhere,
                 [&](size_t) { return std::vector{user}; });
    }
  }
}

void Room::KeepAway(string_view key, std::span<const Holder* const> others, Sieve& sieve) const {
  std::map<std::optional<string_view>, std::vector<const Holder*>> taken;
  for (const Holder* other : others) {
    if (other->PresentAt(sieve.moment())) taken[Domain(other->node, key)].push_back(other);
  }
  taken.erase(std::optional<string_view>());
  if (taken.empty()) return;
  sieve.Drop(
      Cause::kAntiAffinity, key, [&](size_t i) { return taken.contains(Domain(i, key)); },
      [&](size_t i) { return taken[Domain(i, key)]; });
}

bool Room::MatchesAffinity(const Node& pod) const {
  return std::ranges::all_of(
      affinity_, [&](const PodTerm& term) { return term.Matches(pod, snapshot_.objects); });
}

// In the idle cluster the key is enough, since a partner may start later.
void Room::FilterAffinity(Sieve& sieve) const {
  for (const PodTerm& term : affinity_) {
    sieve.Drop(Cause::kTopologyKey, term.topology_key,
               [&](size_t i) { return !Domain(i, term.topology_key); });
  }
  if (affinity_.empty() || sieve.moment() == Moment::kIdle || !snapshot_.objects.Lists("Pod"))
    return;
  std::set<std::pair<string_view, std::optional<string_view>>> partnered;
  for (const Holder* partner : holders_.Matching(affinity_[0])) {
    const auto matches = [&](const PodTerm& term) {
      return partner->pod->Matches(term, snapshot_.objects);
    };
    if (!std::ranges::all_of(affinity_, matches)) continue;
    for (const PodTerm& term : affinity_) {
      if (const auto domain = Domain(partner->node, term.topology_key))
        partnered.emplace(term.topology_key, domain);
    }
  }
  // The first of a group that stays together may go anywhere.
  if (partnered.empty() && MatchesAffinity(pod_.pod)) return;
  for (const PodTerm& term : affinity_) {
    const string_view key = term.topology_key;
    sieve.Drop(Cause::kAffinity, key,
               [&](size_t i) { return !partnered.contains(std::pair(key, Domain(i, key))); });
  }
}

NodeIndex::Set Room::NodesOfDomains(const Spread& spread) const {
  NodeIndex::Set nodes = index_.Passing(pod_, [&](const Need& need) {
    return need.kind == Need::Kind::kTaints
               ? spread.honors_taints
               : need.kind != Need::Kind::kResource && spread.honors_selectors;
  });
  for (const Spread& each : spreads_)
    index_.Filter({{each.term.topology_key, Operator::kExists}}, pod_, nodes, nullptr);
  return nodes;
}

void Room::FilterSpread(const Spread& spread, Sieve& sieve) const {
  // An empty selector counts no pod.
  if (!spread.term.tests || spread.term.tests->empty()) return;
  const string_view key = spread.term.topology_key;
  const NodeIndex::Set counted = NodesOfDomains(spread);
  std::map<std::optional<string_view>, std::vector<const Holder*>> domains;
  for (const auto& [domain, nodes] : index_.Tally(key, counted)) domains.try_emplace(domain);
  for (const Holder* holder : holders_.Matching(spread.term)) {
    if (holder->PresentAt(sieve.moment()) && counted[holder->node] != 0 &&
        !holder->pod->terminating)
      domains[Domain(holder->node, key)].push_back(holder);
  }
  int64_t least = std::ssize(domains) < spread.min_domains ? 0 : INT32_MAX;
  for (const auto& [domain, pods] : domains) least = std::min<int64_t>(least, std::ssize(pods));
  const int64_t self = spread.counts_itself ? 1 : 0;
  sieve.Drop(
      Cause::kSpread, key,
      [&](size_t i) {
        return std::ssize(domains[Domain(i, key)]) + self - least > spread.max_skew;
      },
      [&](size_t i) { return domains[Domain(i, key)]; });
}

Fit::Crowding Room::Filter(Moment moment, NodeIndex::Set& nodes) const {
  Sieve sieve(moment, nodes, snapshot_);
  FilterClaims(sieve);
  FilterResources(sieve);
  FilterPorts(sieve);
  for (const PodTerm& term : anti_affinity_)
    KeepAway(term.topology_key, holders_.Matching(term), sieve);
  for (const Holders::Repellers* group : repellers_)
    KeepAway(group->term.topology_key, group->holders, sieve);
  FilterAffinity(sieve);
  for (const Spread& spread : spreads_) FilterSpread(spread, sieve);
  return std::move(sieve).Finish();
}

}  // namespace tronc
