#include "absl/strings/str_join.h"
#include "compiler/report/secrets.h"
#include "compiler/workspace/tree_root.h"
#include "schema/base/lasting.h"
#include "schema/base/text.h"
#include "tools/cli/common_flags.h"
#include "tools/host/revision_files.h"
#include "tools/render/diagnostics.h"
#include "tools/render/diff_outline.h"
#include "tools/render/patch.h"

namespace tronc {
namespace {

struct DiffFlags {
  CommonFlags common;
  Inputs to{.soa_dir = ""};
  std::vector<std::string> moves;
  std::string base;
  std::string target;
  std::string new_target;
  std::string format = "text";
  std::string fail_on = "difference";
  bool all_clusters = false;
  bool find_tree = false;
  bool strict = false;
  bool verbose = false;
  bool show_secrets = false;
};

absl::StatusOr<std::vector<PoolMove>> ReadMoves(const std::vector<std::string>& texts) {
  std::vector<PoolMove> moves;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals >= text.size() - 1 || text.empty()) {
      return absl::InvalidArgumentError("--move-pool takes FROM=TO, not " + Quote(text));
    }
    moves.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  return moves;
}

Inputs Changed(Inputs inputs, const Inputs& to) {
  if (!to.soa_dir.empty()) inputs.soa_dir = to.soa_dir;
  if (!to.cluster.empty()) inputs.cluster = to.cluster;
  if (!to.system_config.empty()) inputs.system_config = to.system_config;
  if (!to.node_files.empty()) inputs.node_files = to.node_files;
  inputs.overrides.insert(inputs.overrides.end(), to.overrides.begin(), to.overrides.end());
  return inputs;
}

std::string DescribeComparison(const DiffFlags& flags) {
  std::vector<std::string> words;
  const auto add = [&](string_view flag, const std::string& value) {
    if (!value.empty()) words.push_back(absl::StrCat(flag, " ", value));
  };
  add("--base", flags.base);
  add("--to-soa-dir", flags.to.soa_dir);
  add("--to-cluster", flags.to.cluster);
  add("--to-emit", flags.new_target);
  add("--to-system-config", flags.to.system_config);
  for (const std::string& value : flags.to.overrides) add("--to-set", value);
  for (const std::string& value : flags.to.node_files) add("--to-state", value);
  for (const std::string& value : flags.moves) add("--move-pool", value);
  const std::string text = absl::StrJoin(words, " ");
  return flags.show_secrets ? text : MaskText(text);
}

std::vector<std::string> ListSelectors(const Selection& selection) {
  std::vector<std::string> all = selection.selectors;
  all.insert(all.end(), selection.services.begin(), selection.services.end());
  return all;
}

struct Sides {
  std::unique_ptr<const ProjectState> before;
  std::unique_ptr<const ProjectState> after;
};

// The paths of the system configs, the snapshots and the images file, for every cluster.
std::vector<std::string> PlatformPaths(const Inputs& given, const ProjectState& after) {
  // To find them lists the whole tree.
  std::set<std::string> clusters;
  if (after.varies() || VariesByCluster(given))
    clusters = after.FindClusters({}).value_or(clusters);
  for (const std::string& named : {given.cluster, after.inputs().cluster}) {
    if (!named.empty() || clusters.empty()) clusters.insert(named);
  }
  std::set<std::string> paths;
  for (const Inputs* inputs : {&given, &after.inputs()}) {
    paths.insert(inputs->images);
    for (const std::string& cluster : clusters) {
      paths.insert(FillCluster(inputs->system_config, cluster));
      paths.insert(FillCluster(inputs->spark_config, cluster));
      for (const std::string& path : inputs->node_files) paths.insert(FillCluster(path, cluster));
    }
  }
  paths.erase("");
  return {paths.begin(), paths.end()};
}

absl::StatusOr<Sides> LoadSides(const DiffFlags& flags) {
  const auto disk = MakeDiskWithReplay();
  const Inputs given = flags.common.Resolve();
  Sides sides;
  if (flags.base.empty()) {
    sides.before = std::make_unique<ProjectState>(given, disk);
    sides.after = std::make_unique<ProjectState>(Changed(sides.before->inputs(), flags.to), disk);
    return sides;
  }
  // Each side has a `.tronc.ini` of its own.
  sides.after = std::make_unique<ProjectState>(Changed(given, flags.to), disk);
  const auto revision =
      OpenRevision(given.soa_dir, flags.base, PlatformPaths(given, *sides.after), disk);
  if (!revision.ok()) return revision.status();
  sides.before = std::make_unique<ProjectState>(given, *revision);
  return sides;
}

// The patch is for the files as they are, so only the system config and the nodes may differ.
Exit RunMovePatch(const DiffFlags& flags, const std::vector<PoolMove>& moves) {
  if (moves.empty()) return Trouble("--format patch writes a move; give --move-pool FROM=TO");
  if (!flags.base.empty() || !flags.to.soa_dir.empty() || !flags.to.cluster.empty())
    return Trouble("--format patch edits one tree; drop --base, --to-soa-dir and --to-cluster");
  const auto disk = MakeDiskWithReplay();
  const ProjectState project(Changed(flags.common.Resolve(), flags.to), disk);
  const Comparison comparison = Compare(project, project,
                                        {.selection = flags.common.selection,
                                         .target = GivenTarget(flags.target),
                                         .moves = moves,
                                         .show_secrets = flags.show_secrets,
                                         .all_clusters = flags.all_clusters,
                                         .strict = flags.strict,
                                         .only_regressions_fail = flags.fail_on == "regression"});
  PrintAside(comparison.diagnostics);
  const absl::StatusOr<Diff>& diff = comparison.diff;
  if (!diff.ok()) return Trouble(diff.status());
  const absl::StatusOr<MovePatch> patch = PatchMove(project, disk, flags.common.selection, *diff);
  if (!patch.ok()) return Trouble(patch.status());
  for (const std::string& note : diff->notes) PrintNote(note);
  if (!diff->left_out.empty()) PrintNote(DiffScope(*diff));
  if (!diff->unread.empty()) PrintNote(UnreadNote(*diff));
  PrintMovePatch(*patch, flags.verbose);
  return ExitFor(comparison.passed);
}

Exit RunDiff(DiffFlags flags) {
  if (flags.common.given.soa_dir.empty() && flags.find_tree) {
    const absl::StatusOr<std::string> tree = FindTreeBelow(Disk());
    if (!tree.ok()) return Trouble(tree.status());
    flags.common.given.soa_dir = *tree;
  }
  if (flags.all_clusters && !(flags.common.given.cluster.empty() && flags.to.cluster.empty()))
    return Trouble(
        "--all-clusters compares each cluster with itself; drop --cluster and --to-cluster");
  const absl::StatusOr<std::vector<PoolMove>> moves = ReadMoves(flags.moves);
  if (!moves.ok()) return Trouble(moves.status());
  if (!flags.new_target.empty() && !moves->empty())
    return Trouble(
        "--to-emit and --move-pool each sort the tree their own way; give one at a time");
  if (flags.format == "patch") return RunMovePatch(flags, *moves);
  const absl::StatusOr<Sides> sides = LoadSides(flags);
  if (!sides.ok()) return Trouble(sides.status());
  SkipCleanup();
  const auto comparison =
      MakeLasting<Comparison>(Compare(*sides->before, *sides->after,
                                      {.selection = flags.common.selection,
                                       .target = GivenTarget(flags.target),
                                       .new_target = GivenTarget(flags.new_target),
                                       .moves = *moves,
                                       .show_secrets = flags.show_secrets,
                                       .all_clusters = flags.all_clusters,
                                       .two_revisions = !flags.base.empty(),
                                       .strict = flags.strict,
                                       .only_regressions_fail = flags.fail_on == "regression"}));
  PrintAside(comparison->diagnostics);
  const absl::StatusOr<Diff>& diff = comparison->diff;
  if (!diff.ok()) return Trouble(diff.status());
  for (const std::string& note : diff->notes) PrintNote(note);
  if (!diff->left_out.empty()) PrintNote(DiffScope(*diff));

  const DiffSummary summary = Summarize(*diff);
  const DiffReport report{*diff, summary, DescribeComparison(flags), flags.verbose,
                          ListSelectors(flags.common.selection)};
  if (report.title.empty())
    PrintError("note: both sides are the same; give --base, --move-pool or a --to-* flag\n");
  Print(flags.format == "json"       ? DiffJson(report)
        : flags.format == "markdown" ? DiffMarkdown(report)
        : flags.format == "html"     ? DiffHtml(report)
                                     : DiffText(report, Paint(Stream::kOutput)));
  return ExitFor(comparison->passed);
}

}  // namespace

