#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "tools/cli/command.h"
#include "tronc/tronc.h"

namespace tronc {

// The flags that say what to read, which most commands share.
struct CommonFlags {
  Inputs given{.soa_dir = ""};
  Selection selection;

  // --soa-dir, --system-config, --set, --state, --images and --jobs.
  std::vector<Flag> PlatformFlags();
  // The same, for a command that reads nothing of the tree but its `.tronc.ini`.
  std::vector<Flag> PlatformFlagsWithoutTree();
  Flag ClusterFlag();
  // Those, with selectors, --service and --cluster.
  std::vector<Flag> TreeFlags(string_view arguments = "SELECTOR");
  // With the environment applied. `.tronc.ini` comes later.
  Inputs Resolve() const;
};

std::vector<Flag> operator+(std::vector<Flag> first, const std::vector<Flag>& second);

// How to print diagnostics.
Flag FormatFlag(std::string& format);
Flag EmitFlag(std::string& target,
              string_view help = "Judge this target's pods (default: as .tronc.ini says)");

Flag WithFlag(std::vector<std::string>& pairs);

// Of a flag that takes NAME=VALUE. Refuses two values for one name.
absl::StatusOr<std::map<std::string, std::string>> ReadPairs(string_view flag,
                                                             std::span<const std::string> pairs);

struct Target;

// Takes what EmitFlag was given. Null if that is nothing.
const Target* GivenTarget(const std::string& name);
absl::StatusOr<absl::Time> ParseTimeFlag(string_view flag, const std::string& text);
// The same for the library's options. Leaves `time` alone if the flag was not given.
absl::Status ReadTimeFlag(string_view flag, const std::string& text,
                          std::optional<std::chrono::sys_seconds>& time);

}  // namespace tronc
