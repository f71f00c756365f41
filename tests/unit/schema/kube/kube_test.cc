#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "schema/kube/names.h"
#include "schema/kube/quantity.h"
#include "schema/kube/requirement.h"
#include "schema/kube/taint.h"
#include "tests/unit/documents.h"

namespace tronc {
namespace {

TEST(Quantity, ReadsEveryNotationAndRoundsUp) {
  for (const auto& [text, milli] : std::map<std::string, int64_t>{{"2", 2000},
                                                                  {"500m", 500},
                                                                  {".5", 500},
                                                                  {"1k", 1'000'000},
                                                                  {"1e3", 1'000'000},
                                                                  {"1.5Ki", 1'536'000},
                                                                  {"0.0001", 1}}) {
    EXPECT_TRUE(Quantity::Parse(text) == Quantity::Milli(milli)) << text;
  }
  for (const char* text : {"", "1K", "1 Gi", "1GB", "1.2.3"})
    EXPECT_FALSE(Quantity::Parse(text)) << text;
}

TEST(Quantity, PrintsCanonically) {
  EXPECT_EQ(Quantity::Milli(2000).ToString(), "2");
  EXPECT_EQ(Quantity::Milli(500).ToString(), "500m");
  EXPECT_EQ((Quantity::Mebibytes(4096) + Quantity::Whole(1)).ToMebibytes(), "4097Mi");
}

TEST(KubeNames, FollowTheApiServer) {
  const std::vector<std::tuple<const Pattern*, std::string, bool>> cases = {
      {&kDnsLabel, std::string(63, 'a'), true},
      {&kDnsLabel, std::string(64, 'a'), false},
      {&kDnsLabel, "a.b", false},
      {&kDnsLabel, "a-", false},
      {&kDnsLabel, "A", false},
      {&kDnsSubdomain, "a--b.c", true},
      {&kDnsSubdomain, "a-.b", false},
      {&kLabelKey, "yelp.com/Pool_1", true},
      {&kLabelKey, "Yelp.com/pool", false},
      {&kLabelKey, "a/b/c", false},
      {&kAnnotationKey, "Yelp.com/pool", true},
      {&kLabelValue, "", true},
      {&kLabelValue, "_a", false}};
  for (const auto& [pattern, text, valid] : cases) EXPECT_EQ(pattern->matches(text), valid) << text;
}

TEST(KubeNames, AnyTextBecomesADnsLabel) {
  EXPECT_EQ(ToDnsLabel("a-b"), "a-b");
  EXPECT_NE(ToDnsLabel("a_b"), ToDnsLabel("a.b"));
  EXPECT_TRUE(rc::check([](const std::string& text) {
    const auto limit = *rc::gen::inRange<size_t>(16, 64);
    const std::string label = ToDnsLabel(text, limit);
    RC_ASSERT(kDnsLabel.matches(label));
    RC_ASSERT(label.size() <= limit);
  }));
}

TEST(Requirement, MatchesAsTheSchedulerDoes) {
  using enum Operator;
  const std::vector<std::tuple<Operator, std::optional<string_view>, bool>> cases = {
      {kIn, "8", true},
      {kIn, "9", false},
      {kIn, std::nullopt, false},
      {kNotIn, "8", false},
      {kNotIn, std::nullopt, true},
      {kExists, "", true},
      {kExists, std::nullopt, false},
      {kDoesNotExist, std::nullopt, true},
      {kGt, "010", true},
      {kGt, "8", false},
      {kLt, "7", true},
      {kLt, "x", false},
      {kLt, std::nullopt, false}};
  Documents docs;
  for (const auto& [op, label, matches] : cases) {
    const Requirement requirement{.key = "size", .op = op, .values = docs.Yaml("['8']")};
    EXPECT_EQ(requirement.Matches(label), matches)
        << OperatorName(op) << " " << label.value_or("none");
  }
}

TEST(Taint, IsToleratedByKeyValueAndEffect) {
  Documents docs;
  const Taint taint = Taint::FromNode("gpu=big:NoSchedule");
  EXPECT_EQ(taint.ToToleration(docs.arena),
            docs.Yaml("{key: gpu, operator: Exists, effect: NoSchedule}"));
  for (const auto& [yaml, tolerates] :
       std::map<std::string, bool>{{"{operator: Exists}", true},
                                   {"{key: gpu, value: big}", true},
                                   {"{key: gpu}", false},
                                   {"{key: arm, operator: Exists}", false},
                                   {"{key: gpu, operator: Exists, effect: NoExecute}", false}}) {
    EXPECT_EQ(Toleration::FromNode(docs.Yaml(yaml)).Tolerates(taint), tolerates) << yaml;
  }
}

}  // namespace
}  // namespace tronc
