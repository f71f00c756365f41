#include "schema/io/yaml_reader.h"

#include <gmock/gmock.h>

#include "schema/io/writer.h"
#include "tests/unit/documents.h"

namespace tronc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class YamlReaderTest : public testing::Test, public Documents {};

TEST_F(YamlReaderTest, QuotesBlocksAndTagsOverrideTyping) {
  EXPECT_EQ(CompactJson(Yaml("- 'yes'\n- \"1\"\n- |-\n  2\n- !!str 3\n- !!float 4\n- !!int '5'")),
            R"(["yes", "1", "2", "3", 4.0, 5])");
}

TEST_F(YamlReaderTest, KeepsOriginsAfterWideCharacters) {
  const Node root = Yaml("é: €\nlist: [a, 'b']\n");
  EXPECT_EQ(root.KeyOrigin("list").ToString(), "test.yaml:2");
  EXPECT_EQ(root["list"].origin().written(), "[a, 'b']");
  EXPECT_EQ(root["list"].items()[1].origin().position().column, 11);
}

TEST_F(YamlReaderTest, AliasSharesItsSubtree) {
  const Node root = Yaml("a: &a [1]\nb: *a");
  EXPECT_EQ(root["b"].items().data(), root["a"].items().data());
  EXPECT_EQ(root["b"].size(), 1);
}

TEST_F(YamlReaderTest, OwnKeysBeatMergedOnesAndEarlierSourcesBeatLaterOnes) {
  const Node root = Yaml("a: &a {x: a, y: a}\nb: &b {z: b, y: b}\nc: {w: c, x: c, <<: [*a, *b]}");
  EXPECT_EQ(CompactJson(root["c"]), R"({"z": "b", "y": "a", "x": "c", "w": "c"})");
  EXPECT_THAT(Reported(), IsEmpty());
}

TEST_F(YamlReaderTest, MergeIsShallowAndNeedsABareKey) {
  const Node root = Yaml("a: &a {env: {x: 1}}\nb: {<<: *a, env: {y: 2}, '<<': 3}");
  EXPECT_EQ(CompactJson(root["b"]), R"({"env": {"y": 2}, "<<": 3})");
}

TEST_F(YamlReaderTest, RepeatedKeyKeepsFirstPlaceAndLastValue) {
  EXPECT_EQ(CompactJson(Yaml("a: 1\nb: 2\na: 3")), R"({"a": 3, "b": 2})");
  ASSERT_THAT(Reported(), ElementsAre("duplicate-key 3:1"));
  EXPECT_EQ(findings.all()[0].related.at(0).origin.ToString(), "test.yaml:1");
}

TEST_F(YamlReaderTest, FindsARepeatedKeyInALargeMap) {
  std::string text;
  for (int i = 0; i <= 40; ++i) absl::StrAppend(&text, "k", i % 40, ": ", i, "\n");
  EXPECT_EQ(Yaml(text)["k0"], Node(40));
  EXPECT_THAT(Reported(), ElementsAre("duplicate-key 41:1"));
}

TEST_F(YamlReaderTest, ExplainsEachFault) {
  for (const auto& [text, report, help] : {
           std::tuple{"a: 'open\nb: 1\n", "syntax 1:4", "close the quote"},
           {"a:\n\tb: 1", "syntax 2:1", "tab"},
           {"a: b: c", "syntax 1:5", "quote a value"},
           {"a: &base 1\nb: *bsae", "syntax 2:4", "did you mean \"base\""},
           {"a: &x 1\nb: &x 2", "syntax 2:4", "its own name"},
           {"a: !ref b", "syntax 1:4", "remove the tag"},
           {"<<: 1", "syntax 1:1", "merge a template"},
           {"a: {{b}}", "syntax 1:5", "in quotes"},
       }) {
    Documents documents;
    EXPECT_TRUE(documents.Yaml(text).invalid()) << text;
    ASSERT_THAT(documents.Reported(), ElementsAre(report)) << text;
    EXPECT_THAT(documents.findings.all()[0].help, ElementsAre(HasSubstr(help)));
  }
}

TEST_F(YamlReaderTest, RefusesARecursiveAlias) {
  EXPECT_TRUE(Yaml("&a [*a]").invalid());
  EXPECT_THAT(Reported(), ElementsAre("syntax 1:5"));
}

TEST_F(YamlReaderTest, LimitsNesting) {
  EXPECT_TRUE(Yaml(std::string(100, '[') + std::string(100, ']')).is_list());
  EXPECT_TRUE(Yaml(std::string(101, '[') + std::string(101, ']')).invalid());
  EXPECT_THAT(Reported(), ElementsAre("input-limit 1:101"));
}

TEST_F(YamlReaderTest, LimitsAliasExpansion) {
  std::string text = "- &a0 x\n";
  for (int i = 0; i < 40; ++i) absl::StrAppend(&text, "- &a", i + 1, " [*a", i, ", *a", i, "]\n");
  EXPECT_TRUE(Yaml(text).invalid());
  EXPECT_THAT(Reported(), ElementsAre(HasSubstr("input-limit")));
}

TEST_F(YamlReaderTest, ReadsSkippedKeysAsEmpty) {
  const std::array<string_view, 1> skipped = {"images"};
  EXPECT_EQ(CompactJson(Yaml("images: [{a: [1]}]\nname: x", {.skipped_keys = skipped})),
            R"({"images": [], "name": "x"})");
}

TEST_F(YamlReaderTest, FindsCommentsOutsideScalars) {
  const SourceFile file("f", "# one\na: '# no' # two\nb: | # three\n  # no\nc: d#no\n# four");
  std::vector<string_view> comments;
  for (const Origin& comment : FindYamlComments(file)) comments.push_back(comment.written());
  EXPECT_THAT(comments, ElementsAre("# one", "# two", "# three", "# four"));
}

}  // namespace
}  // namespace tronc
