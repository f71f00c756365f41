#include "compiler/diff/diff.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <tuple>

#include "absl/time/clock.h"
#include "compiler/diff/action_diff.h"
#include "compiler/diff/departure.h"
#include "compiler/driver/pipeline.h"
#include "compiler/forecast/forecast.h"
#include "compiler/report/secrets.h"
#include "schema/base/lasting.h"
#include "schema/base/parallel.h"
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

// `before` is null for that side itself.
Goal GoalOf(const DiffOptions& options, const ProjectState* before, bool sums_loads) {
  const bool after = before != nullptr;
  const bool leaves = options.new_target != nullptr;
  return {.target = after && leaves ? options.new_target : options.target,
          .output = leaves ? Goal::Output::kPromised : Goal::Output::kNone,
          .checks_policy = !leaves,
          .whole_graph = sums_loads,
          .with_followers = true,
          .whole_tree_graph = leaves,
          .before = before,
          .service_accounts = after && leaves,
          .show_secrets = options.show_secrets,
          .moves = after ? options.moves : std::vector<PoolMove>(),
          .in_parts = true};
}

// One side's run, and what is kept of it.
class SideRun {
 public:
  SideRun(string_view name, const ProjectState& project, const DiffOptions& options,
          const ProjectState* before, bool sums_loads, SideRun* twin = nullptr)
      : name_(name),
        twin_(twin),
        has_moves_(before != nullptr && !options.moves.empty()),
        sums_loads_(sums_loads),
        pipeline_(project, GoalOf(options, before, sums_loads),
                  twin != nullptr ? &twin->pipeline_ : nullptr) {}

  absl::Status Open(const DiffOptions& options, bool may_be_empty, std::vector<Diagnostic>& why) {
    const absl::Status status = pipeline_.Select(
        options.selection, options.all_clusters ? Clusters::kAll : Clusters::kOne, may_be_empty);
    if (!status.ok()) return Unreadable(status);
    files_.resize(pipeline_.files().size());
    workloads_.resize(files_.size());
    const ClusterContext* last = nullptr;
    for (const auto& [name, cluster] : pipeline_.clusters()) {
      if (std::exchange(last, cluster.context.get()) != cluster.context.get() &&
          !IsSound(*last, why))
        return Unreadable(
            absl::InvalidArgumentError("its settings, system config or nodes have errors"));
    }
    return absl::OkStatus();
  }

  void Run(SettingPool& pool) {
    pipeline_.Run([&](size_t index, Build& build) {
      if (sums_loads_) AddWorkloads(build.jobs, build.context, workloads_[index]);
      if (files_[index] == nullptr) files_[index] = std::make_shared<std::vector<ActionSummary>>();
      for (const CompiledJob& job : build.jobs) {
        for (const CompiledAction& action : job.actions) {
          ActionSummary& summary =
              files_[index]->emplace_back(SummarizeAction(action, build.context, has_moves_));
          // An action that is on both sides has no setting that differs.
          if (!build.twin) summary.settings = ListSettings(action, summary.side, pool);
        }
      }
      if (!build.twin) return;
      twin_->files_[*build.twin] = files_[index];
      twin_->workloads_[*build.twin] = workloads_[index];
    });
  }

  void CheckPeaksAgainst(SideRun& before) {
    for (auto& [name, cluster] : pipeline_.clusters()) {
      const ClusterRun* old = before.Find(name, pipeline_.clusters().size());
      if (old == nullptr || !cluster.context->snapshot().given) continue;
      CheckNewPeaks(
          {old->graph, TakeWorkloads(old->graph, old->files, before.workloads_), *old->context},
          {cluster.graph, TakeWorkloads(cluster.graph, cluster.files, workloads_),
           *cluster.context},
          absl::Now(), cluster.findings);
    }
  }

  // What could not be read would pass for added or removed, so it fails.
  absl::Status Finish(const SideRun& other, bool strict, std::vector<Diagnostic>& why) {
    absl::StatusOr<std::vector<Report>> reports = pipeline_.FinishEach(strict, &other.pipeline_);
    if (!reports.ok()) return reports.status();
    const size_t known = why.size();
    auto report = reports->begin();
    for (const auto& [name, cluster] : pipeline_.clusters())
      Keep(std::move(*report++), faults_[&cluster], why);
    if (why.size() == known) return absl::OkStatus();
    return Unreadable(absl::DataLossError("some of its files or directories cannot be read"));
  }

  // Null if the side lacks the cluster. When each side has one, those two are compared.
  const ClusterRun* Find(const std::string& name, size_t others) {
    const auto found = pipeline_.clusters().find(name);
    if (found != pipeline_.clusters().end()) return &found->second;
    return others == 1 && pipeline_.clusters().size() == 1 ? &pipeline_.first_cluster() : nullptr;
  }

  Pipeline& pipeline() { return pipeline_; }
  const std::vector<ActionSummary>& actions(size_t file) const { return *files_[file]; }
  std::vector<Diagnostic> TakeFaults(const ClusterRun* cluster) {
    return std::move(faults_[cluster]);
  }
  const std::set<std::string>& unread() const { return unread_; }

