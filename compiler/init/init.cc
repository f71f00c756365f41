#include "compiler/init/init.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/driver/validate.h"
#include "compiler/init/editor_schema.h"
#include "compiler/init/saved_snapshot.h"
#include "compiler/init/survey.h"
#include "schema/io/writer.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

using TreeFiles = std::map<std::string, std::string>;

constexpr const char* kExampleFile = "example/tron-prod.yaml";

constexpr string_view kSettingsText = R"(# Defaults for tronc's flags. Paths start from this file.
[defaults]
# What launches the jobs. `compile` writes that, and the other commands judge its pods.
emit = auto
system-config = system.yaml
)";

constexpr string_view kSystemText = R"(# yaml-language-server: $schema=system.schema.json
# What all jobs share. `tronc schema system --format markdown` lists every key.

# Plain Kubernetes pods, without PaaSTA's labels, variables and rules.
profile: kubernetes

# Where the jobs run. It must exist already.
namespace: default
)";

constexpr string_view kNoPoolsText = R"(
# To send an action to a pool with `pool: gpu`, name the node label that tells pools apart, and
# describe the pool. `tronc init --state FILE` works both out.
# pool_label: karpenter.sh/nodepool
# node_pools:
#   gpu:
#     accelerator: nvidia
#     taints: ["nvidia.com/gpu:NoSchedule"]
#     instance_types: [g5.xlarge]
)";

constexpr string_view kExampleText = R"(# yaml-language-server: $schema=../tron.schema.json
# A folder is a service, and each key here is one of its jobs.
hello:
  schedule: cron 0 9 * * *
  time_zone: UTC
  image: docker.io/library/busybox:1.37
  actions:
    greet:
      command: echo hello
      cpus: 0.1
      mem: 64  # MiB
)";

// For a NodePool, or a pool without types, the system config alone would leave verdicts unknown.
bool NeedsSnapshot(const ClusterSnapshot& snapshot, const Survey& survey) {
  const auto lacks_types = [](const Entry& pool) { return pool.value["instance_types"].absent(); };
  return !snapshot.node_pools.empty() || !survey.outside_pools.empty() ||
         std::ranges::any_of(survey.node_pools.entries(), lacks_types);
}

std::string SnapshotText(const ClusterSnapshot& snapshot, Arena& arena) {
  std::string text = absl::StrCat(
      "# The nodes that tronc judges jobs against. When the cluster changes, refresh it:\n"
      "#   kubectl get ",
      snapshot.node_pools.empty() ? "nodes" : "nodes,nodepools", " -o yaml > inventory.yaml\n");
  AppendYaml(LastingSnapshot(snapshot, arena), text);
  return text;
}

std::string RemarksText(const PoolRemarks& remarks) {
  std::vector<std::string> lines;
  for (const Taint& taint : remarks.stray_taints)
    lines.push_back("Not tolerated, because only some of its Nodes have it: " + taint.ToString());
  if (remarks.has_devices)
    lines.emplace_back(
        "It allows nodes with devices too. To ask for them without --state, set its accelerator.");
  return absl::StrJoin(lines, "\n");
}

std::string SystemText(const Survey& survey, bool with_snapshot, Arena& arena) {
  std::map<std::string, std::string, std::less<>> comments = {
      {"pool_label", "The node label that an action's `pool` selects."},
      {"node_pools",
       absl::StrCat("An action gets its pool's architecture, and tolerates its taints.\n",
                    with_snapshot ? "What fits in a pool is judged by inventory.yaml."
                                  : "Zones and types are those of the Nodes that were running. "
                                    "Add any others that a pool can start.")},
      {"instance_type_specs",
       "What your Nodes have allocatable, where tronc's own table lacks it or has less."}};
  for (const auto& [pool, remarks] : survey.remarks)
    comments[absl::StrCat("node_pools.", pool)] = RemarksText(remarks);
  const auto comment = [&](string_view path, const Node&) {
    const auto found = comments.find(path);
    return found != comments.end() ? found->second : "";
  };
  std::string text = absl::StrCat(kSystemText, survey.node_pools.empty() ? kNoPoolsText : "");
  for (const Entry& section :
       {Entry{"pool_label", survey.pool_label}, Entry{"node_pools", survey.node_pools},
        Entry{"instance_type_specs", survey.instance_type_specs}}) {
    if (section.value.empty()) continue;
    text += '\n';
    AppendCommentedYaml(arena.Map({section}), comment, text);
  }
  return text;
}

