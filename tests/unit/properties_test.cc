#include "tests/fuzz/properties.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/render/diff_reports.h"

namespace tronc {
namespace {

using TreeFiles = std::map<std::string, std::string>;

// The last two get the same names in Kubernetes.
constexpr std::array kTreeServices = {"ads", "pay--roll", "pay_roll"};

std::string AnyText(std::vector<std::string> choices) {
  return *rc::gen::elementOf(std::move(choices));
}

// Plants a fault in one place out of `rarity`.
class TreeMaker {
 public:
  explicit TreeMaker(int rarity) : rarity_(rarity) {}

  TreeFiles Make() const {
    TreeFiles files{
        {"soa/.tronc.ini",
         "[defaults]\nsystem-config = system\n" +
             Mostly("", {"[set]\nenable_tron_tsc = 7\n", "[rules]\nkubernetes-api = off\n",
                         "[rules]\ninvalid-value = warning\n", "[rules]\nunschedulable = off\n"})},
        {"soa/system/cluster.json",
         R"({"cluster": "prod", "docker_registry": "registry.example.com", "volumes": [],
             "enable_tron_tsc": true, "vault_cluster_map": {"prod": "prod"}})"},
        {"soa/system/pools.json",
         absl::StrCat(R"({"node_pools": {"default": {}, "arm": {"arch": "arm64"}, "gpu": )",
                      Mostly(R"({"accelerator": "nvidia"})", {"{}", R"({"arch": 7})", "["}), "}}")},
        {"soa/tron/prod/MASTER.yaml",
         Mostly("nodes: [{name: paasta, hostname: a}]\n",
                {"nodes: [{name: other, hostname: a}]\n", "time_zone: Mars/Base\n", "[\n"})},
        {"soa/_shared/secrets/token.json", Secret()}};
    for (const char* service : kTreeServices) AddService(absl::StrCat("soa/", service), files);
    return files;
  }

 private:
  std::string Mostly(const std::string& sound, std::vector<std::string> faulty) const {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, rarity_)) == rarity_ - 1
               ? AnyText(std::move(faulty))
               : sound;
  }

  std::string Secret() const {
    return Mostly(R"({"environments": {"prod": {"ciphertext": "a", "signature": "b"}}})",
                  {R"({"environments": {}})", "{"});
  }

  std::string Action(const std::string& name) const {
    const std::string other = *rc::gen::elementOf(kTreeServices);
    const std::vector<std::string> lines = {
        absl::StrCat("    ", name, ":",
                     Mostly("", {" # tronc: ignore[kubernetes-api, invalid-value, wrong-type]"})),
        "# spare line",
        Mostly("command: run", {"command: run {nothing}"}),
        AnyText({"", "service: " + other}),
        AnyText({"", "env: {A: SECRET(key)}", "env: {A: SHARED_SECRET(token)}"}),
        Mostly("", {"triggered_by: ['" + other + ".nightly.first.shortdate.{shortdate}']",
                    "trigger_downstreams: true"}),
        Mostly(AnyText({"", "pool: gpu\n      gpus: 1"}),
               {"pool: arm\n      node_selectors: {kubernetes.io/arch: amd64}", "gpus: 1",
                "pool: 7", "node_selectors: {'no key': a}"}),
        Mostly("", {"cpus: many # tronc: ignore[wrong-type]", "mem: -1", "memory: 5",
                    "requires: [nothing]", "retries: 1\n      retries: 2"})};
    return absl::StrJoin(lines, "\n      ") + "\n";
  }

  void AddService(const std::string& directory, TreeFiles& files) const {
    files[directory + "/deployments.json"] = absl::StrCat(
        R"({"v2": {"deployments": {")", Mostly("prod", {"stage"}),
        R"(": {"docker_image": "app:1", "git_sha": "0123456789abcdef0123456789abcdef01234567"}}}})");
    files[directory + "/deploy.yaml"] = Mostly("pipeline: [{step: prod}]\n", {"pipeline: []\n"});
    files[directory + "/monitoring.yaml"] = Mostly("team: batch\n", {"{}\n", "team: [\n"});
    files[directory + "/service.yaml"] =
        Mostly("description: Jobs\nexternal_link: https://example.com\n", {"docker_registry: 7\n"});
    files[directory + "/secrets/key.json"] = Secret();
    // A job of its own name keeps a service clear of its twin.
    std::string& tron = files[directory + "/tron-prod.yaml"];
    tron = directory.ends_with("--roll") ? Mostly("weekly", {"nightly"}) : "nightly";
    tron += ":\n  node: paasta\n  deploy_group: prod\n  schedule: ";
    tron += Mostly("cron 0 4 * * *", {"never", "cron 0 0 30 2 *"}) + "\n  actions:\n";
    tron += Action("first");
    if (*rc::gen::arbitrary<bool>()) tron += Action("second");
  }

  int rarity_;
};

