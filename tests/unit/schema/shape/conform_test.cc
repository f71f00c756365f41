#include "schema/shape/conform.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

Shape SampleShape() {
  using namespace shapes;
  return Object({Required("name", String()),
                 {"count", Int().AtLeast(1).AtMost(9)},
                 {"mode", OneOf({"RO", "RW"}).OrNull()},
                 {"tags", Strings().Unique()},
                 {"extra", Object({}).Open()}});
}

Node ConformSample(Documents& docs, string_view yaml) {
  return Conform({"sample", docs.Yaml(yaml)}, SampleShape(), docs.arena, docs.findings);
}

TEST(Conform, KeepsWhatFits) {
  Documents docs;
  const char* yaml = "{name: a, count: 9, mode: null, tags: [x, z]}";
  EXPECT_EQ(ConformSample(docs, yaml), docs.Yaml(yaml));
  ConformSample(docs, "{name: a, extra: {anything: 1}}");
  EXPECT_THAT(docs.Reported(), testing::IsEmpty());
}

TEST(Conform, ReportsEachFaultOnceAndWhereItIs) {
  for (const auto& [yaml, fault] :
       std::map<std::string, std::string>{{"count: 1", "missing-key"},
                                          {"name: 1", "wrong-type 1:7"},
                                          {"name: a\ncuont: 1", "unknown-key 2:1"},
                                          {"name: a\ncount: 0", "invalid-value 2:8"},
                                          {"name: a\ncount: 10", "invalid-value 2:8"},
                                          {"name: a\ncount: true", "wrong-type 2:8"},
                                          {"name: a\nmode: ro", "invalid-value 2:7"},
                                          {"name: a\ntags: [x, x]", "repeated-item 2:11"}}) {
    Documents docs;
    ConformSample(docs, yaml);
    EXPECT_THAT(docs.Reported(), testing::ElementsAre(testing::StartsWith(fault))) << yaml;
  }
}

TEST(Conform, InvalidatesOnlyTheBadValues) {
  Documents docs;
  const Node kept = ConformSample(docs, "{name: a, count: many, tags: [x, 1]}");
  EXPECT_EQ(kept["name"].text(), "a");
  EXPECT_TRUE(kept["count"].invalid());
  EXPECT_TRUE(kept["tags"].invalid());
}

}  // namespace
}  // namespace tronc
