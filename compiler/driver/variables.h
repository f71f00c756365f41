#pragma once

// `--var`: the variables of a command that only its launcher knows.

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "compiler/targets/target.h"

namespace tronc {

// It points into the map that it was read from.
struct LaunchVariables {
  std::optional<absl::Time> last_success;
  string_view job_status = Run().job_status;
  std::vector<Entry> context;  // Add to MASTER's command_context, or replace its keys.
};

// Refuses what the target would not use.
absl::StatusOr<LaunchVariables> ReadLaunchVariables(const std::map<std::string, std::string>& given,
                                                    const Target& target);

// Finds a name that is a slip: neither command_context nor any command has it. For any threads.
class UnusedVariables {
 public:
  explicit UnusedVariables(std::span<const Entry> context);

  void Note(const Service& service);
  absl::Status Check() const;

 private:
  std::mutex mutex_;
  std::set<string_view> names_;
};

}  // namespace tronc
