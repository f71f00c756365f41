// The NVIDIA and Neuron device plugins, on exactly the pools and NodePools that have those devices.
#include <set>

#include "compiler/addons/daemon_set.h"
#include "compiler/addons/template.h"
#include "compiler/fit/node_pool_roles.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

constexpr string_view kPluginYaml =
#include "compiler/addons/device_plugins.yaml.inc"
    ;

class Plugin {
 public:
  Plugin(string_view accelerator, const Template& yaml, const Rendering& rendering)
      : rendering_(rendering),
        accelerator_(accelerator),
        yaml_(yaml),
        arena_(rendering.arena),
        settings_(rendering.settings[accelerator]),
        name_(arena_.Text(accelerator, "-device-plugin")),
        namespace_(settings_["namespace"].Or(rendering.settings["namespace"]).Or("kube-system")) {
    if (settings_["enabled"].is_false()) return;
    for (const Pool& pool : rendering.system.pools) {
      if (pool.accelerator.text() == accelerator) pools_.push_back(&pool);
    }
    for (const NodePool& node_pool : rendering.snapshot.node_pools) {
      NodeTemplate maker = TemplateOfNodePool(node_pool, rendering.system);
      if (NeedsPlugin(maker, accelerator, rendering.system)) makers_.push_back(std::move(maker));
    }
  }

  void RenderNvidia() const {
    if (pools_.empty() && makers_.empty()) return;
    std::set<string_view> classes;
    for (const Pool* pool : pools_) {
      if (!pool->runtime_class.has_value() || !classes.insert(pool->runtime_class.text()).second)
        continue;
      Add("nvidia_runtime_class", pool->runtime_class,
          "Gives a container the GPUs where nvidia is not the default runtime.");
    }
    Deploy(yaml_.Fill("nvidia_pod",
                      {{"name", name_},
                       {"image", settings_["image"].Or("nvcr.io/nvidia/k8s-device-plugin:v0.20.0")},
                       {"runtime_class", classes.empty() ? Node() : Node(*classes.begin())},
                       {"affinity", Affinity()},
                       {"tolerations", Tolerations({})}}));
  }

  void RenderNeuron() const {
    if (pools_.empty() && makers_.empty()) return;
    Add("neuron_account", name_, "The identity of the Neuron device plugin.");
    Add("neuron_role", name_,
        "The plugin records on pods and nodes which devices it has handed out.");
    Add("neuron_binding", name_, "");
    Deploy(yaml_.Fill(
        "neuron_pod",
        {{"name", name_},
         {"image", settings_["image"].Or("public.ecr.aws/neuron/neuron-device-plugin:2.32.0.0")},
         {"affinity", Affinity()},
         {"tolerations", Tolerations(yaml_.Fill("neuron_tolerations"))}}));
  }

 private:
  void Add(string_view part, const Node& name, std::string comment) const {
    rendering_.objects.push_back(
        {yaml_.Fill(part, {{"name", name}, {"namespace", namespace_}}), std::move(comment)});
  }

  // A node needs to match only one term, so the pools that list no types get a term of their own.
  Node Affinity() const {
    std::set<string_view> types;
    std::set<string_view> untyped;
    for (const Pool* pool : pools_) {
      for (const Node& type : pool->instance_types.items()) types.insert(type.text());
      if (pool->instance_types.empty()) untyped.insert(pool->name.text());
    }
    for (const NodeTemplate& maker : makers_) {
      const std::vector<string_view> made = PoolsMadeBy(maker, rendering_.system);
      if (made.size() == 1 && untyped.contains(made[0])) continue;
      for (const InstanceType* type : maker.types) {
        if (type->accelerator == accelerator_) types.insert(type->name);
      }
    }
    const auto term = [&](const Node& key, const std::set<string_view>& values) {
      const Requirement one{key, Operator::kIn, arena_.Strings(values)};
      return values.empty() ? Node() : BuildTerm(std::span(&one, 1), arena_);
    };
    const Node terms =
        arena_.List({term(kInstanceTypeLabel, types), term(rendering_.system.pool_label, untyped)});
    return BuildNodeAffinity(terms, {}, arena_);
  }

  Node Tolerations(const Node& own) const {
    std::vector<Taint> taints;
    for (const Pool* pool : pools_)
      taints.insert(taints.end(), pool->taints.begin(), pool->taints.end());
    for (const NodeTemplate& maker : makers_)
      taints.insert(taints.end(), maker.taints.begin(), maker.taints.end());
    return TolerateAll(std::move(taints),
                       {own, rendering_.settings["tolerations"], settings_["tolerations"]}, arena_);
  }

  void Deploy(const Node& pod) const {
    std::vector<std::string> names;
    names.reserve(pools_.size());
    for (const Pool* pool : pools_) names.push_back(Quote(pool->name.text()));
    std::vector<std::string> served;
    if (!names.empty())
      served.push_back((names.size() > 1 ? "the pools " : "the pool ") + JoinWords(names));
    for (const NodeTemplate& maker : makers_) served.push_back(maker.name);
    AddDaemonSet(name_, namespace_, pod,
                 absl::StrCat("Advertises the devices of ", JoinWords(served), "."), rendering_);
  }

  const Rendering& rendering_;
  string_view accelerator_;
  const Template& yaml_;
  Arena& arena_;
  const Node& settings_;
  Node name_;
  Node namespace_;
  std::vector<const Pool*> pools_;
  std::vector<NodeTemplate> makers_;
};

}  // namespace

void RenderDevicePlugins(const Rendering& rendering) {
  const Template yaml(kPluginYaml, rendering.arena);
  Plugin(kNvidia, yaml, rendering).RenderNvidia();
  Plugin(kNeuron, yaml, rendering).RenderNeuron();
}

}  // namespace tronc
