// Where a shell command starts Spark: as PaaSTA finds that, and as its author meant it.
#pragma once

#include <string>

#include "schema/base/source.h"

namespace tronc {

// What goes around the launcher.
struct LaunchOptions {
  std::string settings;    // After it.
  std::string time_limit;  // The duration for `timeout`, before spark-submit. May be empty.
};

bool HasLauncher(string_view command);
bool IsTimeoutDuration(string_view text);

// PaaSTA looks for a launcher's name anywhere, even inside a word.
std::string LaunchAsPaasta(string_view command, const LaunchOptions& options);
// The same text wherever PaaSTA's works.
std::string LaunchAsMeant(string_view command, const LaunchOptions& options);

}  // namespace tronc