Inputs TreeOf(const TreeFiles& files) {
  RC_LOG() << absl::StrJoin(files, "\n", absl::PairFormatter(":\n"));
  return {.soa_dir = "soa", .threads = 1, .files = files};
}

// A case costs many whole runs, so there are fewer than RC_PARAMS asks for, and none is shrunk.
void ExpectOfTrees(const std::function<std::string()>& find_breach) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess /= 20;
  params.disableShrinking = true;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      [&] { RC_ASSERT(find_breach() == ""); }, rc::detail::TestMetadata(), params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(AnyTree, SuppressingOneRuleHidesNoOther) {
  ExpectOfTrees([] { return FindHiddenFault(TreeOf(TreeMaker(8).Make())); });
}

TEST(AnyTree, AnIgnoredKeyHidesNoFault) {
  ExpectOfTrees([] {
    TreeFiles files = TreeMaker(4).Make();
    const Inputs tree = TreeOf(files);
    for (auto& [path, text] : files)
      absl::StrReplaceAll({{"# spare line", "colour: red # tronc: ignore[unknown-key]"}}, &text);
    return FindFaultHiddenBy("unknown-key", tree, TreeOf(files));
  });
}

TEST(AnyTree, CompilesIfItValidates) {
  int valid = 0;
  ExpectOfTrees([&] {
    const Inputs tree = TreeOf(TreeMaker(30).Make());
    valid += Project::Load(tree).Validate().passed ? 1 : 0;
    return FindLateRefusal(tree);
  });
  EXPECT_GT(valid, 0);
}

TEST(AnyTree, GivesOneProjectTheAnswersOfFreshOnes) {
  ExpectOfTrees([] { return FindStaleAnswer(TreeOf(TreeMaker(12).Make())); });
}

TEST(AnyTree, ShowsItsNewFaultsThroughTheChangedFile) {
  ExpectOfTrees([] {
    const Inputs tree = TreeOf(TreeMaker(4).Make());
    const TreeFiles others = TreeMaker(2).Make();
    const auto [path, text] = *rc::gen::elementOf(others);
    return FindMissedFault(tree, path, text) + FindMissedFault(tree, path, std::nullopt);
  });
}

// Counts the readings of the services' tron files, which is how often one is built.
class CountedFiles : public MemoryFiles {
 public:
  using MemoryFiles::MemoryFiles;

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override {
    builds += path.ends_with("/tron-prod.yaml") ? 1 : 0;
    return MemoryFiles::Read(path, limit);
  }
  bool Holds(const std::string& path, const std::string& text) const override {
    return MemoryFiles::Read(path, text.size()).value_or(text + "?") == text;
  }

  mutable size_t builds = 0;
};

std::string DescribeDiff(const std::shared_ptr<CountedFiles>& before, const TreeFiles& after,
                         bool shares) {
  const Comparison comparison =
      Compare(ProjectState({.soa_dir = "soa", .threads = 1}, before), ProjectState(TreeOf(after)),
              {.all_clusters = true, .two_revisions = shares});
  if (!comparison.diff.ok()) return comparison.diff.status().ToString();
  const DiffSummary summary = Summarize(*comparison.diff);
  const DiffReport report{*comparison.diff, summary, "", /*verbose=*/true};
  return absl::StrCat(comparison.passed, DiffJson(report), DiffText(report, {}));
}

// Two revisions. In one a file is edited, removed or added, perhaps under a name that is not read.
std::array<TreeFiles, 2> WithOneChange(TreeFiles files) {
  const auto [path, text] = *rc::gen::elementOf(TreeMaker(2).Make());
  const std::string change = AnyText({"edit", "edit", "remove", "misname", "add"});
  if (change == "misname") files.erase(path);
  TreeFiles other = files;
  if (change == "edit") other[path] = text;
  if (change == "remove") other.erase(path);
  if (change == "misname") other[absl::StrReplaceAll(path, {{".yaml", ".yml"}})] = text;
  if (change == "add")
    other[AnyText({"soa/ads/tron-dev.yaml", "soa/new/tron-prod.yaml", "soa/ads/smartstack.yaml",
                   "soa/_shared/secrets/key.json"})] = text;
  if (*rc::gen::arbitrary<bool>()) files.swap(other);
  return {files, other};
}

TEST(AnyTree, DiffersFromItsLastRevisionAsTwoWholeBuildsDo) {
  size_t builds_saved = 0;
  ExpectOfTrees([&] {
    const TreeFiles tree = TreeMaker(6).Make();
    for (int change = 0; change < 8; ++change) {
      const std::array revisions = WithOneChange(tree);
      const auto whole = std::make_shared<CountedFiles>(revisions[0]);
      const auto shared = std::make_shared<CountedFiles>(revisions[0]);
      RC_ASSERT(DescribeDiff(shared, revisions[1], true) ==
                DescribeDiff(whole, revisions[1], false));
      builds_saved += whole->builds - std::min(whole->builds, shared->builds);
    }
    return "";
  });
  EXPECT_GT(builds_saved, 0);
}

}  // namespace
}  // namespace tronc
