#include "schema/io/scalar.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

void ExpectTyped(Dialect dialect, std::initializer_list<std::pair<const char*, Node>> cases) {
  for (const auto& [text, expected] : cases) {
    const Node value = ResolvePlain(text, dialect);
    EXPECT_EQ(value, expected) << text;
    EXPECT_EQ(value.type(), expected.type()) << text;
  }
}

TEST(ResolvePlain, TypesWordsAsPyYamlDoes) {
  ExpectTyped(Dialect::kPaasta, {{"", Node::Null()},
                                 {"~", Node::Null()},
                                 {"NULL", Node::Null()},
                                 {"yes", true},
                                 {"On", true},
                                 {"FALSE", false},
                                 {"no", false}});
}

TEST(ResolvePlain, TypesIntegersAsPyYamlDoes) {
  ExpectTyped(
      Dialect::kPaasta,
      {{"0", 0}, {"-1_000", -1000}, {"010", 8}, {"0x1F", 31}, {"+0b11", 3}, {"14:00:00", 50400}});
}

TEST(ResolvePlain, TypesFloatsAsPyYamlDoes) {
  ExpectTyped(Dialect::kPaasta, {{"1.", 1.0},
                                 {".5", 0.5},
                                 {"1.5e+3", 1500.0},
                                 {"1:30.5", 90.5},
                                 {"-.inf", -HUGE_VAL},
                                 {".NaN", std::nan("")}});
}

TEST(ResolvePlain, TypesDates) {
  for (const char* text : {"2026-03-01", "2026-3-1 9:30:00", "2026-03-01T09:30:00.5-08:00"}) {
    EXPECT_EQ(ResolvePlain(text, Dialect::kPaasta), Node::Timestamp(text));
  }
}

TEST(ResolvePlain, LeavesNearMissesAsStrings) {
  for (const char* text : {"y", "n", "tRUE", "08", "0o17", "04:00:00", "1:60", "1e3", "1.5e3",
                           "-.5", ".", "-", "0x", "1.2.3", "4Gi", "2026-3-1"}) {
    EXPECT_EQ(ResolvePlain(text, Dialect::kPaasta), Node(text));
  }
}

TEST(ResolvePlain, TypesAsKubectlDoes) {
  ExpectTyped(Dialect::kKubectl, {{"y", true},
                                  {"N", false},
                                  {"1e3", 1000.0},
                                  {"0o17", 15},
                                  {"12:30", "12:30"},
                                  {"2026-03-01", "2026-03-01"}});
}

TEST(IsSafeUnquoted, RefusesWhatAnyReaderWouldRetype) {
  for (const char* text :
       {"",   "y", "no",   "null", "1",  "1e3", "0o17", "12:30", "2026-03-01", ".inf",
        "<<", "=", "a: b", "a #b", "a:", " a",  "a ",   "- a",   "*a",         "a\nb"}) {
    EXPECT_FALSE(IsSafeUnquoted(text)) << text;
  }
}

TEST(IsSafeUnquoted, LeavesOrdinaryTextBare) {
  for (const char* text : {"main", "4096Mi", "/bin/sh", "./run", "repo/image:tag", "a#b", "né"}) {
    EXPECT_TRUE(IsSafeUnquoted(text)) << text;
  }
}

}  // namespace
}  // namespace tronc
