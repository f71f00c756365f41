#include "compiler/diff/diff.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <tuple>

#include "compiler/diff/action_diff.h"
#include "compiler/driver/all_clusters.h"
#include "compiler/driver/pipeline.h"
#include "compiler/report/secrets.h"
#include "schema/base/suggest.h"

namespace tronc {
namespace {

// Whether the fault leaves it open which pool an action is in.
bool MayHidePool(const Diagnostic& fault) {
  const string_view key = LastKey(fault);
  const auto is_whole = [&](const Subject& one) { return key == one.job || key == one.action; };
  return fault.rule == Describe(Rule::kWrongType).id &&
         (key == "pool" || key == "actions" || std::ranges::any_of(fault.subjects, is_whole));
}

void MaskChange(Change& change, Arena& arena) {
  // Other paths have words such as "key" in the names of their fields.
  const string_view path = change.path;
  const bool users_name = absl::StartsWith(path, "spark_args.") ||
                          absl::StrContains(path, "env.") || absl::StartsWith(path, "annotations.");
  for (Node* value : {&change.before, &change.after})
    *value = MaskValue(users_name ? path : "", *value, arena);
}

// One side's run, and what is kept of it.
class SideRun {
 public:
  SideRun(string_view name, const ClusterContext& context, std::vector<PoolMove> moves,
          bool show_secrets)
      : name_(name),
        context_(context),
        has_moves_(!moves.empty()),
        pipeline_(
            context,
            {.checks_policy = true, .show_secrets = show_secrets, .moves = std::move(moves)}) {}

  absl::Status Open(const Selection& selection, bool may_be_empty, std::vector<Diagnostic>& why) {
    const Report report = context_.Diagnose({}, {.output = true});
    for (const Diagnostic& fault : report.diagnostics) {
      // A misspelt key would make a migration look as if it changed nothing.
      const bool matters =
          fault.severity == Severity::kError || fault.rule == Describe(Rule::kSystemKeyMisspelt).id;
      if (matters && std::ranges::count(why, fault.fingerprint, &Diagnostic::fingerprint) == 0)
        why.push_back(fault);
    }
    const absl::Status status =
        report.passed()
            ? pipeline_.Select(selection, Clusters::kOne)
            : absl::InvalidArgumentError("its settings, system config or nodes have errors");
    if (status.ok() || (may_be_empty && absl::IsNotFound(status))) return absl::OkStatus();
    return Unreadable(status);
  }

  void Run(SettingPool& pool) {
    files_.resize(pipeline_.files().size());
    pipeline_.Run([&](size_t index, Build& build) {
      // The settings may hide this rule from the report.
      if (std::ranges::count(build.findings.all(), Rule::kUnreadableFile, &Finding::rule) > 0)
        missed_a_file_ = true;
      for (const CompiledJob& job : build.jobs) {
        for (const CompiledAction& action : job.actions)
          files_[index].push_back(SummarizeAction(action, context_, has_moves_, pool));
      }
    });
  }

  // Adds the side's faults. What could not be read would pass for added or removed, so it fails.
  absl::Status Finish(const SideRun& other, std::vector<Diagnostic>& faults,
                      std::vector<Diagnostic>& why) {
    absl::StatusOr<Report> report = pipeline_.Finish(/*strict=*/false, &other.pipeline_);
    if (!report.ok()) return report.status();
    const size_t known = why.size();
    unread_ = report->summary.unread;
    for (const Diagnostic& fault : report->diagnostics) {
      if (has_moves_ && MayHidePool(fault)) unread_.push_back(fault.location.file);
    }
    // How busy the cluster is has nothing to do with the change.
    std::erase_if(report->diagnostics,
                  [](const Diagnostic& one) { return one.severity == Severity::kNote; });
    for (Diagnostic& fault : report->diagnostics)
      (fault.rule == Describe(Rule::kUnreadableFile).id ? why : faults).push_back(std::move(fault));
    if (why.size() == known && !missed_a_file_) return absl::OkStatus();
    return Unreadable(absl::DataLossError("some of its files or directories cannot be read"));
  }

  const std::vector<std::string>& unread() const { return unread_; }
  const Pipeline& pipeline() const { return pipeline_; }
  const std::vector<std::vector<ActionSummary>>& files() const { return files_; }

 private:
  absl::Status Unreadable(const absl::Status& cause) const {
    return {cause.code(),
            absl::StrCat("cannot read the \"", name_, "\" side of the diff: ", cause.message())};
  }

