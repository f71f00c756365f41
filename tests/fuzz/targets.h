// What the fuzzers and the unit tests run. Each takes any bytes, and aborts if a promise is broken.
#pragma once

#include "absl/strings/string_view.h"

namespace tronc {

// A tron file, optionally followed by a line "#system" and a system config.
void FuzzProject(absl::string_view input);
// The value of a job's `schedule`, both as a bare string and as YAML.
void FuzzSchedule(absl::string_view input);
void FuzzCommand(absl::string_view input);
// An amount, both as a bare string and as YAML.
void FuzzQuantity(absl::string_view input);

}  // namespace tronc