Command DiffCommand() {
  const auto flags = std::make_shared<DiffFlags>();
  const std::vector<Flag> own = {
      {"--base", &flags->base, "REV",
       "Compare with this git revision; REV... means the merge base"},
      {"--to-soa-dir", &flags->to.soa_dir, "DIR", "Show the effect of changing to this tree"},
      {"--to-system-config", &flags->to.system_config, "FILE",
       "Show the effect of changing to this system config"},
      {"--to-set", &flags->to.overrides, "KEY=VALUE",
       "Show the effect of setting this system config key"},
      {"--to-cluster", &flags->to.cluster, "NAME", "Show the effect of changing to this cluster"},
      {"--to-state,--to-nodes", &flags->to.node_files, "FILE",
       "Show the effect of changing to this snapshot"},
      {"--move-pool", &flags->moves, "FROM=TO",
       "Show the effect of moving a pool's actions to another"},
      {"--to-emit",
       &flags->new_target,
       "",
       "Show which jobs could leave for this target",
       {"auto", "argo", "cronjob"}},
      EmitFlag(flags->target),
      {"--all-clusters", &flags->all_clusters, "", "Compare every cluster, in one report"},
      {"--find-tree", &flags->find_tree, "",
       "Without --soa-dir, look for the tree in subdirectories too"},
      {"--format",
       &flags->format,
       "",
       "The format (default: text)",
       {"text", "json", "markdown", "html", "patch"}},
      {"--fail-on",
       &flags->fail_on,
       "",
       "When to exit 1 (default: difference)",
       {"difference", "regression"}},
      {"--strict", &flags->strict, "", "New warnings are regressions too"},
      {"-v,--verbose", &flags->verbose, "", "Show long lists and values in full"},
      {"--show-secrets", &flags->show_secrets, "", "Show passwords, tokens and other secrets"},
  };
  return {
      .name = "diff",
      .summary = "Show what a change would do to every action, before it is made",
      .example =
          "tronc diff --to-set enable_tron_tsc=true\ntronc diff --base origin/main... --fail-on "
          "regression --format markdown",
      .flags = flags->common.TreeFlags() + own,
      .run = [flags] { return RunDiff(*flags); }};
}

}  // namespace tronc
