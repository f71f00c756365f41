#include "system_config/system_config.h"

#include <algorithm>

#include "schema/base/suggest.h"
#include "schema/kube/names.h"
#include "schema/kube/pod_patch.h"
#include "schema/shape/table.h"
#include "schema/tron/selectors.h"
#include "schema/tron/volume_shapes.h"
#include "system_config/addons.h"

namespace tronc {
namespace {

constexpr std::array<Node, 5> kZoneLabels = {kZoneLabel, "yelp.com/habitat", "yelp.com/eni_config",
                                             "karpenter.sh/nodepool",
                                             "topology.ebs.csi.aws.com/zone"};

Shape PoolLimitShape() {
  using namespace shapes;
  return Object({{"max_cpus", Number(), "An action's `cpus` must be below this."},
                 {"recommended_pool", String(),
                  "The pool to suggest for an action that is over the limit."}})
      .Open();
}

constexpr Pattern kVersion{R"(^v?1\.[0-9])",
                           [](string_view text) {
                             text.remove_prefix(text.substr(0, 1) == "v" ? 1 : 0);
                             return text.size() > 2 && text.substr(0, 2) == "1." &&
                                    text[2] >= '0' && text[2] <= '9';
                           },
                           "a version such as \"1.35\""};

// NOLINTNEXTLINE(readability-function-size): a table, with a row for each key.
const Table<SystemConfig>& SystemTable() {
  using namespace shapes;
  using S = SystemConfig;
  static const Table<S> kTable(
      {
          {&S::profile, "profile", OneOf({"paasta", "kubernetes"}),
           "`kubernetes` leaves out PaaSTA's labels, variables and policy.", DefaultTo("paasta")},
          {&S::kube_namespace, "namespace", String().Matching(kDnsLabel),
           "The namespace of every object, unless a flag or `.tronc.ini` names one.",
           DefaultTo("tron")},
          {&S::pod_security, "pod_security", OneOf({"baseline", "restricted"}),
           "The Pod Security Standard that pods are checked against. `restricted` also gives pods "
           "the securityContext that it requires."},
          {&S::argo_executor_limits, "argo_executor_limits",
           Object({{"cpu", String()}, {"memory", String()}}),
           "For each of the containers that Argo adds to a pod. They are `100m` and `256Mi` unless "
           "set."},
          {&S::cluster, "cluster", String(), "The cluster to compile when `--cluster` names none."},
          {&S::docker_registry, "docker_registry", String(),
           "The prefix of images, for a service that has no registry of its own."},
          {&S::volumes, "volumes", ListOf(HostVolumeShape()), "Host paths that every pod mounts."},
          {&S::enable_tron_tsc, "enable_tron_tsc", Bool(),
           "Turns on the zone spread constraint and `pool_node_affinities`.", DefaultTo(false)},
          {&S::pool_node_affinities, "pool_node_affinities", MapOf(LooseSelectorsShape().OrNull()),
           "For each pool, `node_selectors` for its actions that name no zone."},
          {&S::default_pool, "tron_default_pool_override", String(),
           "The pool of actions that name none. The `kubernetes` profile has no default.",
           DefaultTo("default")},
          {&S::cluster_overrides, "tron_k8s_cluster_overrides", MapOf(String().OrNull()),
           "For each cluster, the one where its pods run."},
          {&S::enable_cost_owner_label, "enable_cost_owner_label", Bool(),
           "Adds the label `yelp.com/cost_owner`.", DefaultTo(false)},
          {&S::token_settings, "service_auth_token_settings", TokenVolumeShape(),
           "A token volume for the services in `authenticating.yaml`."},
          {&S::clusters, "clusters", Strings(),
           "The clusters whose secrets, pool limits and instance names `validate` checks."},
          {&S::vault_cluster_map, "vault_cluster_map", MapOf(String()),
           "For each cluster, its environment in secret files."},
          {&S::pool_limits, "pool_limits", MapOf(MapOf(PoolLimitShape())),
           "Limits on an action's size, by cluster and then by pool."},
          {&S::spark_cluster_aliases, "eks_cluster_aliases", MapOf(String().OrNull()),
           "For each cluster, the one where its Spark executors run."},
          {&S::kube_clusters, "kube_clusters",
           MapOf(Object({{"server", String().OrNull(), "The Spark master."}}).Open().OrNull()),
           "For each cluster, its API server."},
          {&S::allowed_pools, "allowed_pools", MapOf(Strings().OrNull()),
           "For each cluster, the only pools that Spark executors may use."},
          {&S::spark_run_config, "spark_run_config",
           Object({{"default_spark_driver_iam_role", String().OrNull(),
                    "The role of a Spark action that names none."}})
               .Open(),
           "PaaSTA's settings for Spark."},
          {&S::spark_driver_pool, "default_spark_driver_pool_override", String(),
           "The pool of every Spark driver. The `kubernetes` profile has no default.",
           DefaultTo("stable")},
          {&S::spark_kubeconfig, "spark_kubeconfig", String(),
           "The path of the Spark driver's kubeconfig on its node.",
           DefaultTo("/etc/kubernetes/spark.conf")},
          {&S::spark_driver_env, "default_spark_driver_env", MapOf(String()),
           "Variables for every Spark driver."},
          {&S::spark_keys, "spark", SparkKeysShape(), "How Spark drivers start their executors."},
          {&S::node_pools, "node_pools", PoolsShape(), "Describes the nodes of each pool."},
          {&S::pool_label, "pool_label", String().Matching(kLabelKey),
           "The node label that names a pool. The `kubernetes` profile has "
           "`karpenter.sh/nodepool`.",
           DefaultTo("yelp.com/pool")},
          {&S::zone_labels, "zone_labels", Strings(),
           "The keys of `node_selectors` that switch off `pool_node_affinities`.",
           DefaultTo(Node::List(kZoneLabels))},
          {&S::instance_type_specs, "instance_type_specs", InstanceTypes::SpecsShape(),
           "Adds to or corrects the built-in table of instance types."},
          {&S::extended_resource_toleration, "extended_resource_toleration", Bool(),
           "Whether the cluster lets a pod tolerate the taint of a device that it requests, as "
           "EKS, GKE and AKS do. If it is not set, a verdict that depends on it is unknown."},
          {&S::pod, "pod", PodPatchShape(), kPodPatchDescription},
          {&S::kubernetes_version, "kubernetes_version", String().Matching(kVersion),
           "The cluster's version, in quotes, such as `\"1.35\"`.",
           "that of the snapshot's newest Node, else 1.34"},
          {&S::defaults, "defaults", MapOf(Any()),
           "Job and action keys for the whole tree, under the `kubernetes` profile."},
          {&S::images, "images", MapOf(String()),
           "For an image's name, the reference that replaces it in any container, under the "
           "`kubernetes` profile."},
          {&S::addons, "addons", AddonsShape(), "Settings for `tronc pools render`."},
      },
      /*open=*/true);
  return kTable;
}

// Returns whether any key was a near miss of `enable_tron_tsc`.
bool ReportMisspeltKeys(const Node& merged, Findings& findings) {
  bool meant_tsc = false;
  for (const auto& [key, value] : merged.entries()) {
    if (SystemConfigShape().FindField(key.text()) != nullptr) continue;
    Speller speller(key.text(), 2);
    for (const Field& field : SystemConfigShape().fields) speller.Consider(field.key);
    if (!speller.Suggestion()) continue;
    findings
        .Report(Rule::kSystemKeyMisspelt, key.origin(), "the system config key ", Quote(key.text()),
                " has no effect on tronc")
        .Suggest(speller.Suggestion());
    meant_tsc = meant_tsc || speller.best() == "enable_tron_tsc";
  }
  return meant_tsc;
}

void ReportUnsetKeys(const Node& merged, Findings& findings) {
  const bool meant_tsc = ReportMisspeltKeys(merged, findings);
  if (merged["enable_tron_tsc"].absent() && !meant_tsc) {
    findings
        .Report(
            Rule::kTscUnset, merged.KeyOrigin("pool_node_affinities").Or({merged.origin().file}),
            "enable_tron_tsc is not set: tronc takes it as off, and PaaSTA 1.8.1 and later as on")
        .Help("set it to true or false in the system config");
  }
  // These keys mean nothing except to PaaSTA, which cannot run without `volumes`.
  const Origin paasta = merged.KeyOrigin("vault_cluster_map").Or(merged.KeyOrigin("clusters"));
  if (merged["volumes"].absent() && paasta) {
    findings
        .Report(Rule::kSystemKeyMissing, {paasta.file}, "PaaSTA needs volumes in its system config")
        .Help("add \"volumes\": []");
  }
}

void ReadAffinities(SystemConfig& system, Arena& arena, Findings& findings) {
  for (const auto& [pool, selectors] : system.pool_node_affinities.entries()) {
    std::vector<Requirement>& requirements = system.affinities[pool.text()];
    for (const Entry& selector : selectors.entries()) {
      if (selector.value.is_string() || selector.value.empty()) {
        findings
            .Report(Rule::kSelectorDropped, selector.key.origin(), "this selector of the pool ",
                    Quote(pool.text()), " is dropped, because it is ",
                    selector.value.is_string() ? "a plain string" : "empty")
            .Loses()
            .Help("write a list of values: [",
                  selector.value.is_string() ? Quote(selector.value.text()) : "a, b", "]");
      }
      if (const auto read = ReadRequirements(selector, system.conventions().aliases, arena,
                                             findings, /*loose=*/true)) {
        requirements.insert(requirements.end(), read->begin(), read->end());
      } else {
        system.faulty_pools.insert(pool.text());
      }
    }
  }
}

// A fault in one pool says nothing about the others.
void FindFaultyPools(const Node& merged, SystemConfig& system) {
  for (const Pool& pool : system.pools) {
    if (!pool.valid) system.faulty_pools.insert(pool.name.text());
  }
  for (const auto& [key, kept] : {std::pair("node_pools", system.node_pools),
                                  std::pair("pool_node_affinities", system.pool_node_affinities)}) {
    if (kept.intact()) continue;
    for (const Entry& written : merged[key].entries()) {
      const Node& pool = kept[written.key.text()];
      if (pool.absent() || !pool.intact()) system.faulty_pools.insert(written.key.text());
    }
  }
  system.placement_intact = merged.intact() && !system.node_pools.invalid() &&
                            !system.pool_node_affinities.invalid() && system.pool_label.intact() &&
                            system.profile.intact() && system.enable_tron_tsc.intact() &&
                            system.zone_labels.intact() && system.instance_type_specs.intact();
}

// PaaSTA only looks names up in these maps, so it never sees a comment, and a null is no entry.
Node WithoutUnusedEntries(const Node& map, int depth, Arena& arena) {
  if (depth == 0 || !map.is_map()) return map;
  std::vector<Entry> kept;
  for (const auto& [key, value] : map.entries()) {
    const bool comment = key.text().find_first_of("_#/") == 0;
    if (!comment && !value.is_null())
      kept.push_back({key, WithoutUnusedEntries(value, depth - 1, arena)});
  }
  return arena.Map(kept).At(map.origin()).Partial(!map.intact());
}

// How many levels of a setting are such maps.
int LookupDepth(string_view key) {
  if (key == "pool_limits") return 3;
  const bool by_name = key == "pool_node_affinities" || key == "vault_cluster_map" ||
                       key == "tron_k8s_cluster_overrides";
  return by_name ? 1 : 0;
}

// PaaSTA takes a null, or an empty token setting, as no setting at all.
Node WithoutBlanks(const Node& merged, Arena& arena) {
  std::vector<Entry> kept;
  for (const auto& [key, value] : merged.entries()) {
    const bool no_token =
        key.text() == "service_auth_token_settings" && value.is_map() && value.empty();
    if (!value.is_null() && !no_token)
      kept.push_back({key, WithoutUnusedEntries(value, LookupDepth(key.text()), arena)});
  }
  return arena.Map(kept).At(merged.origin()).Partial(!merged.intact());
}

}  // namespace

const Pool* SystemConfig::FindPool(string_view name) const {
  const auto found = pool_indexes.find(name);
  return found != pool_indexes.end() ? &pools[found->second] : nullptr;
}

string_view SystemConfig::ComputeCluster(string_view name) const {
  return cluster_overrides[name].UnlessEmpty().Or(name).text();
}

const Shape& SystemConfigShape() { return SystemTable().shape(); }

SystemConfig ReadSystemConfig(const Node& merged, bool found, Arena& arena, Findings& findings) {
  SystemConfig system{.origin = {found ? merged.origin().file : nullptr}};
  if (found && merged.intact()) {
    ReportUnsetKeys(merged, findings);
  } else {
    ReportMisspeltKeys(merged, findings);
  }
  const Node settings = WithoutBlanks(merged, arena);
  const Node conformed =
      Conform({"the system config", settings}, SystemConfigShape(), arena, findings);
  SystemTable().Fill(conformed, system);
  for (const auto& [key, value] : system.conventions().defaults) {
    if (conformed[key.text()].absent()) system.*SystemTable().FindRow(key.text())->member = value;
  }
  system.instance_types.Extend(system.instance_type_specs, findings);
  system.pools = ReadPools(system.node_pools, system.instance_types, findings);
  for (size_t i = 0; i < system.pools.size(); ++i)
    system.pool_indexes.emplace(system.pools[i].name.text(), i);
  ReadAffinities(system, arena, findings);
  FindFaultyPools(settings, system);
  system.intact = conformed.intact() && system.placement_intact && system.faulty_pools.empty();
  return system;
}

}  // namespace tronc
