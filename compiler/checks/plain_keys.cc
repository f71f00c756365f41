#include <algorithm>

#include "compiler/checks/checks.h"

namespace tronc {
namespace {

void CheckCommandForm(const Action& action, Findings& findings) {
  const bool has_shell = action.command.is_string();
  if (has_shell && action.args.has_value()) {
    findings
        .Report(Rule::kConflictingKeys, action.written.KeyOrigin("args"),
                "args cannot follow a command that is a string")
        .Help("put them in the string, or write the command as a list");
  } else if (!has_shell && !action.command.invalid() && action.runs_on != Executor::kKubernetes) {
    findings
        .Report(Rule::kConflictingKeys, action.written.KeyOrigin("executor"),
                "this executor needs a command that is a string")
        .Help("write the command as one line of shell");
  }
}

void CheckSizes(const Action& action, Findings& findings) {
  if (!action.resources.has_value()) return;
  for (const string_view key : {"cpus", "mem", "disk"}) {
    if (action.written[key].absent()) continue;
    findings
        .Report(Rule::kConflictingKeys, action.written.KeyOrigin(key), key,
                " cannot be used with resources")
        .Related(action.written.KeyOrigin("resources"), "which replaces it")
        .Help("put the amount in resources");
  }
}

void CheckSources(const Action& action, Findings& findings) {
  for (const Node& source : action.env_from.items()) {
    if (!source.intact() || source["secret"].absent() != source["config_map"].absent()) continue;
    findings
        .Report(Rule::kInvalidValue, source.origin(),
                "an item of env_from needs just one of secret and config_map")
        .Help("write {secret: NAME} or {config_map: NAME}");
  }
}

void CheckActionNamespace(const Task& task, Findings& findings) {
  const Origin key = task.action->written.KeyOrigin("namespace");
  const auto is_managed = [](const SecretVariable& one) {
    return one.source == SecretVariable::Source::kManaged;
  };
  if (!key || !task.secret_volumes.empty() || std::ranges::any_of(task.secret_env, is_managed))
    return;
  findings.Report(Rule::kIgnoredKey, key, "namespace has no effect on an action")
      .Help("set it on the job")
      .Loses();
}

}  // namespace

void CheckPlainKeys(const Task& task, Findings& findings) {
  if (task.service->profile->paasta || !task.action->written.is_map()) return;
  CheckCommandForm(*task.action, findings);
  CheckSizes(*task.action, findings);
  CheckSources(*task.action, findings);
  CheckActionNamespace(task, findings);
}

}  // namespace tronc
