#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/checks/checks.h"

namespace tronc {
namespace {

// What an action still uses when it has no pod.
constexpr std::array<string_view, 16> kSshKeys = {"command",
                                                  "executor",
                                                  "node",
                                                  "requires",
                                                  "retries",
                                                  "retries_delay",
                                                  "expected_runtime",
                                                  "triggered_by",
                                                  "trigger_downstreams",
                                                  "trigger_timeout",
                                                  "on_upstream_rerun",
                                                  "idempotent",
                                                  "service",
                                                  "deploy_group",
                                                  "secret_volumes",
                                                  "service_account_name"};

void ReportIgnored(const Node& key, string_view where, string_view help, Findings& findings) {
  findings.Report(Rule::kIgnoredKey, key.origin(), key.text(), " has no effect", where).Help(help);
}

// The field table is the one place that says which keys do nothing, and what to use in their stead.
bool CheckAgainstTable(const Entry& entry, const Field& field, const Node& name,
                       Findings& findings) {
  string_view advice = field.description;
  if (!absl::ConsumePrefix(&advice, "Ignored")) return false;
  if (field.key != "name" || entry.value != name) {
    ReportIgnored(entry.key, "",
                  absl::ConsumePrefix(&advice, ": ") ? absl::StripSuffix(advice, ".") : "remove it",
                  findings);
  }
  return true;
}

void CheckOverwrittenVariables(const Action& action, Findings& findings) {
  constexpr std::array<string_view, 5> kSetLast = {"PAASTA_POD_IP", "TRON_ACTION", "TRON_JOB_NAME",
                                                   "TRON_JOB_NAMESPACE", "TRON_RUN_NUM"};
  for (const auto& [name, value] : action.env.entries()) {
    const bool forced = name.text() == "ENABLE_PER_INSTANCE_LOGSPOUT" && value.text() != "1";
    if (forced || std::ranges::count(kSetLast, name.text()) > 0) {
      ReportIgnored(name, ", because PaaSTA or Tron sets it last", "use another name", findings);
    }
  }
}

}  // namespace

void CheckIgnoredKeys(const Job& job, Findings& findings) {
  for (const Entry& entry : job.written.entries()) {
    const Field* field = JobTable().shape().FindField(entry.key.text());
    if (field != nullptr) CheckAgainstTable(entry, *field, job.name, findings);
  }
}

void CheckIgnoredKeys(const Action& action, Findings& findings) {
  CheckOverwrittenVariables(action, findings);
  for (const Entry& entry : action.written.entries()) {
    const Field* field = ActionTable().shape().FindField(entry.key.text());
    if (field == nullptr || CheckAgainstTable(entry, *field, action.name, findings)) continue;
    if (action.runs_on == Executor::kSsh && std::ranges::count(kSshKeys, field->key) == 0) {
      ReportIgnored(entry.key, " on an ssh action", "remove it", findings);
    } else if (action.runs_on == Executor::kSpark) {
      continue;
    } else if (absl::StartsWith(field->description, "Spark only")) {
      ReportIgnored(entry.key, " outside Spark", "remove it, or set executor: spark", findings);
    } else if (field->key == "max_runtime") {
      findings
          .Report(Rule::kTronCannotRun, entry.key.origin(),
                  "Tron ignores an action's max_runtime outside Spark")
          .Help("set max_runtime on the job");
    } else if (field->key == "docker_url" || field->key == "namespace") {
      findings
          .Report(Rule::kPaastaRefuses, entry.key.origin(), "`paasta validate` refuses ",
                  field->key, ", though PaaSTA obeys it")
          .Help("remove it if PaaSTA still checks this tree");
    }
  }
}

}  // namespace tronc
