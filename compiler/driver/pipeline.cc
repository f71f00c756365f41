#include "compiler/driver/pipeline.h"

#include <atomic>
#include <filesystem>
#include <map>

#include "absl/strings/str_split.h"
#include "compiler/checks/name_uses.h"
#include "compiler/graph/triggers.h"
#include "compiler/report/key_paths.h"
#include "compiler/soa/master.h"
#include "schema/base/failure.h"
#include "schema/base/parallel.h"

namespace tronc {
namespace {

// Those of the awaited services that the graph lacks, and that had jobs in the cluster before.
std::set<std::string, std::less<>> RemovedServices(
    const std::set<std::string, std::less<>>& awaited, const JobGraph& graph,
    const ProjectState* before, string_view cluster) {
  if (before == nullptr) return {};
  std::vector<Selector> lacking;
  for (const std::string& service : awaited) {
    if (!graph.services.contains(service)) lacking.push_back({.service = service});
  }
  if (lacking.empty()) return {};
  Workspace workspace(before->files(), before->inputs().soa_dir);
  Findings told_by_its_own_run;
  std::set<std::string, std::less<>> removed;
  for (const TronFile& file : before->ListFiles(workspace, lacking, told_by_its_own_run)
                                  .value_or(std::vector<TronFile>())) {
    if (file.cluster == cluster) removed.insert(file.service);
  }
  return removed;
}

}  // namespace

// What is left of a file once its arena has gone.
struct Pipeline::Outcome {
  bool wanted = false;  // Otherwise it was built only to learn what it reads, and as context.
  bool reads_changed_file = false;
  Findings findings;
  std::vector<NameUse> uses;
  JobGraph graph;
  const SourceFile* source = nullptr;  // Null if it could not be read.
  bool unread = false;                 // Its jobs are not known.
  bool from_twin = false;              // So there is nothing to build.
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
    unread = !build.service.file.is_map() && !build.service.file.is_null();
    findings = std::move(build.findings);
  }

  void Count(const CompiledAction& action) {
    ++summary.actions;
    if (!action.pod.has_value()) return;
    CountVerdict(action.verdict(), summary);
  }
};

Pipeline::Pipeline(const ProjectState& project, Goal goal, Pipeline* twin)
    : project_(project),
      goal_(std::move(goal)),
      twin_(twin),
      compared_(twin == nullptr
                    ? nullptr
                    : std::make_unique<ComparedFiles>(project.files(), twin->project_.files())),
      workspace_(twin == nullptr ? project.files() : *compared_, project.inputs().soa_dir) {}

Pipeline::~Pipeline() = default;

bool Pipeline::ReachesEveryService(const ClusterContext& context) const {
  const Inputs& inputs = context.inputs();
  std::set<std::string> paths(inputs.node_files.begin(), inputs.node_files.end());
  paths.insert(
      {workspace_.Path("", kSettingsFile), inputs.system_config, context.settings().baseline});
  for (const SourceFile* file : context.sources().All()) paths.insert(file->path());
  paths.erase("");
  const bool outside = changed_->ReachConfigOutsideTree();
  return changed_->ReachAny(paths) || outside;
}

absl::Status Pipeline::OpenCluster(const std::string& name, bool may_be_empty) {
  ClusterRun& cluster = clusters_[name];
  ProjectState::Loaded context =
      name.empty() && project_.varies() ? project_.LoadBare() : project_.Load(name);
  if (!context.ok() && may_be_empty && cluster.files.empty()) context = project_.LoadBare();
  if (!context.ok()) return context.status();
  cluster.context = *context;
  cluster.goal = goal_;
  if (goal_.target == nullptr) cluster.goal.target = project_.target();
  if (goal_.run.kube_namespace.empty())
    cluster.goal.run.kube_namespace = cluster.context->kube_namespace();
  cluster.goal.own_namespace =
      goal_.own_namespace || absl::StrContains(project_.inputs().system_config, kClusterHole);
  if (changed_ && ReachesEveryService(*cluster.context))
    coverage_.selectors.push_back({.service = "*", .cluster = project_.varies() ? name : ""});
  return absl::OkStatus();
}

