#include <algorithm>

#include "absl/strings/ascii.h"
#include "compiler/checks/checks.h"
#include "schema/base/suggest.h"

namespace tronc {
namespace {

void CheckIdentifier(const Node& name, string_view what, Findings& findings) {
  if (kIdentifier.matches(name.text())) return;
  findings
      .Report(Rule::kInvalidName, name.origin(), "cannot use the ", what, " name ",
              Quote(name.text()))
      .Help("use ", kIdentifier.expected);
}

void CheckNodeExists(const Node& node, const Master& master, Findings& findings) {
  if (!node.is_string() || master.hosts.invalid() || master.hosts.Find(node.text()) != nullptr)
    return;
  const auto name = [](const Entry& host) { return host.key.text(); };
  findings
      .Report(Rule::kUnknownNode, node.origin(), "MASTER.yaml has no node ", Quote(node.text()),
              node.origin() ? "" : ", which is the default")
      .Related(master.hosts.origin(), "MASTER.yaml's nodes")
      .Suggest(DidYouMean(findings, node.text(), master.hosts.entries(), name),
               "use a node or node pool of MASTER.yaml, or add this one there");
}

void CheckCommandIsNotBlank(const Task& task, Findings& findings) {
  const Action& action = *task.action;
  const auto is_blank = [&](const CommandPart& part) {
    const Node value = part.kind == CommandPart::Kind::kContext
                           ? task.service->master.context[part.text]
                           : part.text;
    return value.is_string() && absl::StripAsciiWhitespace(value.text()).empty();
  };
  if (!action.parsed_command || !std::ranges::all_of(*action.parsed_command, is_blank)) return;
  findings.Report(Rule::kInvalidCommand, action.command.origin(), "the command is empty")
      .Help("to do nothing, write \"true\"");
}

void CheckEventNames(const Task& task, Findings& findings) {
  const Node& context = task.service->master.context;
  for (const Node& event : task.action->triggered_by.items()) ParseEvent(event, context, findings);
  for (const auto& [key, value] : task.action->trigger_downstreams.entries()) {
    ParseEvent(key, context, findings);
    ParseEvent(value, context, findings);
  }
}

void CheckVolumeDetails(const Task& task, Findings& findings) {
  for (const Node& volume : task.action->secret_volumes.items()) {
    const Node& name = volume["secret_name"];
    for (const Node& item : volume["items"].items()) {
      if (item["key"] == name) continue;
      findings
          .Report(Rule::kRefusedValue, item["key"].origin(), "the item's key ",
                  Quote(item["key"].text()), " differs from the volume's secret_name")
          .Related(name.origin(), "the secret")
          .Help("write key: ", name.text());
    }
  }
  for (const Node& volume : task.token_volumes.items()) {
    for (const string_view key : {"audience", "container_path"}) {
      if (!volume[key].empty()) continue;
      findings
          .Report(Rule::kRefusedValue, volume[key].origin(), "a token volume's ", key, " is empty")
          .Help("give it a value");
    }
  }
}

void CheckOperators(const Placement& placement, Findings& findings) {
  for (const Requirement& requirement : placement.affinities) {
    if (requirement.op == Operator::kDoesNotExist) {
      findings
          .Report(Rule::kTronCannotRun, requirement.origin,
                  "Tron refuses to load any job of a service that uses DoesNotExist")
          .Help("under Tron, use NotIn with the label's values");
    } else if (requirement.op == Operator::kGt || requirement.op == Operator::kLt) {
      findings
          .Report(Rule::kTronCannotRun, requirement.origin,
                  "Tron cannot launch an action that uses ", OperatorName(requirement.op))
          .Help("under Tron, list the values to allow");
    }
  }
}

}  // namespace

void CheckJobLoads(const Service& service, const Job& job, Findings& findings) {
  CheckIdentifier(job.name, "job", findings);
  if (!service.master.found && job.node.origin() && service.profile->paasta)
    findings.Skip(Rule::kUnknownNode, "no MASTER.yaml");
  if (job.written.is_map()) CheckNodeExists(job.node, service.master, findings);
  if (job.written.is_map() && job.time_zone.absent() && service.master.zone_elsewhere) {
    findings
        .Report(Rule::kUnknownTimeZone, job.written.KeyOrigin("schedule"),
                "the job has no time_zone, and the cluster ", Quote(service.cluster),
                " has no MASTER.yaml to give it one")
        .Related(service.master.zone_elsewhere, "another cluster is not on UTC")
        .Help("add tron/", service.cluster, "/MASTER.yaml, or set time_zone on the job");
  }
  if (job.written_actions.is_map() && job.written["actions"].empty()) {
    findings.Report(Rule::kRefusedValue, job.written.KeyOrigin("actions"), "the job has no actions")
        .Help("add one, or remove the job");
  }
}

void ReportUnknownLastSuccess(const Task& task, bool may_be_given, Findings& findings) {
  if (!task.has_pod) return;
  for (const CommandPart& part : VariablesOf(task)) {
    if (part.kind != CommandPart::Kind::kLastSuccess) continue;
    if (may_be_given) return findings.Skip(Rule::kCannotEmit, "compile needs --var last_success");
    findings
        .Report(Rule::kCannotEmit, part.origin,
                "tronc knows of no earlier run, so it cannot fill in {", part.text, "}")
        .Help(
            "pass --var last_success=TIME, or use --runs, which takes the previous scheduled time");
  }
}

void CheckActionLaunches(const Task& task, Findings& findings) {
  const Action& action = *task.action;
  CheckIdentifier(action.name, "action", findings);
  if (!action.cleanup && action.name.text() == "cleanup") {
    findings.Report(Rule::kInvalidName, action.name.origin(), "the action name cleanup is reserved")
        .Help("rename the action, or make it the job's cleanup_action");
  }
  if (action.iam_role.has_value() && action.service_account_name.has_value()) {
    findings
        .Report(
            Rule::kConflictingKeys, action.written.KeyOrigin("service_account_name"),
            "service_account_name cannot be used with iam_role, which implies a service account")
        .Related(action.written.KeyOrigin("iam_role"), "the role")
        .Help("keep one of the two");
  }
  CheckNodeExists(action.node, task.service->master, findings);
  CheckCommandIsNotBlank(task, findings);
  CheckEventNames(task, findings);
  CheckVolumeDetails(task, findings);
  CheckOperators(task.placement, findings);
}

}  // namespace tronc
