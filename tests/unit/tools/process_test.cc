#include "tools/host/process.h"

#include <gtest/gtest.h>

#include <istream>
#include <thread>

#include "absl/time/clock.h"

namespace tronc {
namespace {

ProcessSpec Script(const std::string& text) { return {"sh", {"-c", text}}; }

TEST(Process, ReadsBothStreamsPastAPipesCapacity) {
  const auto result =
      RunProcess(Script("head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; exit 3"));
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_FALSE(result->succeeded);
  EXPECT_EQ(result->errors.size(), 300000);
  EXPECT_EQ(result->output.size(), 200000);
}

TEST(Process, PassesArgumentsAndEnvironmentAsTheyAre) {
  const auto result =
      RunProcess({"sh",
                  {"-c", R"(printf '%s|' "$@" "$A" "${HOME-none}")", "sh", "*", "\"a b\""},
                  {{"A", "x:y"}, {"HOME", std::nullopt}}});
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_TRUE(result->succeeded);
  EXPECT_EQ(result->output, "*|\"a b\"|x:y|none|");
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_EQ(RunProcess({"tronc-no-such-program"}).status(),
            absl::UnavailableError("cannot run tronc-no-such-program: No such file or directory"));
}

TEST(Process, IsKilledAtTheLimit) {
  for (const char* text : {"exec sleep 60", "exec sleep 60 >&- 2>&-"}) {
    const absl::Time start = absl::Now();
    EXPECT_TRUE(
        absl::IsDeadlineExceeded(RunProcess(Script(text), absl::Milliseconds(50)).status()));
    EXPECT_LT(absl::Now() - start, absl::Seconds(30));
  }
}

TEST(Process, ThreadsDoNotHoldEachOthersPipes) {
  const auto work = [](const std::string& word) {
    for (int round = 0; round < 5; ++round) {
      const auto cat = Coprocess::Start({"cat"});
      ASSERT_TRUE(cat.ok()) << cat.status();
      const auto echo = RunProcess({"echo", {word}}, absl::Seconds(60));
      ASSERT_TRUE(echo.ok()) << echo.status();
      ASSERT_TRUE((*cat)->Send(echo->output));
      std::string answer;
      std::getline((*cat)->answers(), answer);
      EXPECT_EQ(answer, word);
    }
  };
  std::vector<std::jthread> threads(8);
  for (size_t i = 0; i < threads.size(); ++i) threads[i] = std::jthread(work, std::to_string(i));
}

}  // namespace
}  // namespace tronc
