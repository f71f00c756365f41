#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/documents.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

constexpr const char* kProjectSystem = R"(
cluster: west
docker_registry: registry.example.com
volumes: []
enable_tron_tsc: true
pool_node_affinities: {batch: {habitat: [a]}}
node_pools:
  gpu: {accelerator: nvidia, arch: amd64, taints: ['nvidia.com/gpu=true:NoSchedule'], runtime_class: nvidia}
  trn: {accelerator: neuron, instance_types: [trn1.32xlarge], scheduler_name: neuron}
  bare: {accelerator: neuron, instance_types: [trn1.32xlarge]}
)";

class OneAction : public testing::Test {
 protected:
  // The pod of an action with these keys. Absent if there is none.
  Node Pod(const std::string& keys) {
    const std::string job =
        "nightly: {node: paasta, schedule: daily, deploy_group: prod, "
        "actions: {own: {command: 'run {shortdate-1} {runid}', " +
        keys + "}}}";
    Inputs inputs{.soa_dir = "soa", .system_config = "system.yaml", .threads = 1};
    inputs.files = std::map<std::string, std::string>{{"system.yaml", kProjectSystem},
                                                      {"soa/pay_roll/tron-west.yaml", job}};
    const Result result = Project::Load(inputs).Compile(
        {.image = "example.com/pay:1",
         .run_number = 7,
         .run_time = std::chrono::sys_seconds(std::chrono::seconds(1772357400)),
         .run_suffix = "abc123"});
    EXPECT_EQ(result.failure, "");
    rules_.clear();
    for (const Diagnostic& diagnostic : result.diagnostics) rules_.push_back(diagnostic.rule);
    return result.documents.empty() ? Node() : docs_.Yaml(result.documents[0].text);
  }

  static Node Container(const Node& pod) {
    const Node& all = pod["spec"]["containers"];
    return all.empty() ? Node() : all.items()[0];
  }

  Documents docs_;
  std::vector<std::string> rules_;
};

TEST_F(OneAction, GetsItsNameCommandAndLimits) {
  const Node pod = Pod("cpus: 2, mem: 512, disk: 100");
  EXPECT_EQ(pod["metadata"]["name"].text(), "pay--roll.nightly.7.own.abc123");
  EXPECT_EQ(Container(pod)["args"], docs_.Yaml("[run 2026-02-28 pay_roll.nightly.7]"));
  EXPECT_EQ(Container(pod)["resources"]["limits"],
            docs_.Yaml("{cpu: '2', memory: 512Mi, ephemeral-storage: 100Mi}"));
}

TEST_F(OneAction, TurnsSecretReferencesIntoSecretKeys) {
  const Entry* env = Container(Pod("env: {TOKEN: SHARED_SECRET(site_token)}")).Find("env");
  ASSERT_NE(env, nullptr);
  std::vector<std::string> secrets;
  for (const Node& variable : env->value.items()) {
    if (variable["name"].text() == "TOKEN")
      secrets.emplace_back(variable["valueFrom"]["secretKeyRef"]["name"].text());
  }
  EXPECT_THAT(secrets, testing::ElementsAre("tron-secret-underscore-shared-site--token"));
}

TEST_F(OneAction, GetsPoolAffinitiesUnlessItWritesAZoneLabel) {
  for (const auto& [selectors, expected] : std::map<std::string, std::string>{
           {"yelp.com/habitat: [b]", "[{key: yelp.com/habitat, operator: In, values: [b]}]"},
           {"habitat: [a, b]",
            "[{key: yelp.com/habitat, operator: In, values: [a, b]}, "
            "{key: yelp.com/habitat, operator: In, values: [a]}]"}}) {
    const Node affinity =
        Pod("pool: batch, node_selectors: {" + selectors + "}")["spec"]["affinity"]["nodeAffinity"];
    EXPECT_EQ(affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"],
              docs_.Yaml("[{matchExpressions: " + expected + "}]"))
        << selectors;
  }
}

TEST_F(OneAction, GetsWhatItsPoolNeeds) {
  const Node pod = Pod("pool: gpu, gpus: 2");
  EXPECT_EQ(pod["spec"]["nodeSelector"],
            docs_.Yaml("{yelp.com/pool: gpu, kubernetes.io/arch: amd64}"));
  EXPECT_EQ(pod["spec"]["tolerations"],
            docs_.Yaml("[{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]"));
  EXPECT_EQ(pod["spec"]["runtimeClassName"].text(), "nvidia");
  EXPECT_EQ(PythonText(Container(pod)["resources"]["limits"]["nvidia.com/gpu"]), "2");
}

TEST_F(OneAction, NamesTheNeuronSchedulerForMoreThanOneButNotAll) {
  for (const auto& [request, scheduler] :
       std::map<std::string, std::string>{{"neuron_devices: 1", ""},
                                          {"neuron_devices: 4", "neuron"},
                                          {"neuron_devices: 16", ""},
                                          {"neuron_cores: 16", "neuron"},
                                          {"neuron_cores: 32", ""}}) {
    const Node pod = Pod("pool: trn, " + request);
    ASSERT_TRUE(pod.is_map()) << request;
    EXPECT_EQ(pod["spec"]["schedulerName"].text(), scheduler) << request;
  }
}

TEST_F(OneAction, ReportsDevicesThatItCannotHave) {
  for (const auto& [keys, rule] : std::map<std::string, std::string>{
           {"pool: trn, gpus: 1", "wrong-accelerator"},
           {"gpus: 1", "undeclared-pool"},
           {"pool: bare, neuron_devices: 4", "neuron-scheduler"},
           {"pool: trn, neuron_devices: 1, neuron_cores: 1", "conflicting-keys"}}) {
    Pod(keys);
    EXPECT_THAT(rules_, testing::Contains(rule)) << keys;
  }
}

}  // namespace
}  // namespace tronc
