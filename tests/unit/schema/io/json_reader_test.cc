#include <gmock/gmock.h>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class JsonReaderTest : public testing::Test, public Documents {};

TEST_F(JsonReaderTest, KeepsTypesAndOrigins) {
  const Node root = Json(R"({"a\"b": "\u00e9\\",
  "list": [1, -2.5e1 , true, null, {}]})");
  EXPECT_EQ(root, Yaml(R"({a"b: é\, list: [1, -25.0, true, null, {}]})"));
  EXPECT_EQ(root["a\"b"].origin().written(), R"("\u00e9\\")");
  EXPECT_EQ(root.KeyOrigin("list").ToString(), "test.json:2");
  EXPECT_EQ(root["list"].items()[1].origin().written(), "-2.5e1");
}

TEST_F(JsonReaderTest, IntegerPast64BitsIsAFloat) {
  EXPECT_EQ(Json("9223372036854775807").type(), Node::Type::kInt);
  EXPECT_EQ(Json("9223372036854775808").type(), Node::Type::kFloat);
}

TEST_F(JsonReaderTest, ExplainsEachFault) {
  for (const auto& [text, report, help] : {
           std::tuple{"[1,]", "syntax 1:4", "trailing comma"},
           {"{\n// note\n}", "syntax 2:1", "no comments"},
           {"{'a': 1}", "syntax 1:2", "double quotes"},
           {"[1", "syntax 1:3", "ends early"},
           {"", "syntax 1:1", "empty"},
       }) {
    Documents documents;
    EXPECT_TRUE(documents.Json(text).invalid()) << text;
    ASSERT_THAT(documents.Reported(), ElementsAre(report)) << text;
    EXPECT_THAT(documents.findings.all()[0].help, ElementsAre(HasSubstr(help)));
  }
}

TEST_F(JsonReaderTest, RefusesTextAfterANul) {
  EXPECT_TRUE(Json(string_view("{}\0x", 4)).invalid());
  EXPECT_THAT(Reported(), ElementsAre("syntax 1:3"));
}

}  // namespace
}  // namespace tronc
