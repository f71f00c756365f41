// Nodes that may exist: a set of possible values for each label, and the types that they can be.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/cluster/snapshot.h"
#include "compiler/fit/fit.h"
#include "compiler/fit/type_offer.h"
#include "compiler/fit/value_set.h"
#include "compiler/kube/pod_view.h"
#include "system_config/system_config.h"

namespace tronc {

struct NodeTemplate {
  enum class Kind : uint8_t {
    kPool,       // Declared. A label that it does not mention may be anything.
    kNodePool,   // A NodePool. Its nodes have no custom label that it does not mention.
    kElsewhere,  // Whatever there is outside the declared pools.
  };
  struct Label {
    ValueSet values;
    Origin origin;
  };

  // A label whose values come from the cloud or the node class.
  struct Provided {
    ValueSet all = ValueSet::Present();
    std::set<string_view> proven;
  };

  Kind kind = Kind::kElsewhere;
  std::string name;
  const Pool* pool = nullptr;
  std::map<string_view, Label> labels;
  std::vector<Taint> taints;
  std::vector<const InstanceType*> types;  // The known ones that its labels allow.
  std::optional<Reason> doubt;             // If set, it can never make a verdict "possible".

  // The rest is for a NodePool.
  const NodePool* node_pool = nullptr;
  Node node_class;
  Bounds disk;
  std::map<string_view, Provided> provided;
  std::map<const InstanceType*, TypeOffer> offers;
  std::optional<Fit::Remark> idle;  // Why it starts no node at all.
  bool knows_daemons = false;
  std::vector<Node> daemons;  // The pod templates of the DaemonSets that may run on its nodes.
};

struct TemplateFit {
  const NodeTemplate* candidate = nullptr;
  Verdict verdict = Verdict::kImpossible;
  std::map<string_view, ValueSet> labels;  // The offer's, narrowed by the pod's needs.
  std::vector<const InstanceType*> types;
  std::set<string_view> architectures;
  bool has_type_of_unknown_arch = false;
  std::set<Reason> doubts;
  const Need* obstacle = nullptr;  // What rules out the whole offer.
  std::map<const Need*, std::vector<string_view>> rejected_types;
  std::set<std::string> unprovided_labels;  // Set only if nothing else stands in the way.
  std::set<std::string> made_up_labels;
  std::vector<Fit::Remark> remarks;
  std::optional<Fit::Assumptions> assumptions;  // Set if some type fits.
};

NodeTemplate TemplateOfPool(const Pool& pool, const SystemConfig& system);
NodeTemplate TemplateOfNodePool(const NodePool& node_pool, const SystemConfig& system);
// The offers that count beside the snapshot's Nodes.
std::vector<NodeTemplate> MakeTemplates(const SystemConfig& system,
                                        const ClusterSnapshot& snapshot);

// Whether some node of the template has such a label. Unknown if nothing in it says.
Verdict AllowsLabel(const NodeTemplate& candidate, const Requirement& requirement);
Verdict AllowsLabel(const InstanceType& type, const Requirement& requirement);

// One single type has to meet every need at once.
TemplateFit MatchTemplate(const NodeTemplate& candidate, std::span<const Need* const> needs,
                          const PodView& pod, const SystemConfig& system);

}  // namespace tronc