absl::Status Pipeline::Select(const Selection& selection, Clusters clusters, bool may_be_empty) {
  absl::Status status = ChooseCoverage(workspace_, project_, selection, clusters, coverage_);
  if (!status.ok() && !(may_be_empty && absl::IsNotFound(status))) return status;
  outcomes_.resize(files().size());
  if (!selection.files.empty()) changed_.emplace(workspace_, selection.files);
  for (size_t i = 0; i < files().size(); ++i) clusters_[files()[i].cluster].files.push_back(i);
  if (clusters_.empty()) clusters_.try_emplace(coverage_.cluster);
  status = absl::OkStatus();
  for (const auto& [name, cluster] : clusters_) {
    if (status.ok()) status = OpenCluster(name, may_be_empty);
  }
  return status;
}

JobGraph Pipeline::ReadGraph(const TronFile& file, const ClusterRun& cluster) {
  const std::vector<Selector> everything = {{.service = "*"}};
  ServiceFiles files(workspace_);
  Build build(*cluster.context, cluster.goal);  // Its faults are for a run that selects them.
  ReadService(files, file, FileSelection(everything, file.service, file.cluster), build);
  JobGraph graph;
  if (!build.service.file.absent()) graph.Add(build.service, goal_.whole_graph);
  return graph;
}

void Pipeline::BuildFile(size_t index, Outcome& outcome,
                         absl::FunctionRef<void(size_t, Build&)> visit) {
  const TronFile& file = files()[index];
  const ClusterRun& cluster = clusters_.at(file.cluster);
  std::optional<Build> build;
  bool in_one_part = true;
  const std::function<void()> take_part = [&] {
    in_one_part = in_one_part && build->last_part;
    if (outcome.wanted) visit(index, *build);
    outcome.Keep(*build);
  };
  // A tronfig is one document, and with changed files only the whole build shows if it is wanted.
  const bool in_parts = goal_.in_parts && cluster.goal.target != &kTronfigTarget && !changed_;
  const auto build_with = [&](const FileSelection& selection) {
    ServiceFiles files(workspace_);
    ReadService(files, file, selection, build.emplace(*cluster.context, cluster.goal));
    matches_.Note(build->service);
    if ((goal_.checks_policy || goal_.whole_tree_graph) && outcome.graph.services.empty()) {
      if (selection.whole()) outcome.graph.Add(build->service, goal_.whole_graph);
      if (!selection.whole()) outcome.graph = ReadGraph(file, cluster);
      for (const string_view service : outcome.graph.AwaitedServices()) {
        files.DependOn(service, TronFileName(file.cluster));
        if (cluster.context->system().plain()) files.DependOn(service, kSharedTronFile);
      }
    }
    BuildService(files, file, *build, in_parts ? take_part : nullptr);
    NoteKeyPaths(files.unshared(), build->findings);
    if (twins_[index] && in_one_part && selection.whole() && compared_->AgreeOn(files))
      build->twin = twins_[index];
    return changed_ && changed_->ReachAny(files.paths());
  };
  const std::vector<Selector> everything = {{.service = "*"}};
  const FileSelection named(coverage_.selectors, file.service, file.cluster);
  if (changed_) outcome.reads_changed_file = build_with({everything, file.service, file.cluster});
  outcome.wanted = !changed_ || outcome.reads_changed_file || named.any();
  if (!changed_ || (outcome.wanted && !outcome.reads_changed_file && !named.whole()))
    build_with(named);
  take_part();
  if (build->twin) (twin_->outcomes_[*build->twin] = outcome).from_twin = true;
}

