// The `taint-policy` add-on: Kyverno policies that put a pool's taints back on its nodes.
//
// `spec.taints` is an atomic list, which a merge would replace, so each taint is appended by a JSON
// patch. Keys, values and pool names have been checked as labels, so none needs escaping.
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "compiler/pools/addons.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// So that nodes can still join the cluster while Kyverno is down.
constexpr string_view kPolicyOnFailure = "Ignore";

constexpr string_view kPolicyRoleComment =
    "Lets Kyverno's background controller update nodes. Kyverno checks for this right when it\n"
    "admits a policy, so the role has the earlier sync wave.";

constexpr string_view kPolicyHelmComment =
    "Kyverno skips nodes unless its Helm chart has this value:\n"
    "  config.resourceFiltersExclude: ['[Node,*,*]']\n"
    "It ignores the kubelet's own requests, so this only repairs: nodes must start tainted.";

enum class PolicyNodes { kAdmitted, kExisting };

Node PolicyMetadata(const Node& name, string_view wave, Arena& arena) {
  return AddonMetadata(name, {}, arena.Map({{"argocd.argoproj.io/sync-wave", wave}}), arena);
}

Node PolicyRole(Arena& arena) {
  const Node metadata = PolicyMetadata("tronc-taint-policy", "-1", arena);
  const Node labels = arena.With(metadata["labels"],
                                 {{"rbac.kyverno.io/aggregate-to-background-controller", "true"}});
  const Node rule = arena.Map({{"apiGroups", arena.List({""})},
                               {"resources", arena.List({"nodes"})},
                               {"verbs", arena.List({"get", "list", "watch", "update"})}});
  return arena.Map({{"apiVersion", "rbac.authorization.k8s.io/v1"},
                    {"kind", "ClusterRole"},
                    {"metadata", arena.With(metadata, {{"labels", labels}})},
                    {"rules", arena.List({rule})}});
}

// Reads the same as JSON and as CEL.
std::string PolicyTaintLiteral(const Taint& taint) {
  const std::string value =
      taint.value.empty() ? "" : absl::StrCat(R"("value": ")", taint.value, R"(", )");
  return absl::StrCat(R"({"key": ")", taint.key, R"(", )", value, R"("effect": ")", taint.effect,
                      R"("})");
}

std::string PolicyHasTaint(const Taint& taint) {
  return absl::StrCat(R"(object.spec.taints.exists(t, t.key == ")", taint.key,
                      R"(" && t.effect == ")", taint.effect, R"("))");
}

Node PolicyConditions(const Pool& pool, string_view label, Arena& arena) {
  const Node in_pool = arena.Text(R"(has(object.metadata.labels) && ")", label,
                                  R"(" in object.metadata.labels && object.metadata.labels[")",
                                  label, R"("] == ")", pool.name.text(), R"(")");
  std::vector<std::string> complete = {"has(object.spec)", "has(object.spec.taints)"};
  for (const Taint& taint : pool.taints) complete.push_back(PolicyHasTaint(taint));
  const Node incomplete = arena.Text("!(", absl::StrJoin(complete, " && "), ")");
  return arena.List({arena.Map({{"name", "in-pool"}, {"expression", in_pool}}),
                     arena.Map({{"name", "lacks-a-taint"}, {"expression", incomplete}})});
}

Node PolicyAddUnless(string_view present, string_view path, string_view value, Arena& arena) {
  const Node expression = arena.Text(present, R"( ? [] : [JSONPatch{op: "add", path: ")", path,
                                     R"(", value: )", value, "}]");
  return arena.Map(
      {{"patchType", "JSONPatch"}, {"jsonPatch", arena.Map({{"expression", expression}})}});
}

// Each mutation sees the result of the one before.
Node PolicyMutations(const Pool& pool, Arena& arena) {
  std::vector<Node> mutations = {
      PolicyAddUnless("has(object.spec)", "/spec", "{}", arena),
      PolicyAddUnless("has(object.spec.taints)", "/spec/taints", "[]", arena)};
  for (const Taint& taint : pool.taints) {
    mutations.push_back(
        PolicyAddUnless(PolicyHasTaint(taint), "/spec/taints/-", PolicyTaintLiteral(taint), arena));
  }
  return arena.List(mutations);
}

Node MutatingPolicySpec(const Pool& pool, string_view label, PolicyNodes nodes, Arena& arena) {
  const auto enabled = [&](bool value) { return arena.Map({{"enabled", value}}); };
  const Node evaluation = arena.Map({{"admission", enabled(nodes == PolicyNodes::kAdmitted)},
                                     {"background", enabled(true)},
                                     {"mutateExisting", enabled(nodes == PolicyNodes::kExisting)}});
  const Node resources = arena.Map({{"apiGroups", arena.List({""})},
                                    {"apiVersions", arena.List({"v1"})},
                                    {"operations", arena.List({"CREATE", "UPDATE"})},
                                    {"resources", arena.List({"nodes"})}});
  return arena.Map({{"failurePolicy", kPolicyOnFailure},
                    {"evaluation", evaluation},
                    {"matchConstraints", arena.Map({{"resourceRules", arena.List({resources})}})},
                    {"matchConditions", PolicyConditions(pool, label, arena)},
                    {"mutations", PolicyMutations(pool, arena)}});
}

