#include "compiler/driver/pipeline.h"

#include <atomic>
#include <filesystem>
#include <map>

#include "absl/strings/str_split.h"
#include "compiler/checks/name_uses.h"
#include "compiler/checks/triggers.h"
#include "schema/base/parallel.h"

namespace tronc {

// What is left of a file once its arena has gone.
struct Pipeline::Outcome {
  bool wanted = false;  // Otherwise it was built only to learn what it reads, and as context.
  bool reads_changed_file = false;
  Findings findings;
  std::vector<NameUse> uses;
  Triggers triggers;
  const SourceFile* source = nullptr;  // Null if it could not be read.
  std::string unread;                  // Its path, if its jobs are not known.
  Summary summary;

  void Keep(Build& build) {
    for (const CompiledJob& job : build.jobs) {
      for (const CompiledAction& action : job.actions) {
        NoteReferences(action.task, uses);
        Count(action);
      }
    }
    for (const Object& object : build.objects) NoteName(object, uses);
    if (!build.last_part) return;
    if (build.service.file.is_map()) source = build.service.name.origin().file;
    if (!build.service.file.is_map() && !build.service.file.is_null()) unread = build.path;
    findings = std::move(build.findings);
  }

  void Count(const CompiledAction& action) {
    ++summary.actions;
    if (!action.pod.has_value()) return;
    CountVerdict(VerdictOf(action.WorstFit()), summary);
  }
};

bool Pipeline::ReachesPlatform() const {
  const Inputs& inputs = context_.inputs();
  std::set<std::string> paths(inputs.node_files.begin(), inputs.node_files.end());
  paths.insert(
      {workspace_.Path("", kSettingsFile), inputs.system_config, context_.settings().baseline});
  for (const SourceFile* file : context_.sources().All()) paths.insert(file->path());
  paths.erase("");
  const bool outside = changed_->ReachConfigOutsideTree();
  return changed_->ReachAny(paths) || outside;
}

absl::Status Pipeline::Select(const Selection& selection, Clusters clusters) {
  absl::StatusOr<Coverage> coverage = ChooseCoverage(workspace_, context_, selection, clusters);
  if (!coverage.ok()) return coverage.status();
  coverage_ = *std::move(coverage);
  if (selection.files.empty()) return absl::OkStatus();
  changed_.emplace(workspace_, selection.files);
  if (ReachesPlatform()) coverage_.selectors.push_back({.service = "*"});
  return absl::OkStatus();
}

bool Pipeline::BuildIfWanted(const TronFile& file, std::optional<Build>& build, Outcome& outcome,
                             const std::function<void()>& take_part) {
  // A tronfig is one document, and with changed files only the whole build shows if it is wanted.
  const bool in_parts = goal_.in_parts && goal_.target != &kTronfigTarget && !changed_;
  const auto build_with = [&](const std::vector<Selector>& selectors) {
    ServiceFiles files(workspace_);
    build.emplace().path = workspace_.Path(file.service, TronFileName(file.cluster));
    BuildService(context_, goal_, files, file, FileSelection(selectors, file.service, file.cluster),
                 *build, in_parts ? take_part : nullptr);
    matches_.Note(build->service);
    if (goal_.checks_policy) outcome.triggers = FindTriggers(build->service, files);
    return changed_ && changed_->ReachAny(files.paths());
  };
  const FileSelection named(coverage_.selectors, file.service, file.cluster);
  if (changed_) {
    outcome.reads_changed_file = build_with({{.service = "*"}});
    if (outcome.reads_changed_file || named.whole()) return true;
    if (!named.any()) return false;
  }
  build_with(coverage_.selectors);
  return true;
}

void Pipeline::CheckAcrossFiles(std::span<Outcome> outcomes) {
  std::map<string_view, std::vector<size_t>> by_cluster;
  for (size_t i = 0; i < outcomes.size(); ++i) by_cluster[files()[i].cluster].push_back(i);
  for (const auto& [cluster, indexes] : by_cluster) {
    std::vector<FileUses> uses;
    std::map<std::string, Triggers> triggers;
    for (const size_t i : indexes) {
      uses.push_back({outcomes[i].uses, outcomes[i].wanted});
      if (!outcomes[i].wanted) outcomes[i].triggers.awaited.clear();
      triggers.emplace(files()[i].service, std::move(outcomes[i].triggers));
    }
    CheckNameUses(uses, findings_);
    CheckTriggers(std::move(triggers), cluster, workspace_, findings_);
  }
}

void Pipeline::AddDirectoryFindings() {
  if (changed_) {
    coverage_.findings.RemoveIf([&](const Finding& finding) {
      return !changed_->Reach(finding.place.origin.file->path()) &&
             !FileSelection(coverage_.selectors, finding.subject.service, "").any();
    });
  }
  for (const Finding& finding : coverage_.findings.all()) {
    if (finding.rule == Rule::kUnreadableFile)
      summary_.unread.push_back(finding.place.origin.file->path());
  }
  findings_.Append(std::move(coverage_.findings));
}

void Pipeline::Run(absl::FunctionRef<void(size_t, Build&)> visit) {
  std::vector<Outcome> outcomes(files().size());
  std::atomic<size_t> done = 0;
  ParallelFor(outcomes.size(), context_.inputs().threads, [&](size_t index) {
    std::optional<Build> build;
    outcomes[index].wanted = BuildIfWanted(files()[index], build, outcomes[index], [&] {
      visit(index, *build);
      outcomes[index].Keep(*build);
    });
    if (outcomes[index].wanted) visit(index, *build);
    outcomes[index].Keep(*build);
    if (context_.inputs().progress) context_.inputs().progress(++done, outcomes.size());
  });
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Outcome& outcome = outcomes[i];
    const TronFile& file = files()[i];
    if (!outcome.wanted) continue;
    findings_.Append(std::move(outcome.findings));
    ++summary_.files;
    if (!outcome.unread.empty()) summary_.unread.push_back(outcome.unread);
    for (const auto count :
         {&Summary::actions, &Summary::possible, &Summary::unknown, &Summary::impossible})
      summary_.*count += outcome.summary.*count;
    if (outcome.reads_changed_file)
      coverage_.selectors.push_back({.service = file.service, .cluster = file.cluster});
    const bool all_jobs = outcome.reads_changed_file ||
                          FileSelection(coverage_.selectors, file.service, file.cluster).whole();
    if (all_jobs && outcome.source != nullptr) wholly_checked_.push_back(outcome.source);
  }
  AddDirectoryFindings();
  CheckAcrossFiles(outcomes);
}