 private:
  static bool IsSound(const ClusterContext& context, std::vector<Diagnostic>& why) {
    const Report report = context.Diagnose({}, {.output = true});
    for (const Diagnostic& fault : report.diagnostics) {
      // A misspelt key would make a migration look as if it changed nothing.
      const bool matters =
          fault.severity == Severity::kError || fault.rule == Describe(Rule::kSystemKeyMisspelt).id;
      if (matters && std::ranges::count(why, fault.fingerprint, &Diagnostic::fingerprint) == 0)
        why.push_back(fault);
    }
    return report.passed();
  }

  void Keep(Report report, std::vector<Diagnostic>& faults, std::vector<Diagnostic>& why) {
    unread_.insert(report.summary.unread.begin(), report.summary.unread.end());
    for (Diagnostic& fault : report.diagnostics) {
      // How busy the cluster is has nothing to do with the change.
      if (fault.severity == Severity::kNote) continue;
      if (FindRule(fault.rule)->stage == Stage::kReading || (has_moves_ && MayHidePool(fault)))
        unread_.insert(fault.location.file);
      (fault.rule == Describe(Rule::kUnreadableFile).id ? why : faults).push_back(std::move(fault));
    }
  }

  absl::Status Unreadable(const absl::Status& cause) const {
    return {cause.code(),
            absl::StrCat("cannot read the \"", name_, "\" side of the diff: ", cause.message())};
  }

  string_view name_;
  SideRun* twin_;  // It gets what is built here from inputs that are its own too.
  const bool has_moves_;
  const bool sums_loads_;
  Pipeline pipeline_;
  std::vector<std::shared_ptr<std::vector<ActionSummary>>> files_;
  std::vector<FileWorkloads> workloads_;
  std::map<const ClusterRun*, std::vector<Diagnostic>> faults_;
  std::set<std::string> unread_;
};

// An action before and after. Null for a side that lacks it.
using ActionPair = std::array<const ActionSummary*, 2>;

// In order of subject. A side comes a service at a time.
std::vector<ActionPair> PairActions(const std::array<std::vector<const ActionSummary*>, 2>& sides) {
  std::map<string_view, std::map<std::pair<string_view, string_view>, ActionPair>> services;
  for (size_t i = 0; i < sides.size(); ++i) {
    auto service = services.begin();
    for (const ActionSummary* action : sides[i]) {
      const Subject& subject = action->subject;
      service = services.try_emplace(service, subject.service);
      service->second[{subject.job, subject.action}][i] = action;
    }
  }
  std::vector<ActionPair> pairs;
  for (const auto& [service, actions] : services) {
    for (const auto& [name, pair] : actions) pairs.push_back(pair);
  }
  return pairs;
}

