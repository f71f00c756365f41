#include "compiler/emit/target.h"

#include <array>

namespace tronc {
namespace {

constexpr std::array kTargets = {&kPodTarget, &kTronfigTarget};

// Where a feature is used, and what to call it.
struct Use {
  Origin origin;
  string_view what;
};

std::vector<Use> FindUses(Feature feature, const Task& task) {
  const Action& action = *task.action;
  const bool has_pod = action.runs_on == Executor::kKubernetes;
  std::vector<Use> uses;
  const auto key = [&](string_view name, bool used = true) {
    if (used && action.written[name].has_value())
      uses.push_back({action.written.KeyOrigin(name), name});
  };
  switch (feature) {
    case Feature::kDevices:
      for (const Entry& device : task.devices)
        uses.push_back({device.key.origin(), device.key.text()});
      break;
    case Feature::kTolerations:
      key("tolerations", has_pod && !action.tolerations.empty());
      if (task.placement.tolerations.size() > action.tolerations.size()) {
        uses.push_back({action.pool.origin(), "the tolerations for this pool's taints"});
      }
      break;
    case Feature::kPreferences:
      key("node_selectors_preferred", !task.placement.preferences.empty());
      break;
    case Feature::kRuntimeClass:
      if (task.runtime_class.has_value())
        uses.push_back({action.pool.origin(), "this pool's runtime class"});
      break;
    case Feature::kSharedMemory:
      key("shm_size", has_pod);
      break;
    case Feature::kSsh:
      if (action.runs_on == Executor::kSsh)
        uses.push_back({action.executor.origin(), "an ssh action"});
      break;
    case Feature::kSpark:
      if (action.runs_on == Executor::kSpark)
        uses.push_back({action.executor.origin(), "a Spark driver"});
      break;
    case Feature::kLastSuccess:
      for (const CommandPart& part : action.parsed_command.value_or(CommandParts())) {
        if (part.kind == CommandPart::Kind::kLastSuccess) uses.push_back({part.origin, part.text});
      }
      break;
  }
  return uses;
}

}  // namespace

std::span<const Target* const> AllTargets() { return kTargets; }

const Target* FindTarget(string_view name) {
  for (const Target* target : kTargets) {
    if (target->name == name) return target;
  }
  return nullptr;
}

void CheckLimits(const Target& target, const Emission& emission) {
  Findings& findings = emission.findings;
  for (const auto& [job, actions] : emission.jobs) {
    if (target.whole_jobs && actions.size() < job->actions.size()) {
      const Findings::Scope scope(findings, job->id, job->name.origin());
      findings.Report(Rule::kCannotEmit, {}, "--emit ", target.name, " cannot write part of a job")
          .Help("select ", job->id);
    }
    for (const auto& [task, pod, fit] : actions) {
      const Findings::Scope scope(findings, task.action->id, task.action->name.origin());
      for (const Limit& limit : target.limits) {
        for (const Use& use : FindUses(limit.feature, task)) {
          findings
              .Report(limit.rule, use.origin, "--emit ", target.name, " cannot express ", use.what)
              .Help(limit.help);
        }
      }
    }
  }
}

}  // namespace tronc