absl::Status Pipeline::CheckUnreadFile(const std::string& path) const {
  if (workspace_.files().Kind(path) == FileKind::kMissing)
    return absl::NotFoundError(path + " does not exist");
  const std::filesystem::path file = workspace_.files().Identity(path);
  if (ClusterOfFile(file.filename().string()) &&
      NormalPath(file.parent_path().parent_path()) !=
          workspace_.files().Identity(workspace_.root())) {
    return absl::InvalidArgumentError(path + " is not in a service's directory of " +
                                      workspace_.root() + "; name its tree with --soa-dir");
  }
  return absl::OkStatus();
}

absl::Status Pipeline::AddUnreadFiles(Summary& summary) const {
  for (const std::string& path : changed_->Unread()) {
    absl::Status status = context_.one_of_several() ? absl::OkStatus() : CheckUnreadFile(path);
    if (!status.ok()) return status;
    summary.skipped.push_back({path, changed_->WhyUnread(path)});
  }
  return absl::OkStatus();
}

absl::StatusOr<Report> Pipeline::Finish(bool strict, const Pipeline* other) {
  absl::Status status;
  if (!context_.one_of_several())
    status = matches_.Check(workspace_, cluster(), other != nullptr ? &other->matches_ : nullptr);
  if (!status.ok()) return status;
  const bool upstreams = goal_.for_tron() || goal_.target == &kPodTarget;
  Triage triage =
      context_.MakeTriage({.policy = goal_.checks_policy,
                           .output = goal_.target != nullptr || !goal_.checks_policy,
                           .for_tron = goal_.for_tron(),
                           .own_output = context_.system().plain() || !upstreams,
                           .pending_warns = goal_.target == nullptr && !goal_.checks_policy,
                           .strict = strict,
                           .show_secrets = goal_.show_secrets,
                           .warn = goal_.warn});
  triage.Add(findings_);
  if (goal_.checks_policy) triage.AddUnusedSuppressions(wholly_checked_);
  for (const RuleInfo& rule : AllRules()) {
    if (triage.Checked(rule.rule)) checked_rules_.insert(rule.rule);
  }
  Report report = std::move(triage).Finish(context_.inputs().threads);
  summary_.skipped = std::move(report.summary.skipped);
  report.summary = summary_;
  // A flag is seen at each use, but a setting that narrows every run is soon forgotten.
  for (const std::string& other : coverage_.left_out) {
    if (!context_.one_of_several() && cluster() == context_.settings().cluster)
      report.summary.skipped.push_back(
          {TronFileName(other), ".tronc.ini sets cluster = " + cluster()});
  }
  if (changed_) status = AddUnreadFiles(report.summary);
  if (!status.ok()) return status;
  return report;
}

Subject Pipeline::FindSubject(string_view id) const {
  size_t end = id.size();
  while (id.find('.') < end &&
         workspace_.files().Kind(workspace_.Path("", id.substr(0, end))) != FileKind::kDirectory) {
    end = id.rfind('.', end - 1);
  }
  std::vector<std::string> parts = absl::StrSplit(id.substr(end), absl::MaxSplits('.', 2));
  parts.resize(3);
  return {std::string(id.substr(0, end)), parts[1], parts[2]};
}

bool Pipeline::Covers(const Subject& subject, string_view in_cluster) const {
  const auto matches = [](string_view glob, string_view part) {
    return part.empty() ? glob == "*" : MatchesGlob(glob, part);
  };
  if (!cluster().empty() && cluster() != in_cluster) return false;
  return std::ranges::any_of(coverage_.selectors, [&](const Selector& selector) {
    return (selector.cluster.empty() || selector.cluster == in_cluster) &&
           matches(selector.service, subject.service) && matches(selector.job, subject.job) &&
           matches(selector.action, subject.action);
  });
}

}  // namespace tronc
