#include <algorithm>

#include "compiler/plan/features.h"
#include "compiler/targets/target.h"

namespace tronc {
namespace {

void ReportUses(const Target& target, std::span<const FeatureUse> uses, Findings& findings) {
  for (const Limit& limit : target.limits) {
    for (const FeatureUse& use : uses) {
      if (use.feature != limit.feature) continue;
      const std::string lost = absl::StrCat("cannot express ", use.what,
                                            limit.rule == Rule::kInexactSetting ? " exactly" : "");
      Finding& finding =
          findings
              .Report(limit.rule, use.origin, target.name.empty() ? "Tron" : "--emit ", target.name,
                      " ", limit.message.empty() ? lost : limit.message)
              .Help(limit.help)
              .Loses(limit.rule == Rule::kNoPod);
      // No line says so, and without a place it is told once for the whole tree.
      if (use.feature == Feature::kDefaultQueueing) finding.place.origin = {};
    }
  }
}

}  // namespace

void CheckLimits(const Target& target, const Emission& emission) {
  Findings& findings = emission.findings;
  for (const auto& [job, actions, run] : emission.jobs) {
    const Findings::Scope job_scope(findings, job->subject, job->name.origin());
    if (emission.together && target.whole_jobs &&
        !std::ranges::all_of(job->actions, &Action::selected)) {
      findings.Report(Rule::kCannotEmit, {}, "--emit ", target.name, " cannot write part of a job")
          .Help("select the whole job, ", job->id);
    }
    ReportUses(target, FindFeatureUses(emission.service, *job), findings);
    for (const CompiledAction& compiled : actions) {
      const Task& task = compiled.task;
      const Findings::Scope scope(findings, *task.subject, task.name.origin());
      ReportUses(target, FindFeatureUses(task), findings);
    }
  }
}

}  // namespace tronc
