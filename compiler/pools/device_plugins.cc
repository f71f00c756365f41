// The NVIDIA and Neuron device plugins, on exactly the pools that have those devices.
#include <set>

#include "compiler/pools/daemon_set.h"
#include "schema/kube/names.h"
#include "schema/text.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

class Plugin {
 public:
  Plugin(string_view accelerator, const Rendering& rendering)
      : rendering_(rendering),
        arena_(rendering.arena),
        settings_(rendering.settings[accelerator]),
        name_(arena_.Text(accelerator, "-device-plugin")) {
    for (const Pool& pool : rendering.system.pools) {
      if (pool.accelerator.text() == accelerator && !settings_["enabled"].is_false())
        pools_.push_back(&pool);
    }
  }

  void RenderNvidia() const {
    if (pools_.empty()) return;
    std::set<string_view> classes;
    for (const Pool* pool : pools_) {
      if (!pool->runtime_class.has_value() || !classes.insert(pool->runtime_class.text()).second)
        continue;
      Add("node.k8s.io/v1", "RuntimeClass", pool->runtime_class, {{"handler", "nvidia"}},
          "Gives a container the GPUs where nvidia is not the default runtime.");
    }
    Deploy("nvcr.io/nvidia/k8s-device-plugin:v0.20.0",
           {.runtime_class = classes.empty() ? Node() : Node(*classes.begin()),
            .host_paths = {{"device-plugins", kPluginSocketDirectory}}});
  }

  void RenderNeuron() const {
    if (pools_.empty()) return;
    RenderNeuronRights();
    const Node node_name = arena_.Map({{"fieldRef", arena_.Map({{"fieldPath", "spec.nodeName"}})}});
    Deploy("public.ecr.aws/neuron/neuron-device-plugin:2.22.4.0",
           {.service_account = name_,
            .tolerations =
                arena_.List({arena_.Map({{"key", "CriticalAddonsOnly"}, {"operator", "Exists"}})}),
            .env = arena_.List(
                {arena_.Map({{"name", "KUBECONFIG"}, {"value", "/etc/kubernetes/kubelet.conf"}}),
                 arena_.Map({{"name", "NODE_NAME"}, {"valueFrom", node_name}})}),
            .host_paths = {{"device-plugins", kPluginSocketDirectory}, {"run", "/run"}}});
  }

 private:
  struct Particulars {
    Node service_account;
    Node runtime_class;
    Node tolerations;
    Node env;
    std::vector<Entry> host_paths;  // By the volume's name.
  };

  Node Namespace() const {
    return settings_["namespace"].Or(rendering_.settings["namespace"]).Or("kube-system");
  }

  void Add(const char* version, string_view kind, const Node& name,
           std::initializer_list<Entry> rest, std::string comment) const {
    std::vector<Entry> entries = {
        {"apiVersion", version},
        {"kind", kind},
        {"metadata",
         AddonMetadata(name, kind == "ServiceAccount" ? Namespace() : Node(), {}, arena_)}};
    entries.insert(entries.end(), rest);
    rendering_.objects.push_back({arena_.Map(entries), std::move(comment)});
  }

  void RenderNeuronRights() const {
    constexpr const char* kRbac = "rbac.authorization.k8s.io/v1";
    const auto rule = [&](const char* resource, std::initializer_list<Node> verbs) {
      return arena_.Map({{"apiGroups", arena_.List({""})},
                         {"resources", arena_.List({resource})},
                         {"verbs", arena_.List(verbs)}});
    };
    Add("v1", "ServiceAccount", name_, {}, "The identity of the Neuron device plugin.");
    Add(kRbac, "ClusterRole", name_,
        {{"rules",
          arena_.List({rule("nodes", {"get", "list", "watch"}), rule("events", {"create", "patch"}),
                       rule("pods", {"get", "list", "watch", "update", "patch"}),
                       rule("nodes/status", {"patch", "update"})})}},
        "The plugin records on pods and nodes which devices it has handed out.");
    const Node subject =
        arena_.Map({{"kind", "ServiceAccount"}, {"name", name_}, {"namespace", Namespace()}});
    Add(kRbac, "ClusterRoleBinding", name_,
        {{"roleRef", arena_.Map({{"apiGroup", "rbac.authorization.k8s.io"},
                                 {"kind", "ClusterRole"},
                                 {"name", name_}})},
         {"subjects", arena_.List({subject})}},
        "");
  }

  // A node needs to match only one term, so the pools that list no types get a term of their own.
  Node Affinity() const {
    std::set<string_view> types;
    std::set<string_view> untyped;
    for (const Pool* pool : pools_) {
      for (const Node& type : pool->instance_types.items()) types.insert(type.text());
      if (pool->instance_types.empty()) untyped.insert(pool->name.text());
    }
    const auto term = [&](const Node& key, const std::set<string_view>& values) {
      const Requirement one{key, Operator::kIn, arena_.Strings(values)};
      return values.empty() ? Node() : BuildTerm(std::span(&one, 1), arena_);
    };
    const Node terms =
        arena_.List({term(kInstanceTypeLabel, types), term(rendering_.system.pool_label, untyped)});
    return BuildNodeAffinity(terms, {}, arena_);
  }

  void Deploy(const char* default_image, const Particulars& own) const {
    std::vector<Taint> taints;
    std::vector<std::string> names;
    for (const Pool* pool : pools_) {
      taints.insert(taints.end(), pool->taints.begin(), pool->taints.end());
      names.push_back(Quote(pool->name.text()));
    }
    const auto mount = [&](const Entry& path) {
      return arena_.Map({{"name", path.key}, {"mountPath", path.value}});
    };
    const auto volume = [&](const Entry& path) {
      return arena_.Map({{"name", path.key}, {"hostPath", arena_.Map({{"path", path.value}})}});
    };
    const Node container = arena_.Map({
        {"name", name_},
        {"image", settings_["image"].Or(default_image)},
        {"env", own.env},
        {"securityContext",
         arena_.Map({{"allowPrivilegeEscalation", false},
                     {"capabilities", arena_.Map({{"drop", arena_.List({"ALL"})}})}})},
        {"volumeMounts", arena_.ListOf(own.host_paths, mount)},
    });
    const Node spec = arena_.Map({
        {"serviceAccountName", own.service_account},
        {"priorityClassName", "system-node-critical"},
        {"runtimeClassName", own.runtime_class},
        {"affinity", Affinity()},
        {"tolerations", TolerateAll(taints,
                                    {own.tolerations, rendering_.settings["tolerations"],
                                     settings_["tolerations"]},
                                    arena_)},
        {"containers", arena_.List({container})},
        {"volumes", arena_.ListOf(own.host_paths, volume)},
    });
    AddDaemonSet(name_, Namespace(), spec,
                 absl::StrCat("Advertises the devices of the ",
                              names.size() > 1 ? "pools " : "pool ", JoinWords(names), "."),
                 rendering_);
  }

  const Rendering& rendering_;
  Arena& arena_;
  const Node& settings_;
  Node name_;
  std::vector<const Pool*> pools_;
};

}  // namespace

void RenderDevicePlugins(const Rendering& rendering) {
  Plugin(kNvidia, rendering).RenderNvidia();
  Plugin(kNeuron, rendering).RenderNeuron();
}

}  // namespace tronc
