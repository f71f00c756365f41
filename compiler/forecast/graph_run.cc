#include "compiler/forecast/graph_run.h"

#include <algorithm>
#include <set>

#include "compiler/report/baseline.h"

namespace tronc {
namespace {

bool IsAboutFleet(const Diagnostic& diagnostic) {
  return Stages{Stage::kGraph, Stage::kForecast}.Has(FindRule(diagnostic.rule)->stage);
}

}  // namespace

bool GraphRun::IsSelected(const Subject& subject) const {
  const FileSelection selection(selectors_, subject.service, name_);
  if (subject.job.empty()) return subject.service.empty() || selection.any();
  return subject.action.empty() ? selection.HasJob(subject.job)
                                : selection.HasAction(subject.job, subject.action);
}

absl::Status GraphRun::Build(const Selection& selection) {
  absl::StatusOr<std::vector<Selector>> selectors = ReadSelectors(selection);
  if (!selectors.ok()) return selectors.status();
  selectors_ = *std::move(selectors);
  Selection everything = selection;
  if (!selection.selectors.empty() || !selection.services.empty())
    everything.selectors.emplace_back("*");
  if (absl::Status status = pipeline_.Select(everything, Clusters::kOne); !status.ok())
    return status;

  name_ = pipeline_.clusters().begin()->first;
  std::vector<FileWorkloads> files(pipeline_.files().size());
  pipeline_.Run([&](size_t index, const tronc::Build& build) {
    AddWorkloads(build.jobs, build.context, files[index]);
  });
  workloads_ = TakeWorkloads(cluster().graph, cluster().files, files);
  for (JobGraph::Action& action : cluster().graph.actions)
    action.selected = IsSelected(action.subject);
  return absl::OkStatus();
}

std::vector<std::string> GraphRun::unread() {
  std::vector<std::string> names;
  for (const auto& [name, was_read] : cluster().graph.services) {
    if (!was_read) names.push_back(name);
  }
  return names;
}

absl::StatusOr<Report> GraphRun::Finish(const std::vector<bool>& shown, bool strict) {
  const ClusterContext& context = *cluster().context;
  const JobGraph& graph = cluster().graph;
  absl::StatusOr<Report> report = pipeline_.Finish(strict);
  if (!report.ok()) return report;
  if (const std::string& path = context.settings().baseline; !path.empty()) {
    absl::StatusOr<Baseline> baseline = Baseline::Read(context.files(), path);
    if (!baseline.ok()) return baseline.status();
    baseline->Spend(report->diagnostics);
  }
  std::set<Subject> others;
  for (size_t i = 0; i < shown.size(); ++i) {
    const JobGraph::Action& action = graph.actions[i];
    if (shown[i] && !action.selected)
      others.insert({action.subject, graph.jobs[action.job].subject});
  }
  const auto matters = [&](const Subject& one) { return IsSelected(one) || others.contains(one); };
  std::erase_if(report->diagnostics, [&](const Diagnostic& one) {
    if (Baseline::HidesFile(one)) return false;
    return !(report->Fails(one) || IsAboutFleet(one)) ||
           !(one.subjects.empty() || std::ranges::any_of(one.subjects, matters));
  });
  return report;
}

}  // namespace tronc