// `node` is the JMESPath variable that holds the node.
Node ClusterPolicyLacks(string_view node, const Taint& taint, Arena& arena) {
  const Node count = arena.Text("{{ length((", node, ".spec.taints || `[]`)[?key == '", taint.key,
                                "' && effect == '", taint.effect, "']) }}");
  return arena.Map(
      {{"all", arena.List({arena.Map({{"key", count}, {"operator", "Equals"}, {"value", 0}})})}});
}

Node ClusterPolicyMutation(const Taint& taint, PolicyNodes nodes, Arena& arena) {
  // Kyverno creates what is missing of the path.
  const Node patch = arena.Text(R"([{"op": "add", "path": "/spec/taints/-", "value": )",
                                PolicyTaintLiteral(taint), "}]");
  if (nodes == PolicyNodes::kAdmitted) return arena.Map({{"patchesJson6902", patch}});
  // A target without a name would be every node, whatever its pool.
  const Node target = arena.Map({{"apiVersion", "v1"},
                                 {"kind", "Node"},
                                 {"name", "{{ request.object.metadata.name }}"},
                                 {"preconditions", ClusterPolicyLacks("target", taint, arena)}});
  return arena.Map({{"mutateExistingOnPolicyUpdate", true},
                    {"targets", arena.List({target})},
                    {"patchesJson6902", patch}});
}

Node ClusterPolicySpec(const Pool& pool, string_view label, PolicyNodes nodes, Arena& arena) {
  const Node selector = arena.Map({{"matchLabels", arena.Map({{label, pool.name}})}});
  const Node resources = arena.Map({{"kinds", arena.List({"Node"})}, {"selector", selector}});
  const Node match = arena.Map({{"any", arena.List({arena.Map({{"resources", resources}})})}});
  int number = 0;
  const Node rules = arena.ListOf(pool.taints, [&](const Taint& taint) {
    return arena.Map({{"name", arena.Text("taint-", ++number)},
                      {"skipBackgroundRequests", true},
                      {"match", match},
                      {"preconditions", ClusterPolicyLacks("request.object", taint, arena)},
                      {"mutate", ClusterPolicyMutation(taint, nodes, arena)}});
  });
  return arena.Map({{"admission", true},
                    {"background", true},
                    {"emitWarning", false},
                    {"validationFailureAction", "Audit"},
                    {"webhookConfiguration", arena.Map({{"failurePolicy", kPolicyOnFailure}})},
                    {"rules", rules}});
}

std::string PolicyName(const Pool& pool, PolicyNodes nodes,
                       absl::flat_hash_set<std::string>& taken) {
  const string_view start =
      nodes == PolicyNodes::kAdmitted ? "tronc-taint-new-" : "tronc-taint-existing-";
  std::string name = ToDnsLabel(absl::StrCat(start, pool.name.text()));
  // One pool may be called just what another's name was turned into.
  while (!taken.insert(name).second) name = ToDnsLabel(absl::StrCat(name, "-"));
  return name;
}

std::string PolicyComment(const Pool& pool, PolicyNodes nodes) {
  const string_view which =
      nodes == PolicyNodes::kAdmitted ? "as they are created or updated" : "that exist already";
  return absl::StrCat("Adds the missing taints of pool ", pool.name.text(), " to its nodes ", which,
                      ".\n", kPolicyHelmComment);
}

Node PolicyObject(const Pool& pool, PolicyNodes nodes, string_view name,
                  const Rendering& rendering) {
  Arena& arena = rendering.arena;
  const bool legacy = rendering.settings["kind"].text() == "ClusterPolicy";
  const auto spec = legacy ? ClusterPolicySpec : MutatingPolicySpec;
  return arena.Map({{"apiVersion", legacy ? "kyverno.io/v1" : "policies.kyverno.io/v1"},
                    {"kind", legacy ? "ClusterPolicy" : "MutatingPolicy"},
                    {"metadata", PolicyMetadata(arena.Text(name), "0", arena)},
                    {"spec", spec(pool, rendering.system.pool_label.text(), nodes, arena)}});
}

}  // namespace

void RenderTaintPolicy(const Rendering& rendering) {
  absl::flat_hash_set<std::string> names;
  for (const Pool& pool : rendering.system.pools) {
    if (pool.taints.empty()) continue;
    if (names.empty())
      rendering.objects.push_back({PolicyRole(rendering.arena), std::string(kPolicyRoleComment)});
    // Two policies, because Kyverno's CLI cannot apply one that also changes existing resources.
    for (const PolicyNodes nodes : {PolicyNodes::kAdmitted, PolicyNodes::kExisting}) {
      const std::string name = PolicyName(pool, nodes, names);
      rendering.objects.push_back(
          {PolicyObject(pool, nodes, name, rendering), PolicyComment(pool, nodes)});
    }
  }
}

}  // namespace tronc
