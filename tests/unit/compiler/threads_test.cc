#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <latch>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

// Each service has a sound job and a faulty one, so that there are documents and diagnostics.
Inputs FleetInMemory(int services) {
  Inputs inputs{.soa_dir = "soa", .system_config = "system.yaml", .threads = 2};
  auto& files = inputs.files.emplace();
  files["system.yaml"] = "{cluster: west, docker_registry: registry.example.com, volumes: []}";
  for (int i = 0; i < services; ++i) {
    files[absl::StrCat("soa/service", i, "/tron-west.yaml")] = R"(
sound:
  node: paasta
  schedule: daily
  time_zone: America/Los_Angeles
  deploy_group: prod
  actions: {run: {command: 'run {shortdate-1}'}}
faulty:
  node: paasta
  schedule: daily
  deploy_group: prod
  actions: {run: {command: run, cpus: many}}
)";
  }
  return inputs;
}

std::string Transcript(const Project& project) {
  const CompileOptions options{
      .image = "example.com/batch:1",
      .run_time = std::chrono::sys_seconds(std::chrono::seconds(1772357400)),
      .run_suffix = "abc123",
      .keep_going = true};
  std::string text;
  for (const Result& result : {project.Compile(options), project.Validate()}) {
    absl::StrAppend(&text, result.failure, " ", result.summary.files, " ", result.summary.actions,
                    "\n");
    for (const Document& document : result.documents) text += document.text;
    for (const Diagnostic& diagnostic : result.diagnostics) {
      absl::StrAppend(&text, diagnostic.location.file, ":", diagnostic.location.line, " ",
                      diagnostic.message, " ", diagnostic.fingerprint, "\n");
    }
  }
  return text;
}

TEST(SharedProject, GivesEveryThreadTheSameResults) {
  constexpr int kThreads = 8;
  const Inputs inputs = FleetInMemory(12);
  const Project project = Project::Load(inputs);

  // The threads go first, so that they also race for whatever is set up on first use.
  std::vector<std::string> transcripts(kThreads);
  std::latch start(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (std::string& transcript : transcripts) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      transcript = Transcript(project);
    });
  }
  for (std::thread& thread : threads) thread.join();

  const std::string alone = Transcript(Project::Load(inputs));
  EXPECT_THAT(alone, testing::HasSubstr("service11.sound.29539290.run.abc123"));
  EXPECT_THAT(alone, testing::HasSubstr("soa/service11/tron-west.yaml:12 "));
  EXPECT_THAT(transcripts, testing::Each(alone));
}

}  // namespace
}  // namespace tronc
