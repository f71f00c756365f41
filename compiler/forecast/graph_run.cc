#include "compiler/forecast/graph_run.h"

#include <algorithm>
#include <set>

#include "compiler/report/baseline.h"

namespace tronc {
namespace {

bool IsAboutFleet(const Diagnostic& diagnostic) {
  const RuleInfo& rule = *FindRule(diagnostic.rule);
  return rule.stage == Stage::kGraph || rule.rule == Rule::kUnpublishedTrigger;
}

}  // namespace

bool GraphRun::IsSelected(const Subject& subject) const {
  const FileSelection selection(selectors_, subject.service, pipeline_.cluster());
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

  std::vector<std::optional<JobGraph>> services(pipeline_.files().size());
  pipeline_.Run([&](size_t index, const tronc::Build& build) {
    if (build.service.file.is_map() || build.service.file.is_null())
      services[index].emplace().Add(build.jobs, context_);
  });
  for (size_t i = 0; i < services.size(); ++i) {
    const std::string& name = pipeline_.files()[i].service;
    if (services[i]) graph_.Append(*std::move(services[i]));
    if (!services[i]) unread_.push_back(name);
  }
  graph_.LinkTriggers();
  for (JobGraph::Action& action : graph_.actions) action.selected = IsSelected(action.subject);
  return absl::OkStatus();
}

absl::StatusOr<Report> GraphRun::Finish(Findings findings, const std::vector<bool>& shown,
                                        bool strict) {
  pipeline_.Add(std::move(findings));
  absl::StatusOr<Report> report = pipeline_.Finish(context_.IsStrict(strict));
  if (!report.ok()) return report;
  if (const std::string& path = context_.settings().baseline; !path.empty()) {
    absl::StatusOr<Baseline> baseline = Baseline::Read(context_.files(), path);
    if (!baseline.ok()) return baseline.status();
    baseline->Spend(report->diagnostics);
  }
  std::set<Subject> others;
  for (size_t i = 0; i < shown.size(); ++i) {
    const JobGraph::Action& action = graph_.actions[i];
    if (shown[i] && !action.selected)
      others.insert({action.subject, graph_.jobs[action.job].subject});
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