// A side's cluster is null if it lacks it.
void CompareActions(std::array<std::pair<SideRun*, const ClusterRun*>, 2> sides, int threads,
                    Diff& diff) {
  std::array<std::vector<const ActionSummary*>, 2> actions;
  size_t old_faults = 0;
  for (size_t i = 0; i < sides.size(); ++i) {
    const auto [side, cluster] = sides[i];
    old_faults = diff.faults.size();
    std::ranges::move(side->TakeFaults(cluster), std::back_inserter(diff.faults));
    for (const size_t file :
         cluster != nullptr ? std::span(cluster->files) : std::span<const size_t>()) {
      for (const ActionSummary& action : side->actions(file)) actions[i].push_back(&action);
    }
  }
  FaultMatcher matcher(diff.faults, old_faults);
  const std::vector<ActionPair> pairs = PairActions(actions);
  std::vector<ActionDiff> compared(pairs.size());
  ParallelFor(pairs.size(), threads, [&](size_t i) {
    const auto [before, after] = pairs[i];
    compared[i] =
        CompareAction((after != nullptr ? after : before)->subject, before, after, matcher, diff);
  });
  diff.actions = std::move(compared);
  for (const Subject& subject : matcher.Unclaimed()) {
    ActionDiff other = CompareAction(subject, nullptr, nullptr, matcher, diff);
    if (other.status != ActionDiff::Status::kUnchanged || !other.old_faults.empty())
      diff.actions.push_back(std::move(other));
  }
  if (diff.actions.size() > pairs.size())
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

class Comparer {
 public:
  Comparer(const ProjectState& before, const ProjectState& after, const DiffOptions& options)
      : options_(options),
        threads_(after.inputs().threads),
        same_tree_(before.inputs().soa_dir == after.inputs().soa_dir &&
                   before.inputs().cluster == after.inputs().cluster),
        old_side_("before", before, options, nullptr, !after.inputs().node_files.empty()),
        new_side_("after", after, options, &before, !after.inputs().node_files.empty(),
                  options.two_revisions && options.moves.empty() && options.new_target == nullptr
                      ? &old_side_
                      : nullptr) {}

  absl::StatusOr<Diff> Compare(std::vector<Diagnostic>& why) && {
    absl::Status status =
        old_side_.Open(options_, options_.two_revisions || options_.all_clusters, why);
    const bool may_have_gone = !old_side_.pipeline().files().empty() &&
                               (options_.all_clusters || (options_.two_revisions && same_tree_));
    if (status.ok()) status = new_side_.Open(options_, may_have_gone, why);
    if (!status.ok()) return status;
    new_side_.Run(*diff_.settings);
    old_side_.Run(*diff_.settings);
    new_side_.CheckPeaksAgainst(old_side_);
    status = old_side_.Finish(new_side_, options_.strict, why);
    if (status.ok()) status = new_side_.Finish(old_side_, options_.strict, why);
    if (!status.ok()) return status;

    diff_.moves = options_.moves;
    diff_.strict = new_side_.pipeline().first_cluster().context->IsStrict(options_.strict);
    diff_.shows_secrets = options_.show_secrets;
    diff_.target = options_.target;
    diff_.new_target = options_.new_target;
    diff_.unread.assign(new_side_.unread().begin(), new_side_.unread().end());
    CompareClusters();
    std::set<string_view> declared;
    for (const auto& [name, cluster] : new_side_.pipeline().clusters())
      AddDeclaredPools(*cluster.context, declared);
    if (status = CheckMoves(declared, diff_); !status.ok()) return status;
    return std::move(diff_);
  }

 private:
  void CompareClusters() {
    std::set<std::string> compared;
    std::set<std::string> left_out;
    for (SideRun* side : {&old_side_, &new_side_}) {
      for (const auto& [name, cluster] : side->pipeline().clusters()) compared.insert(name);
      left_out.insert(side->pipeline().left_out().begin(), side->pipeline().left_out().end());
    }
    compared.erase("");
    std::ranges::set_difference(left_out, compared, std::back_inserter(diff_.left_out));
    if (!options_.all_clusters)
      return AddCluster("", &old_side_.pipeline().first_cluster(),
                        &new_side_.pipeline().first_cluster());
    diff_.clusters.assign(compared.begin(), compared.end());
    for (const std::string& name : compared)
      AddCluster(name, old_side_.Find(name, 0), new_side_.Find(name, 0));
  }

  // A fault in a file that clusters share is kept once.
  void AddCluster(const std::string& label, const ClusterRun* before, const ClusterRun* after) {
    Diff part{.moves = diff_.moves, .strict = diff_.strict};
    CompareActions({{{&old_side_, before}, {&new_side_, after}}}, threads_, part);
    if (options_.new_target != nullptr && after != nullptr) JudgeDeparture(after->graph, part);
    const size_t of_earlier_clusters = diff_.faults.size();
    std::vector<size_t> places;
    for (Diagnostic& fault : part.faults) {
      const Location& at = fault.location;
      const size_t twin =
          known_
              .try_emplace({at.file, at.line, at.column, fault.rule, fault.message, fault.severity},
                           diff_.faults.size())
              .first->second;
      places.push_back(twin < of_earlier_clusters ? twin : diff_.faults.size());
      if (twin >= of_earlier_clusters) diff_.faults.push_back(std::move(fault));
    }
    if (diff_.actions.empty()) diff_.actions.reserve(part.actions.size());
    for (ActionDiff& action : part.actions) {
      action.cluster = label;
      for (const auto kind : {&ActionDiff::new_faults, &ActionDiff::old_faults,
                              &ActionDiff::fixed_faults, &ActionDiff::new_warnings}) {
        for (size_t& index : action.*kind) index = places[index];
      }
      diff_.actions.push_back(std::move(action));
    }
  }

  const DiffOptions& options_;
  const int threads_;
  const bool same_tree_;
  SideRun old_side_;
  SideRun new_side_;
  Diff diff_;
  std::map<std::tuple<std::string, int, int, std::string, std::string, Severity>, size_t> known_;
};

}  // namespace

string_view StatusName(ActionDiff::Status status) {
  constexpr std::array<string_view, 4> kNames = {"unchanged", "added", "removed", "changed"};
  return kNames[static_cast<size_t>(status)];
}

string_view ReadinessName(Readiness readiness) {
  constexpr std::array<string_view, 4> kNames = {"ready", "changed", "blocked", "unknown"};
  return kNames[static_cast<size_t>(readiness)];
}

Comparison Compare(const ProjectState& before, const ProjectState& after,
                   const DiffOptions& options) {
  Comparison result;
  // A tree that is not there would pass for one whose every job is added or removed.
  for (const ProjectState* side : {&before, &after}) {
    const std::string& root = side->inputs().soa_dir;
    if (options.all_clusters && side->files().Kind(root) != FileKind::kDirectory)
      return {absl::NotFoundError(root + " is not a directory; name the tree with --soa-dir")};
  }
  result.diff =
      std::move(*MakeLasting<Comparer>(before, after, options)).Compare(result.diagnostics);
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
