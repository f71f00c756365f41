#include <algorithm>
#include <array>

#include "compiler/checks/checks.h"

namespace tronc {
namespace {

void ReportIgnored(const Node& key, string_view where, string_view help, Findings& findings) {
  findings.Report(Rule::kIgnoredKey, key.origin(), key.text(), " has no effect", where).Help(help);
}

// A `name` that repeats the key above it misleads nobody.
void ReportIgnoredField(const Entry& entry, string_view advice, const Node& name,
                        Findings& findings) {
  if (entry.key.text() == "name" && entry.value == name) return;
  ReportIgnored(entry.key, "", advice.empty() ? "remove it" : advice, findings);
}

void ReportCaveat(const Node& key, Caveat caveat, Findings& findings) {
  if (caveat == Caveat::kTronIgnores) {
    findings
        .Report(Rule::kTronCannotRun, key.origin(), "Tron ignores an action's ", key.text(),
                " outside Spark")
        .Help("set ", key.text(), " on the job");
  } else if (caveat == Caveat::kPaastaRefuses) {
    findings
        .Report(Rule::kPaastaRefuses, key.origin(), "`paasta validate` refuses ", key.text(),
                ", though PaaSTA obeys it")
        .Help("remove it if PaaSTA still checks this tree");
  }
}

void CheckOverwrittenVariables(const Action& action, const Profile& profile, Findings& findings) {
  constexpr std::array<string_view, 4> kSetLast = {"TRON_ACTION", "TRON_JOB_NAME",
                                                   "TRON_JOB_NAMESPACE", "TRON_RUN_NUM"};
  for (const auto& [name, value] : action.env.entries()) {
    const bool forced = name.text() == profile.pod_ip_variable ||
                        (name.text() == kLogspoutVariable && value.text() != "1");
    if ((forced && profile.paasta) || std::ranges::count(kSetLast, name.text()) > 0) {
      ReportIgnored(name,
                    profile.paasta ? ", because PaaSTA or Tron overwrites it"
                                   : ", because tronc overwrites it",
                    "use another name", findings);
    }
  }
}

}  // namespace

void CheckIgnoredKeys(const Job& job, const Profile& profile, Findings& findings) {
  for (const Entry& entry : job.written.entries()) {
    const Field* field = JobTable(profile).shape().FindField(entry.key.text());
    if (field != nullptr && field->ignored)
      ReportIgnoredField(entry, field->description, job.name, findings);
  }
}

void CheckIgnoredKeys(const Action& action, const Profile& profile, Findings& findings) {
  CheckOverwrittenVariables(action, profile, findings);
  if (action.has_pod() && action.image.has_value() && action.docker_url.has_value()) {
    ReportIgnored({"docker_url", action.written.KeyOrigin("docker_url")}, " when image is set",
                  "keep one of the two", findings);
  }
  for (const Entry& entry : action.written.entries()) {
    const auto* row = ActionTable(profile).FindRow(entry.key.text());
    if (row == nullptr) continue;
    if (row->ignored) {
      ReportIgnoredField(entry, row->description, action.name, findings);
    } else if (row->traits.executors.Has(action.runs_on)) {
      const bool obeyed =
          action.runs_on == Executor::kSpark && row->traits.caveat == Caveat::kTronIgnores;
      if (action.has_pod() && !obeyed) ReportCaveat(entry.key, row->traits.caveat, findings);
    } else if (action.on_kubernetes()) {
      ReportIgnored(entry.key, " outside Spark", "remove it, or set executor: spark", findings);
    } else {
      ReportIgnored(entry.key, " on an ssh action", "remove it", findings);
    }
  }
}

}  // namespace tronc
