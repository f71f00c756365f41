#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tronc/tronc.h"

namespace tronc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Inputs LibraryInputs() {
  Inputs inputs{.soa_dir = "soa", .cluster = "prod", .system_config = "system.yaml"};
  inputs.files = std::map<std::string, std::string>{
      {"system.yaml", "{profile: kubernetes, node_pools: {small: {instance_types: [m6i.large]}}}"},
      {"soa/ads/tron.yaml",
       "report: {schedule: 0 4 * * 1, image: example.com/a:1, pool: small, mem: 512}\n"
       "bare: {schedule: 0 4 * * 1, command: 'run {last_success#shortdate}'}\n"},
      {"pod.yaml",
       "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: "
       "a}]}}\n---\n"
       "{apiVersion: v1, kind: Pod, metadata: {name: bad}, spec: {restartPolicy: --emit, "
       "containers: [{name: a, image: a}]}}\n"}};
  return inputs;
}

// All that a caller might show to a person.
std::string SentencesOf(const Result& result) {
  std::string text = result.failure;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    text += "\n" + diagnostic.location.file + ": " + diagnostic.message;
    for (const std::string& help : diagnostic.help) text += "\n" + help;
  }
  for (const Reach& reach : result.reaches) {
    for (const std::string& doubt : reach.doubts) text += "\n" + doubt;
  }
  return text;
}

TEST(Library, OverridesTheSelectedActions) {
  const Result result = Project::Load(LibraryInputs())
                            .Compile({.selection = {{"ads.report"}}, .with = {{"mem", "900"}}});
  ASSERT_EQ(result.documents.size(), 1) << SentencesOf(result);
  EXPECT_THAT(result.documents[0].text, HasSubstr("memory: 900Mi"));
}

TEST(Library, ExplainsAnAction) {
  const Project project = Project::Load(LibraryInputs());
  ExplainOptions options{.selection = {{"ads.report"}}, .now = std::chrono::sys_seconds()};
  const Result fits = project.Explain(options);
  ASSERT_EQ(fits.reaches.size(), 1) << SentencesOf(fits);
  EXPECT_EQ(fits.reaches[0].subject, "ads.report.run");
  EXPECT_EQ(fits.reaches[0].verdict, Verdict::kPossible);
  EXPECT_THAT(fits.reaches[0].sources, ElementsAre("the pool \"small\""));
  EXPECT_EQ(fits.reaches[0].next_runs.at(0), "1970-01-05T04:00:00+00:00");

  options.with = {{"mem", "90000"}};
  const Result large = project.Explain(options);
  EXPECT_EQ(large.reaches.at(0).verdict, Verdict::kImpossible);
  EXPECT_THAT(large.reaches.at(0).rejections, ElementsAre(HasSubstr("memory")));
  EXPECT_EQ(large.diagnostics.at(0).location.file, "options.with mem");
}

TEST(Library, ChecksManifestsAndQuotesThemAsWritten) {
  const Result result = Project::Load(LibraryInputs()).Check({.files = {"pod.yaml"}});
  EXPECT_FALSE(result.passed);
  ASSERT_EQ(result.reaches.size(), 2);
  EXPECT_EQ(result.reaches[0].subject, "Pod/web");
  EXPECT_NE(result.reaches[0].verdict, Verdict::kImpossible);
  EXPECT_EQ(result.reaches[1].verdict, Verdict::kImpossible);
  EXPECT_THAT(SentencesOf(result), HasSubstr("the restart policy \"--emit\""));
}

TEST(Library, GivesEachFailureAKindAndNamesNoFlag) {
  const Project project = Project::Load(LibraryInputs());
  Inputs elsewhere = LibraryInputs();
  elsewhere.soa_dir = "nowhere";
  Inputs overridden = LibraryInputs();
  overridden.overrides = {"nothing"};
  const std::vector<std::pair<std::string, Result>> results = {
      {"usage", project.Compile({.kube_namespace = "No Name"})},
      {"usage", project.Compile({.format = Format::kJson, .annotate = true})},
      {"usage", project.Compile({.run_number = 1, .runs = "2026-03-02"})},
      {"usage", project.Compile({.target = "cronjob", .runs = "2026-03-02"})},
      {"usage", project.Compile({.start_at = "run"})},
      {"usage", project.Explain({.target = "nothing"})},
      {"usage", Project::Load(overridden).Validate()},
      {"no-run", project.Compile({.runs = "2026-03-03"})},
      {"no-match", project.Explain({.selection = {{"ads.nothing"}}})},
      {"input", project.Check({.files = {"nothing.yaml"}})},
      {"input", project.Validate({.baseline = "nothing.json"})},
      {"input", Project::Load(elsewhere).Compile()},
      {"", project.Compile()},
      {"", project.Compile({.target = "cronjob"})},
      {"", project.Compile({.runs = "2999-01-07"})},
      {"", project.Explain({.with = {{"pool", "undeclared"}}})}};
  for (const auto& [kind, result] : results) {
    const std::string text = SentencesOf(result);
    EXPECT_EQ(result.failure_kind, kind) << text;
    EXPECT_NE(text, "");
    EXPECT_THAT(text, Not(HasSubstr("--")));
  }
}

}  // namespace
}  // namespace tronc