  string_view name_;
  const ClusterContext& context_;
  const bool has_moves_;
  Pipeline pipeline_;
  std::vector<std::vector<ActionSummary>> files_;
  std::vector<std::string> unread_;
  std::atomic<bool> missed_a_file_ = false;
};

void CompareActions(const SideRun& before, const SideRun& after, size_t old_faults, Diff& diff) {
  std::map<Subject, std::array<const ActionSummary*, 2>> pairs;
  for (const SideRun* side : {&before, &after}) {
    for (const std::vector<ActionSummary>& file : side->files()) {
      for (const ActionSummary& action : file)
        pairs[action.subject][side == &after ? 1 : 0] = &action;
    }
  }
  FaultMatcher matcher(diff.faults, old_faults);
  diff.actions.reserve(pairs.size());
  for (const auto& [subject, pair] : pairs)
    diff.actions.push_back(CompareAction(subject, pair[0], pair[1], matcher, diff));
  for (const Subject& subject : matcher.Unclaimed()) {
    ActionDiff other = CompareAction(subject, nullptr, nullptr, matcher, diff);
    if (other.status != ActionDiff::Status::kUnchanged || !other.old_faults.empty())
      diff.actions.push_back(std::move(other));
  }
  std::ranges::stable_sort(diff.actions, {}, &ActionDiff::service);
}

void AddDeclaredPools(const ClusterContext& context, std::set<string_view>& pools) {
  const SystemConfig& system = context.system();
  pools.insert(system.default_pool.text());
  for (const Node& map : {system.node_pools, system.pool_node_affinities}) {
    for (const Entry& pool : map.entries()) pools.insert(pool.key.text());
  }
  const string_view label = system.pool_label.text();
  for (const ClusterNode& node : context.snapshot().nodes) pools.insert(node.labels[label].text());
  for (const NodePool& pool : context.snapshot().node_pools) {
    for (const Requirement& requirement : pool.requirements) {
      if (requirement.key.text() != label) continue;
      for (const Node& value : requirement.values.items()) pools.insert(value.text());
    }
  }
}

// Sites declare only the pools that need it, so a move to any other is allowed.
absl::Status CheckMoves(const std::set<string_view>& declared, Diff& diff) {
  std::set<string_view> used;
  for (const ActionDiff& action : diff.actions) {
    if (action.before) used.insert({action.before->pool, action.before->other_pool});
  }
  std::set<string_view> known = used;
  known.insert(declared.begin(), declared.end());
  const auto hint = [&](string_view name) {
    return (known.contains(name) ? std::nullopt : DidYouMean(name, known))
        .value_or("see `tronc pools list`");
  };
  for (const PoolMove& move : diff.moves) {
    if (!used.contains(move.from) && diff.unread.empty())
      return absl::NotFoundError(absl::StrCat("no selected action is in the pool ",
                                              Quote(move.from), "; ", hint(move.from)));
    if (!known.contains(move.to))
      diff.notes.push_back(
          absl::StrCat("nothing declares the pool ", Quote(move.to), "; ", hint(move.to)));
  }
  return absl::OkStatus();
}

// A fault in a file that clusters share is kept once.
void AddCluster(const std::string& cluster, Diff part, Diff& all) {
  const auto key = [](const Diagnostic& one) {
    return std::tuple(one.location.file, one.location.line, one.location.column, one.rule,
                      one.message, one.severity);
  };
  std::map<decltype(key({})), size_t> known;
  for (size_t i = 0; i < all.faults.size(); ++i) known.emplace(key(all.faults[i]), i);
  std::vector<size_t> places;
  for (Diagnostic& fault : part.faults) {
    const auto twin = known.find(key(fault));
    places.push_back(twin != known.end() ? twin->second : all.faults.size());
    if (twin == known.end()) all.faults.push_back(std::move(fault));
  }
  for (ActionDiff& action : part.actions) {
    action.cluster = cluster;
    for (const auto kind : {&ActionDiff::new_faults, &ActionDiff::old_faults,
                            &ActionDiff::fixed_faults, &ActionDiff::new_warnings}) {
      for (size_t& index : action.*kind) index = places[index];
    }
    all.actions.push_back(std::move(action));
  }
}

class Comparer {
 public:
  Comparer(const ProjectState& before, const ProjectState& after, const DiffOptions& options,
           std::vector<Diagnostic>& why)
      : before_{before}, after_{after}, options_(options), why_(why) {}

  absl::StatusOr<Diff> Compare() && {
    for (Tree* tree : {&before_, &after_}) {
      // The runs say why a tree cannot be read.
      tree->clusters = tree->project.FindClusters(options_.selection).value_or(tree->clusters);
      uncompared_.insert(tree->clusters.begin(), tree->clusters.end());
    }
    diff_.moves = options_.moves;
    diff_.shows_secrets = options_.show_secrets;
    absl::Status status =
        options_.all_clusters && !uncompared_.empty() ? CompareAllClusters() : CompareOneCluster();
    diff_.unread.assign(unread_.begin(), unread_.end());
    if (status.ok()) status = CheckMoves(declared_pools_, diff_);
    if (!status.ok()) return status;
    diff_.left_out.assign(uncompared_.begin(), uncompared_.end());
    return std::move(diff_);
  }

