#include "tools/render/display_width.h"

#include <gtest/gtest.h>

#include "tools/render/table.h"

namespace tronc {
namespace {

TEST(DisplayWidth, CountsColumns) {
  EXPECT_EQ(DisplayWidth("日本🌍"), 6);
  EXPECT_EQ(DisplayWidth("e\u0301\u200b"), 1);
  EXPECT_EQ(DisplayWidth("\t\xFF"), 6);
}

TEST(DisplayWidth, AlignsTables) {
  EXPECT_EQ(AlignColumns({{"日本", "a"}, {"abc", "b"}}), "日本  a\nabc   b\n");
}

}  // namespace
}  // namespace tronc
