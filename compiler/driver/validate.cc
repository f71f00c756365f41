#include "compiler/driver/validate.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "compiler/driver/pipeline.h"
#include "compiler/report/baseline.h"
#include "schema/base/lasting.h"

namespace tronc {
namespace {

bool CoversFault(const Pipeline& run, const Baseline::Fault& fault, string_view id) {
  const std::string file = std::filesystem::path(fault.tree_path).filename().string();
  return run.Covers(run.FindSubject(id), ClusterOfFile(file).value_or(""));
}

absl::StatusOr<std::string> RewriteBaseline(const FileSystem& files, const std::string& path,
                                            const Report& report, const Pipeline& run) {
  Baseline baseline = Baseline::Of(report.diagnostics);
  const bool is_empty = files.Kind(path) != FileKind::kFile || files.Read(path, 0).ok();
  if (is_empty) return baseline.ToJson();
  const absl::StatusOr<Baseline> older = Baseline::Read(files, path);
  if (!older.ok())
    return absl::FailedPreconditionError(
        absl::StrCat("nothing was written: ", older.status().message()));
  baseline.KeepUnchecked(*older, [&](const Baseline::Fault& fault, string_view subject) {
    return CoversFault(run, fault, subject);
  });
  return baseline.ToJson();
}

// Of the faults that accepted nothing, those that the run would have found.
std::vector<Diagnostic> FindOutdated(const Baseline& unspent, const Pipeline& run) {
  std::vector<Diagnostic> outdated;
  for (const Baseline::Fault& fault : unspent.faults()) {
    const auto covered = [&](string_view subject) { return CoversFault(run, fault, subject); };
    const RuleInfo* rule = FindRule(fault.rule);
    if ((rule != nullptr && !run.Checked(rule->rule)) ||
        !(fault.subjects.empty() ? covered("") : std::ranges::all_of(fault.subjects, covered)))
      continue;
    Diagnostic& gone = outdated.emplace_back();
    gone.rule = fault.rule;
    gone.message = fault.message;
    gone.tree_path = fault.tree_path;
    gone.key_path = fault.key_path;
    for (const std::string& id : fault.subjects) gone.subjects.push_back(run.FindSubject(id));
  }
  return outdated;
}

// A pass with a target promises that `compile` passes, and `compile` reads no baseline.
bool StopsCompile(const Diagnostic& fault, const Target* target, const Report& report) {
  if (target == nullptr || !report.Fails(fault)) return false;
  const Stage stage = FindRule(fault.rule)->stage;
  return stage != Stage::kPolicy && stage != Stage::kGraph &&
         (stage != Stage::kLaunch || !target->for_tron || report.strict);
}

}  // namespace

absl::StatusOr<Result> Validate(const ProjectState& project, const ValidateOptions& options) {
  Goal goal{.checks_policy = true, .in_parts = true};
  if (!options.target.empty()) {
    const absl::StatusOr<const Target*> target = ChooseTarget(options.target);
    if (!target.ok()) return target.status();
    goal.target = *target;
    goal.output = Goal::Output::kPromised;
  }
  const auto pipeline = MakeLasting<Pipeline>(project, goal);
  Pipeline& run = *pipeline;
  if (absl::Status status = run.Select(options.selection, Clusters::kEvery); !status.ok())
    return status;
  run.Run([](size_t, const Build&) {});
  absl::StatusOr<Report> report = run.Finish(options.strict);
  if (!report.ok()) return report.status();

  const auto barred = [&](const Diagnostic& fault) {
    return Baseline::HidesFile(fault) || StopsCompile(fault, goal.target, *report);
  };
  const Settings& settings = run.first_cluster().context->settings();
  Result result;
  if (!options.rewrite_baseline.empty()) {
    auto text = RewriteBaseline(project.files(), options.rewrite_baseline, *report, run);
    if (!text.ok()) return text.status();
    result.baseline = *std::move(text);
    result.baselined = std::erase_if(report->diagnostics, std::not_fn(barred));
  } else if (const std::string path = options.baseline.value_or(settings.baseline); !path.empty()) {
    absl::StatusOr<Baseline> baseline = Baseline::Read(project.files(), path);
    if (!baseline.ok()) return baseline.status();
    result.baselined = baseline->Spend(report->diagnostics, barred);
    result.outdated = FindOutdated(*baseline, run);
  }
  SetReport(*std::move(report), result);
  return result;
}

}  // namespace tronc