 private:
  struct Tree {
    const ProjectState& project;
    std::set<std::string> clusters;
  };

  absl::Status CompareAllClusters() {
    for (const Tree* tree : {&before_, &after_}) {
      // A tree that is not there would pass for one whose every job is added or removed.
      if (absl::Status status = tree->project.FindClusters(options_.selection).status();
          !status.ok())
        return status;
    }
    absl::Status status = CheckSelection(after_.project, options_.selection, &before_.project);
    if (!status.ok()) return status;
    diff_.clusters.assign(uncompared_.begin(), uncompared_.end());
    for (const std::string& cluster : diff_.clusters) {
      const auto load = [&](const Tree& tree) {
        return tree.clusters.contains(cluster) ? tree.project.LoadOneOfSeveral(cluster)
                                               : tree.project.LoadBare(cluster, true);
      };
      status = RunSides(load(before_), load(after_), cluster);
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status CompareOneCluster() {
    // A cluster's system config may come and go with its tron files.
    const auto load = [&](const Tree& tree, const Tree& other) {
      const std::string& cluster = tree.project.inputs().cluster;
      const bool only_in_other =
          cluster.empty() ? tree.clusters.empty() && !other.clusters.empty()
                          : !tree.clusters.contains(cluster) && other.clusters.contains(cluster);
      ProjectState::Loaded context = tree.project.Load(options_.selection);
      if (!context.ok() && only_in_other && options_.two_revisions)
        context = tree.project.LoadBare(cluster, /*one_of_several=*/false);
      return context;
    };
    const ProjectState::Loaded before = load(before_, after_);
    return before.ok() ? RunSides(before, load(after_, before_), "") : before.status();
  }

  absl::Status RunSides(const ProjectState::Loaded& before, const ProjectState::Loaded& after,
                        const std::string& label) {
    if (!before.ok() || !after.ok()) return before.ok() ? after.status() : before.status();
    SideRun old_side("before", **before, {}, options_.show_secrets);
    SideRun new_side("after", **after, options_.moves, options_.show_secrets);
    absl::Status status = old_side.Open(options_.selection, options_.two_revisions, why_);
    if (!status.ok()) return status;
    const bool may_have_gone =
        options_.two_revisions && !old_side.pipeline().files().empty() &&
        before_.project.inputs().cluster == after_.project.inputs().cluster &&
        before_.project.inputs().soa_dir == after_.project.inputs().soa_dir;
    status = new_side.Open(options_.selection, may_have_gone, why_);
    if (!status.ok()) return status;

    Diff part{.moves = options_.moves, .strict = (*after)->IsStrict(options_.strict)};
    old_side.Run(*diff_.settings);
    new_side.Run(*diff_.settings);
    status = old_side.Finish(new_side, part.faults, why_);
    const size_t old_faults = part.faults.size();
    if (status.ok()) status = new_side.Finish(old_side, part.faults, why_);
    if (!status.ok()) return status;

    CompareActions(old_side, new_side, old_faults, part);
    diff_.strict = part.strict;
    unread_.insert(new_side.unread().begin(), new_side.unread().end());
    AddCluster(label, std::move(part), diff_);
    AddDeclaredPools(*afters_.emplace_back(*after), declared_pools_);
    uncompared_.erase(old_side.pipeline().cluster());
    uncompared_.erase(new_side.pipeline().cluster());
    return absl::OkStatus();
  }

  Tree before_;
  Tree after_;
  const DiffOptions& options_;
  std::vector<Diagnostic>& why_;
  Diff diff_;
  std::set<std::string> uncompared_;
  std::set<std::string> unread_;
  std::vector<std::shared_ptr<const ClusterContext>> afters_;  // They own the names of the pools.
  std::set<string_view> declared_pools_;
};

}  // namespace

string_view StatusName(ActionDiff::Status status) {
  constexpr std::array<string_view, 4> kNames = {"unchanged", "added", "removed", "changed"};
  return kNames[static_cast<size_t>(status)];
}

Comparison Compare(const ProjectState& before, const ProjectState& after,
                   const DiffOptions& options) {
  Comparison result;
  result.diff = Comparer(before, after, options, result.diagnostics).Compare();
  if (!result.diff.ok()) return result;
  if (!options.show_secrets) {
    for (ActionDiff& action : result.diff->actions) {
      for (Change& change : action.changes) MaskChange(change, *result.diff->masked);
    }
  }
  result.passed = result.diff->unread.empty() &&
                  std::ranges::none_of(result.diff->actions, [&](const ActionDiff& action) {
                    return options.only_regressions_fail
                               ? action.regression
                               : action.status != ActionDiff::Status::kUnchanged;
                  });
  return result;
}

}  // namespace tronc
