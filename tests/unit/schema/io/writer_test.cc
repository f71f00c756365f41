#include "schema/io/writer.h"

#include <gtest/gtest.h>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

class WriterTest : public testing::Test, public Documents {};

TEST_F(WriterTest, WritesYamlAsKubectlDoes) {
  const std::string text = R"(spec:
  containers:
  - name: main
    args:
    - - "no"
      - 1.0e-05
    - |-
        two
        lines
    - "a\ttab\n"
  volumes: []
  affinity: {}
  priority: null
)";
  std::string out;
  AppendYaml(Yaml(text), out);
  EXPECT_EQ(out, text);
}

TEST_F(WriterTest, IndentsJsonFromTheGivenDepth) {
  std::string out;
  AppendJson(Yaml("{a: [1, .inf], b: {}}"), out, 1);
  EXPECT_EQ(out, R"({
    "a": [
      1,
      "inf"
    ],
    "b": {}
  })");
}

TEST_F(WriterTest, PutsEachCommentAboveItsValue) {
  const std::string text = R"(# document
# and more
spec:
  # nodeSelector
  nodeSelector:
    # pool
    pool: batch
    # arch
    arch: amd64
    os: linux
  tolerations:
    # tolerations[]
    - key: a
      # effect
      effect: NoSchedule
    # tolerations[]
    - key: b
  zones:
    # zones[]
    - a
    # zones[]
    - b
  terms:
    - # first
      first: 1
  # empty
  empty: []
)";
  const auto commenter = [](string_view path, const Node& /*value*/) -> std::string {
    if (path.empty()) return "document\nand more";
    const string_view name = path.substr(path.rfind('.') + 1);
    for (const string_view commented :
         {"nodeSelector", "pool", "arch", "tolerations[]", "effect", "zones[]", "first", "empty"}) {
      if (name == commented) return std::string(name);
    }
    return "";
  };
  std::string out;
  AppendCommentedYaml(Yaml(text), commenter, out);
  EXPECT_EQ(out, text);
}

}  // namespace
}  // namespace tronc
