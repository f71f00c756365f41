#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets.h"

namespace tronc {
namespace {

void Replay(const char* target, void (*entry)(absl::string_view)) {
  const auto directory = std::filesystem::path(TRONC_SOURCE_DIR) / "tests/fuzz/inputs" / target;
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory)) {
    if (!file.is_regular_file()) continue;
    const std::ifstream in(file.path(), std::ios::binary);
    ASSERT_TRUE(in.is_open()) << file.path();
    std::ostringstream text;
    text << in.rdbuf();
    EXPECT_NO_THROW(entry(text.str())) << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzInputs, Project) { Replay("project", FuzzProject); }
TEST(FuzzInputs, Schedule) { Replay("schedule", FuzzSchedule); }
TEST(FuzzInputs, Command) { Replay("command", FuzzCommand); }
TEST(FuzzInputs, Quantity) { Replay("quantity", FuzzQuantity); }

}  // namespace
}  // namespace tronc