void Pipeline::FindTwins() {
  twins_.resize(files().size());
  if (twin_ == nullptr || changed_) return;
  for (const auto& [name, cluster] : clusters_) {
    const auto other = twin_->clusters_.find(name);
    if (other == twin_->clusters_.end() || !cluster.context->IsSameAs(*other->second.context))
      continue;
    absl::flat_hash_map<string_view, size_t> by_service;
    for (const size_t index : other->second.files)
      by_service[twin_->files()[index].service] = index;
    for (const size_t index : cluster.files) {
      const auto twin = by_service.find(files()[index].service);
      if (twin != by_service.end() && twin_->files()[twin->second] == files()[index])
        twins_[index] = twin->second;
    }
  }
}

void Pipeline::Collect(size_t index, Outcome& outcome, ClusterRun& cluster) {
  const TronFile& file = files()[index];
  const FileSelection named(coverage_.selectors, file.service, file.cluster);
  const bool all_jobs = outcome.reads_changed_file || named.whole();
  for (JobGraph::Action& action : outcome.graph.actions)
    action.selected = all_jobs || named.HasAction(action.subject.job, action.subject.action);
  cluster.graph.Append(std::move(outcome.graph));
  if (!outcome.wanted) return;
  cluster.findings.Append(std::move(outcome.findings));
  ++outcome.summary.files;
  AddCounts(outcome.summary, cluster.summary);
  if (outcome.unread)
    cluster.summary.unread.push_back(
        outcome.source != nullptr ? std::string(outcome.source->path())
                                  : workspace_.Path(file.service, TronFileName(file.cluster)));
  if (all_jobs && outcome.source != nullptr) cluster.wholly_checked.push_back(outcome.source);
}

// The services that the selected ones wait for are read as they are needed, and theirs in turn.
void Pipeline::CheckGraph(const std::string& name, ClusterRun& cluster) {
  JobGraph& graph = cluster.graph;
  if (graph.actions.empty()) return;
  if (goal_.whole_tree_graph) {
    Findings not_selected;
    for (const TronFile& file : project_.ListFiles(workspace_, {{.service = "*"}}, not_selected)
                                    .value_or(std::vector<TronFile>())) {
      if (file.cluster == name && !graph.services.contains(file.service))
        graph.Append(ReadGraph(file, cluster));
    }
  }
  std::set<std::string, std::less<>> tried;
  for (size_t known = 0; known < graph.actions.size();) {
    std::vector<std::string> wanted;
    for (const string_view service :
         graph.AwaitedServices(std::exchange(known, graph.actions.size()))) {
      if (!graph.services.contains(service) && tried.emplace(service).second)
        wanted.emplace_back(service);
    }
    for (const std::string& service : wanted) graph.Append(ReadGraph({service, name}, cluster));
  }
  graph.LinkTriggers();
  ServiceFiles files(workspace_);
  Findings told_already;
  CheckTriggers(graph,
                {.whole_tree = ReadMaster(files, name, told_already).found,
                 .with_followers = goal_.with_followers,
                 .removed = RemovedServices(tried, graph, goal_.before, name)},
                cluster.findings);
}

void Pipeline::Run(absl::FunctionRef<void(size_t, Build&)> visit) {
  FindTwins();
  std::atomic<size_t> done = 0;
  ParallelFor(outcomes_.size(), project_.inputs().threads, [&](size_t index) {
    if (!outcomes_[index].from_twin) BuildFile(index, outcomes_[index], visit);
    if (project_.inputs().progress) project_.inputs().progress(++done, outcomes_.size());
  });
  for (auto& [name, cluster] : clusters_) {
    std::vector<FileUses> uses;
    for (const size_t index : cluster.files) {
      Collect(index, outcomes_[index], cluster);
      uses.push_back({outcomes_[index].uses, outcomes_[index].wanted});
    }
    CheckNameUses(uses, cluster.findings);
    CheckGraph(name, cluster);
  }
  for (size_t i = 0; i < outcomes_.size(); ++i) {
    if (outcomes_[i].reads_changed_file)
      coverage_.selectors.push_back({.service = files()[i].service, .cluster = files()[i].cluster});
  }
  if (!changed_) return;
  coverage_.findings.RemoveIf([&](const Finding& finding) {
    return !changed_->Reach(finding.place.origin.file->path()) &&
           !FileSelection(coverage_.selectors, finding.subject.service, "").any();
  });
}

