#include "compiler/pipeline.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "compiler/checks/claims.h"
#include "compiler/checks/triggers.h"
#include "compiler/parallel.h"

namespace tronc {

// What is left of a file once its arena has gone.
struct Pipeline::Outcome {
  Findings findings;
  std::vector<Claim> claims;
  Triggers triggers;
  const SourceFile* source = nullptr;  // Null if it could not be read.
  size_t actions = 0;
};

void Pipeline::BuildFile(size_t index, Build& build) {
  const TronFile& file = files_[index];
  BuildService(site_, goal_, tree_, file, FileSelection(selectors_, file.service, file.cluster),
               build);
  matches_.Note(build.service);
}

void Pipeline::Summarize(const Build& build, Outcome& outcome) const {
  if (build.service.file.is_map()) outcome.source = build.service.name.origin().file;
  if (goal_.checks_policy) outcome.triggers = FindTriggers(build.service);
  for (const CompiledJob& job : build.jobs) {
    outcome.actions += job.actions.size();
    for (const CompiledAction& action : job.actions) ClaimReferences(action.task, outcome.claims);
  }
  for (const Object& object : build.objects) ClaimName(object, outcome.claims);
}

void Pipeline::CheckAcrossFiles(std::span<Outcome> outcomes) {
  std::map<string_view, std::vector<size_t>> by_cluster;
  for (size_t i = 0; i < files_.size(); ++i) by_cluster[files_[i].cluster].push_back(i);
  for (const auto& [cluster, indexes] : by_cluster) {
    std::vector<const std::vector<Claim>*> claims;
    std::map<std::string, Triggers> triggers;
    for (const size_t i : indexes) {
      claims.push_back(&outcomes[i].claims);
      triggers.emplace(files_[i].service, std::move(outcomes[i].triggers));
    }
    CheckClaims(claims, findings_);
    CheckTriggers(std::move(triggers), cluster, tree_, findings_);
  }
}

absl::Status Pipeline::Run(absl::FunctionRef<void(size_t, Build&)> visit) {
  std::vector<Outcome> outcomes(files_.size());
  std::atomic<size_t> done = 0;
  ParallelFor(files_.size(), site_.inputs().threads, [&](size_t index) {
    Build build;
    BuildFile(index, build);
    visit(index, build);
    Summarize(build, outcomes[index]);
    outcomes[index].findings = std::move(build.findings);
    if (site_.inputs().progress) site_.inputs().progress(++done, files_.size());
  });
  for (size_t i = 0; i < files_.size(); ++i) {
    findings_.Append(std::move(outcomes[i].findings));
    action_count_ += outcomes[i].actions;
    const bool whole = FileSelection(selectors_, files_[i].service, files_[i].cluster).whole();
    if (whole && outcomes[i].source != nullptr) wholly_checked_.push_back(outcomes[i].source);
  }
  CheckAcrossFiles(outcomes);
  return CheckSelectors();
}

absl::Status Pipeline::CheckSelectors(const Pipeline* other) const {
  return matches_.Check(tree_, cluster_, other != nullptr ? &other->matches_ : nullptr);
}

Triage Pipeline::MakeTriage(Triage::Mode mode) const {
  return {site_, mode, goal_.target == nullptr || goal_.target->for_tron};
}

std::vector<Diagnostic> Pipeline::Diagnose(Triage::Mode mode) const {
  Triage triage = MakeTriage(mode);
  triage.Add(site_.findings());
  triage.Add(findings_);
  if (mode == Triage::Mode::kValidate) triage.AddUnusedSuppressions(wholly_checked_);
  return std::move(triage).Finish();
}

}  // namespace tronc