std::string ExampleInPool(const Entry& pool) {
  const string_view accelerator = pool.value["accelerator"].text();
  std::string text = absl::StrCat(kExampleText, "      pool: ");
  AppendYaml(pool.key, text);
  if (accelerator == kNvidia) text += "      gpus: 1\n";
  if (accelerator == kNeuron) text += "      neuron_devices: 1\n";
  return text;
}

// The first that fits is taken, so the cheapest come first.
std::vector<std::string> ExampleChoices(const Survey& survey) {
  constexpr size_t kMostTried = 8;
  std::vector<Entry> pools(survey.node_pools.entries().begin(), survey.node_pools.entries().end());
  std::ranges::stable_sort(pools, {}, [](const Entry& pool) {
    return std::pair(pool.value["accelerator"].has_value(), pool.value["taints"].size());
  });
  pools.resize(std::min(pools.size(), kMostTried));
  std::vector<std::string> choices;
  const auto add = [&](string_view example) {
    choices.emplace_back(example);
    // Where both architectures are allowed, `validate` wants one chosen.
    choices.push_back(absl::StrCat(example, "      node_selectors: {kubernetes.io/arch: amd64}\n"));
  };
  add(kExampleText);
  for (const Entry& pool : pools) add(ExampleInPool(pool));
  return choices;
}

// Impossible also if the tree would not pass `validate --strict`.
Verdict JudgeExample(TreeFiles files, const std::string& example) {
  files[kExampleFile] = example;
  const ProjectState project({.soa_dir = "."}, std::make_shared<MemoryFiles>(files));
  const absl::StatusOr<Result> result = Validate(project, {.strict = true});
  if (!result.ok() || !result->passed) return Verdict::kImpossible;
  return result->summary.possible > 0 ? Verdict::kPossible : Verdict::kUnknown;
}

void AddExample(const Survey& survey, NewTree& tree) {
  std::string chosen(kExampleText);
  Verdict best = Verdict::kImpossible;
  for (const std::string& example : ExampleChoices(survey)) {
    const Verdict verdict = JudgeExample(tree.files, example);
    if (verdict > best) chosen = example;
    best = std::max(best, verdict);
    if (best == Verdict::kPossible) break;
  }
  tree.files[kExampleFile] = chosen;
  tree.job_fits = best != Verdict::kImpossible;
}

}  // namespace

absl::StatusOr<NewTree> PlanNewTree(const FileSystem& files,
                                    std::span<const std::string> node_files) {
  Sources sources;
  Arena arena;
  Findings findings;
  const absl::StatusOr<ClusterSnapshot> snapshot =
      ReadSnapshot(node_files, Reader(files, sources, arena, findings), arena, findings);
  if (!snapshot.ok()) return snapshot.status();
  const Survey survey = SurveyPools(*snapshot, arena, findings);

  const Settings no_settings;
  Triage triage(no_settings, ".", {.output = true});
  triage.Add(findings);
  NewTree tree{.pool_label = std::string(survey.pool_label.text()),
               .outside_pools = {survey.outside_pools.begin(), survey.outside_pools.end()},
               .report = std::move(triage).Finish(1)};
  if (!tree.report.passed()) return tree;
  for (const Entry& pool : survey.node_pools.entries()) tree.pools.emplace_back(pool.key.text());

  const bool with_snapshot = NeedsSnapshot(*snapshot, survey);
  tree.files = {{std::string(kSettingsFile),
                 absl::StrCat(kSettingsText, with_snapshot ? "state = inventory.yaml\n" : "")},
                {"system.yaml", SystemText(survey, with_snapshot, arena)},
                {"system.schema.json", SystemSchemaText()},
                {"tron.schema.json", TronSchemaText(kKubernetesProfile)}};
  if (with_snapshot) tree.files["inventory.yaml"] = SnapshotText(*snapshot, arena);
  AddExample(survey, tree);
  return tree;
}

}  // namespace tronc
