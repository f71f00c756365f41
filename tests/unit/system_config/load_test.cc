#include "system_config/load.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

SystemConfig LoadEtc(Documents& docs, const std::map<std::string, std::string>& files,
                     const std::vector<std::string>& overrides = {}) {
  return LoadSystemConfig(MemoryFiles(files), "etc", overrides, docs.sources, docs.arena,
                          docs.findings)
      .value();
}

TEST(SystemConfig, MergesFilesDeeply) {
  Documents docs;
  const SystemConfig config = LoadEtc(
      docs, {{"etc/a.json", R"({"node_pools": {"arm": {"arch": "arm64"}}})"},
             {"etc/b.json", R"({"node_pools": {"arm": {"taints": ["slow:NoSchedule"]}}})"}});
  const Pool* pool = config.FindPool("arm");
  ASSERT_NE(pool, nullptr);
  EXPECT_EQ(pool->arch.text(), "arm64");
  ASSERT_EQ(pool->taints.size(), 1);
  EXPECT_EQ(pool->taints[0].key, "slow");
}

TEST(SystemConfig, OverridesAreJsonOrElseText) {
  Documents docs;
  const SystemConfig config = LoadEtc(docs, {{"etc/a.json", R"({"cluster": "east"})"}},
                                      {"cluster=west", "enable_tron_tsc=true"});
  EXPECT_EQ(config.cluster.text(), "west");
  EXPECT_TRUE(config.enable_tron_tsc.is_true());
  EXPECT_EQ(config.pool_label.text(), "yelp.com/pool");
}

TEST(SystemConfig, ReportsFaults) {
  for (const auto& [json, rule] : std::map<std::string, std::string>{
           {R"({"enable_tron_tcs": true})", "system-key-misspelt"},
           {R"({"node_pools": {"p": {"taint": []}}})", "unknown-key"},
           {R"({"node_pools": {"p": {"instance_types": ["g5.huge"]}}})", "unknown-instance-type"},
           {R"({"node_pools": {"p": {"arch": "arm64", "instance_types": ["g5.xlarge"]}}})",
            "invalid-pool"}}) {
    Documents docs;
    LoadEtc(docs, {{"etc/a.json", json}});
    EXPECT_THAT(docs.Reported(), testing::Contains(testing::StartsWith(rule))) << json;
  }
}

TEST(InstanceTypes, KnowArchitecturesAndDevices) {
  const InstanceTypes types;
  EXPECT_EQ(types.ArchOf("g4dn.xlarge"), "amd64");
  for (const char* name : {"a1.large", "g5g.xlarge", "im4gn.large"})
    EXPECT_EQ(types.ArchOf(name), "arm64") << name;
  for (const auto& [name, gpus] :
       std::map<std::string, int>{{"g5.12xlarge", 4}, {"g5.16xlarge", 1}}) {
    ASSERT_NE(types.Find(name), nullptr) << name;
    EXPECT_EQ(types.Find(name)->Count("nvidia.com/gpu"), gpus) << name;
  }
  ASSERT_NE(types.Find("trn1.32xlarge"), nullptr);
  EXPECT_THAT(types.Find("trn1.32xlarge")->DeviceCounts(), testing::ElementsAre(1, 4, 8, 16));
}

}  // namespace
}  // namespace tronc
