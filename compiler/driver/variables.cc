#include "compiler/driver/variables.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "schema/base/text.h"
#include "schema/tron/command.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 3> kJobStatuses = {"SUCCESS", "FAILURE", "UNKNOWN"};

template <typename... Pieces>
absl::Status RefuseVariable(string_view name, const Pieces&... why) {
  return absl::InvalidArgumentError(absl::StrCat("the variable ", Printable(name), " ", why...));
}

absl::Status ReadVariable(const std::string& name, const std::string& value, const Target& target,
                          LaunchVariables& variables) {
  const bool is_status = name == "cleanup_job_status";
  const bool of_one_run = is_status || name == "last_success";
  // A workflow learns the status as it runs.
  const bool knows_status = target.whole_jobs || !target.one_run;
  if (target.for_tron || (is_status ? knows_status : of_one_run && &target == &kCronJobTarget))
    return RefuseVariable(name, "has no effect on the target ", target.name, "; leave it out");
  if (is_status) {
    if (std::ranges::count(kJobStatuses, value) == 0)
      return RefuseVariable(name, "must be SUCCESS, FAILURE or UNKNOWN, not ", Quote(value));
    variables.job_status = value;
  } else if (of_one_run) {
    variables.last_success = ParseRunTime(value);
    if (!variables.last_success)
      return RefuseVariable(name, "must be a time such as 2026-03-01T09:30:00Z, not ",
                            Quote(value));
  } else if (IsBuiltInVariable(name)) {
    return RefuseVariable(name, "follows from the job and the run's time; leave it out");
  } else {
    variables.context.push_back({name, value});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<LaunchVariables> ReadLaunchVariables(const std::map<std::string, std::string>& given,
                                                    const Target& target) {
  LaunchVariables variables;
  for (const auto& [name, value] : given) {
    if (absl::Status status = ReadVariable(name, value, target, variables); !status.ok())
      return status;
  }
  return variables;
}

UnusedVariables::UnusedVariables(std::span<const Entry> context) {
  for (const Entry& variable : context) names_.insert(variable.key.text());
}

void UnusedVariables::Note(const Service& service) {
  const std::lock_guard lock(mutex_);
  std::erase_if(names_, [&](string_view name) {
    return service.master.context.KeyOrigin(name) ||
           absl::StrContains(service.name.origin() ? service.name.origin().file->text() : "",
                             absl::StrCat("{", name, "}"));
  });
}

absl::Status UnusedVariables::Check() const {
  if (names_.empty()) return absl::OkStatus();
  return RefuseVariable(*names_.begin(),
                        "is not last_success or cleanup_job_status, and neither command_context "
                        "nor a selected service has it; check its spelling");
}

}  // namespace tronc
