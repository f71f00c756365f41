#include "compiler/driver/validate.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "compiler/driver/all_clusters.h"
#include "compiler/driver/pipeline.h"
#include "compiler/report/baseline.h"
#include "compiler/report/subjects.h"

namespace tronc {
namespace {

using Pipelines = std::deque<Pipeline>;

bool CoversFault(const Pipelines& runs, const Baseline::Fault& fault, string_view id) {
  const std::string file = std::filesystem::path(fault.tree_path).filename().string();
  const string_view cluster = ClusterOfFile(file).value_or("");
  const Subject subject = runs.front().FindSubject(id);
  const auto own = std::ranges::find(runs, cluster, &Pipeline::cluster);
  if (own != runs.end()) return own->Covers(subject, cluster);
  // The file is one that clusters share, or of a cluster that had no run.
  return std::ranges::all_of(runs, [&](const Pipeline& run) {
    return run.Covers(subject, run.one_of_several() ? run.cluster() : cluster);
  });
}

absl::StatusOr<std::string> RewriteBaseline(const FileSystem& files, const std::string& path,
                                            const Report& report, const Pipelines& runs) {
  Baseline baseline = Baseline::Of(report.diagnostics);
  const bool is_empty = files.Kind(path) != FileKind::kFile || files.Read(path, 0).ok();
  if (is_empty) return baseline.ToJson();
  const absl::StatusOr<Baseline> older = Baseline::Read(files, path);
  if (!older.ok())
    return absl::FailedPreconditionError(
        absl::StrCat("nothing was written: ", older.status().message()));
  baseline.KeepUnchecked(*older, [&](const Baseline::Fault& fault, string_view subject) {
    return CoversFault(runs, fault, subject);
  });
  return baseline.ToJson();
}

// Of the faults that accepted nothing, those that the run would have found.
std::vector<Diagnostic> FindOutdated(const Baseline& unspent, const Pipelines& runs) {
  std::vector<Diagnostic> outdated;
  for (const Baseline::Fault& fault : unspent.faults()) {
    const auto covered = [&](string_view subject) { return CoversFault(runs, fault, subject); };
    const RuleInfo* rule = FindRule(fault.rule);
    const auto checked = [&](const Pipeline& run) { return run.Checked(rule->rule); };
    if ((rule != nullptr && !std::ranges::all_of(runs, checked)) ||
        !(fault.subjects.empty() ? covered("") : std::ranges::all_of(fault.subjects, covered)))
      continue;
    Diagnostic& gone = outdated.emplace_back();
    gone.rule = fault.rule;
    gone.message = fault.message;
    for (const std::string& id : fault.subjects)
      gone.subjects.push_back(runs.front().FindSubject(id));
    gone.tree_path = fault.tree_path;
    gone.key_path = fault.key_path;
  }
  return outdated;
}

// A file that was named counts as unread only if no run reads it.
absl::StatusOr<Report> MergeReports(std::vector<Report> reports, const Selection& selection,
                                    const Pipeline& any_run) {
  Report all{.strict = reports.front().strict};
  std::map<Summary::Skipped, size_t> skips;
  for (Report& report : reports) {
    std::ranges::move(report.diagnostics, std::back_inserter(all.diagnostics));
    for (const auto count : {&Summary::files, &Summary::actions, &Summary::possible,
                             &Summary::unknown, &Summary::impossible})
      all.summary.*count += report.summary.*count;
    for (const Summary::Skipped& skip : report.summary.skipped) ++skips[skip];
    std::ranges::move(report.summary.unread, std::back_inserter(all.summary.unread));
  }
  MergeDiagnostics(all.diagnostics);
  for (const auto& [skip, count] : skips) {
    if (std::ranges::count(selection.files, skip.check) > 0) {
      if (count < reports.size()) continue;
      if (absl::Status status = any_run.CheckUnreadFile(skip.check); !status.ok()) return status;
    }
    all.summary.skipped.push_back(skip);
  }
  return all;
}

// A pass with a target promises that `compile` passes, and `compile` reads no baseline.
bool StopsCompile(const Diagnostic& fault, const Target* target, const Report& report) {
  if (target == nullptr || !report.Fails(fault)) return false;
  const Stage stage = FindRule(fault.rule)->stage;
  return stage != Stage::kPolicy && (stage != Stage::kLaunch || !target->for_tron || report.strict);
}

using Platforms = std::vector<std::shared_ptr<const ClusterContext>>;

absl::StatusOr<Report> RunEach(const Platforms& platforms, const Goal& goal,
                               const ValidateOptions& options, Pipelines& runs) {
  std::vector<Report> reports;
  for (const std::shared_ptr<const ClusterContext>& context : platforms) {
    Pipeline& run = runs.emplace_back(*context, goal);
    if (absl::Status status = run.Select(options.selection, Clusters::kEvery); !status.ok())
      return status;
    run.Run([](size_t, const Build&) {});
    absl::StatusOr<Report> report = run.Finish(context->IsStrict(options.strict));
    if (!report.ok() || !context->one_of_several()) return report;
    reports.push_back(*std::move(report));
  }
  return MergeReports(std::move(reports), options.selection, runs.front());
}

}  // namespace

absl::StatusOr<Result> Validate(const ProjectState& project, const ValidateOptions& options) {
  const absl::StatusOr<Platforms> platforms = LoadEveryCluster(project, options.selection);
  if (!platforms.ok()) return platforms.status();
  const ClusterContext& context = *platforms->front();  // All have the same files and settings.
  Goal goal{.checks_policy = true, .in_parts = true};
  if (!options.target.empty()) {
    const absl::StatusOr<const Target*> target = ChooseTarget(options.target);
    if (!target.ok()) return target.status();
    goal.target = *target;
    goal.images = ImageNeed::kIfAnyImages;
  }
  Pipelines runs;
  absl::StatusOr<Report> report = RunEach(*platforms, goal, options, runs);
  if (!report.ok()) return report.status();

  const auto barred = [&](const Diagnostic& fault) {
    return Baseline::HidesFile(fault) || StopsCompile(fault, goal.target, *report);
  };
  Result result;
  if (!options.rewrite_baseline.empty()) {
    auto text = RewriteBaseline(context.files(), options.rewrite_baseline, *report, runs);
    if (!text.ok()) return text.status();
    result.baseline = *std::move(text);
    result.baselined = std::erase_if(report->diagnostics, std::not_fn(barred));
  } else if (const std::string path = options.baseline.value_or(context.settings().baseline);
             !path.empty()) {
    absl::StatusOr<Baseline> baseline = Baseline::Read(context.files(), path);
    if (!baseline.ok()) return baseline.status();
    result.baselined = baseline->Spend(report->diagnostics, barred);
    result.outdated = FindOutdated(*baseline, runs);
  }
  SetReport(*std::move(report), result);
  return result;
}

}  // namespace tronc
