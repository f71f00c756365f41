#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "compiler/fit/reason.h"
#include "schema/base/finding.h"
#include "schema/kube/quantity.h"
#include "schema/kube/taint.h"

namespace tronc {

struct NodePool;

inline string_view VerdictName(Verdict verdict) {
  return verdict == Verdict::kPossible  ? "possible"
         : verdict == Verdict::kUnknown ? "unknown"
                                        : "impossible";
}

inline void CountVerdict(Verdict verdict, Summary& summary) {
  ++(verdict == Verdict::kPossible  ? summary.possible
     : verdict == Verdict::kUnknown ? summary.unknown
                                    : summary.impossible);
}

// Where a pod can run. Equal pods share one Fit, so it refers to a need by its index in the pod's
// first list of needs, and never by its origin. It outlives the pod that was matched, so its views
// are all of the cluster's text, and what may come from the pod is a copy.
struct Fit {
  // A declared pool or a Karpenter NodePool that has or can make a node for the pod.
  struct Source {
    std::string name;  // `the pool "gpu"`, `the NodePool "gpu"`.
    Verdict verdict = Verdict::kUnknown;
    std::vector<string_view> types;
    std::vector<std::string> zones;  // Empty if nothing limits them.
    const NodePool* node_pool = nullptr;
  };
  struct Rejection {
    Reason reason;
    size_t nodes = 0;
    std::vector<string_view> types;
    std::vector<std::string> sources;
  };
  // What the candidates that come closest to the pod have in place of a need.
  struct OtherValues {
    std::vector<std::string> values;
  };
  struct OtherPools {
    std::vector<std::string> names;  // Empty if no node has the label that names a pool.
  };
  struct Lacking {
    bool everywhere = false;  // Or else only on those candidates.
  };
  struct SmallerAmount {
    Quantity most;
  };
  struct OtherCounts {
    string_view family;
    int below = 0;
    int above = 0;
  };
  struct Untolerated {
    std::vector<const Taint*> taints;
  };
  using Instead = std::variant<std::monostate, OtherValues, OtherPools, Lacking, SmallerAmount,
                               OtherCounts, Untolerated>;
  // One of the fewest needs that together fit nowhere.
  struct Culprit {
    size_t need = 0;
    string_view arch;  // Of the types that it selects, if that is what is wrong with them.
    Instead instead;
  };
  struct Family {
    string_view name;
    string_view pool;  // Empty if its nodes are in none.
    bool operator<(const Family& other) const {
      return std::tie(name, pool) < std::tie(other.name, other.pool);
    }
  };
  // The line of a pool or NodePool that a need runs into.
  struct Limit {
    Origin origin;
    std::string source;
    std::vector<string_view> values;  // Empty unless it lists them.
  };

  // A rule of Karpenter's that keeps a NodePool from starting a node, at the line that sets it off.
  struct Remark {
    Origin origin;
    Reason reason;

    bool operator==(const Remark&) const = default;
  };
  // What keeps the pod from some nodes that meet its needs.
  struct Obstacle {
    using Cause = Reason::Kind;  // From kResource to kClaimInUse.
    struct Example {
      string_view node;
      Quantity capacity;                                         // Of the resource.
      std::vector<std::pair<string_view, string_view>> holders;  // Namespace and name.
    };

    Cause cause = Cause::kResource;
    std::string what;  // The resource, port, topology key or claim.
    size_t nodes = 0;
    std::vector<Example> examples;
  };
  using Crowding = std::vector<Obstacle>;
  // An amount that a node is taken to have room for: disk beyond the default, where nothing gives
  // the size, or so much cpu or memory that DaemonSets, of which none are known, might not fit.
  struct Assumption {
    std::string resource;
    Quantity wanted;
    Quantity known;  // The default disk, or what is allocatable.
  };
  using Assumptions = std::vector<Assumption>;

  Verdict verdict = Verdict::kImpossible;
  std::vector<bool> nodes;  // By index in the snapshot's machines.
  size_t node_count = 0;
  std::vector<Source> sources;
  std::vector<Rejection> rejections;    // Each node and type counts once, for its first reason.
  std::set<Reason> doubts;              // Why the verdict is no better than unknown.
  std::map<std::string, size_t> zones;  // Each zone that it can reach, with the nodes there.
  bool any_zone = false;                // Nothing known limits its zones.
  std::set<std::string> architectures;
  std::set<std::string> allowed_architectures;  // By a label, where the types do not tell.
  bool any_architecture = false;                // Nothing tells that of some candidate.
  std::set<std::string> operating_systems;
  std::vector<Culprit> conflict;
  std::vector<Limit> limits;
  std::vector<string_view> other_pools;  // The declared pools that would take it.
  std::set<Family> other_families;       // The cluster's, with a type that is large enough.
  // Labels that alone keep a NodePool from making a node, if none can make one.
  std::set<std::string> unprovided_labels;
  std::set<std::string> made_up_labels;  // Karpenter would give them a random value.
  std::vector<Remark> remarks;

  // All of the above is about the idle cluster, in which only DaemonSets' pods remain.
  Crowding crowding_idle;
  Crowding crowding_now;
  std::vector<bool> nodes_now;  // The part of `nodes` that has room now.
  bool must_wait = false;       // None has, and no other can be started.

  Assumptions assumptions;  // Of a possible pod, on the node that needs the fewest.
};

// Null stands for a pod that could not be matched.
inline Verdict VerdictOf(const Fit* fit) {
  return fit != nullptr ? fit->verdict : Verdict::kUnknown;
}

}  // namespace tronc