// Fails if a file that was named, and that nothing reads, must be a slip.
absl::Status Pipeline::AddPassedOver(Summary& summary) const {
  // A flag is seen at each use, but a setting that narrows every run is soon forgotten.
  const std::string& cluster = coverage_.cluster;
  for (const std::string& other : left_out()) {
    if (cluster == clusters_.begin()->second.context->settings().cluster)
      summary.skipped.push_back({TronFileName(other), ".tronc.ini sets cluster = " + cluster});
  }
  for (const std::string& path : changed_ ? changed_->Unread() : std::vector<std::string>()) {
    if (workspace_.files().Kind(path) == FileKind::kMissing)
      return absl::NotFoundError(path + " does not exist");
    const std::filesystem::path file = workspace_.files().Identity(path);
    if (ClusterOfFile(file.filename().string()) &&
        NormalPath(file.parent_path().parent_path()) !=
            workspace_.files().Identity(workspace_.root())) {
      return absl::InvalidArgumentError(path + " is not in a service's directory of " +
                                        workspace_.root() + "; name its tree with --soa-dir");
    }
    summary.skipped.push_back({path, changed_->WhyUnread(path)});
  }
  return absl::OkStatus();
}

Report Pipeline::Conclude(ClusterRun& cluster, bool strict) {
  const Goal& goal = cluster.goal;
  const ClusterContext& context = *cluster.context;
  const bool upstreams = goal.for_tron() || goal.target == &kPodTarget;
  Triage triage = context.MakeTriage(
      {.stages = goal.stages,
       .policy = goal.checks_policy,
       .output = goal.output != Goal::Output::kNone || !goal.checks_policy,
       .for_tron = goal.for_tron(),
       .own_output = context.system().plain() || !upstreams,
       .pending_warns = goal.output == Goal::Output::kNone && !goal.checks_policy,
       .strict = context.IsStrict(strict),
       .show_secrets = goal.show_secrets,
       .warn = goal.warn});
  triage.Add(cluster.findings);
  triage.Add(coverage_.findings);
  if (goal.checks_policy) triage.AddUnusedSuppressions(cluster.wholly_checked);
  for (const RuleInfo& rule : AllRules()) {
    if (!triage.Checked(rule.rule)) unchecked_rules_.insert(rule.rule);
  }
  Report report = std::move(triage).Finish(project_.inputs().threads);
  cluster.summary.skipped = std::move(report.summary.skipped);
  report.summary = cluster.summary;
  for (const Finding& finding : coverage_.findings.all()) {
    if (finding.rule == Rule::kUnreadableFile)
      report.summary.unread.push_back(finding.place.origin.file->path());
  }
  return report;
}

absl::StatusOr<std::vector<Report>> Pipeline::FinishEach(bool strict, const Pipeline* other) {
  absl::Status status =
      matches_.Check(workspace_, coverage_.cluster, other != nullptr ? &other->matches_ : nullptr);
  if (!status.ok()) return As(Failure::kNoMatch, status);
  std::vector<Report> reports;
  for (auto& [name, cluster] : clusters_) reports.push_back(Conclude(cluster, strict));
  if (status = AddPassedOver(reports.front().summary); !status.ok()) return status;
  return reports;
}

absl::StatusOr<Report> Pipeline::Finish(bool strict) {
  absl::StatusOr<std::vector<Report>> reports = FinishEach(strict);
  if (!reports.ok()) return reports.status();
  return MergeReports(*std::move(reports));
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
  if (!coverage_.cluster.empty() && coverage_.cluster != in_cluster) return false;
  return std::ranges::any_of(coverage_.selectors, [&](const Selector& selector) {
    return (selector.cluster.empty() || selector.cluster == in_cluster) &&
           matches(selector.service, subject.service) && matches(selector.job, subject.job) &&
           matches(selector.action, subject.action);
  });
}

}  // namespace tronc
