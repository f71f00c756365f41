#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "schema/io/file_system.h"
#include "system_config/system_config.h"

namespace tronc {

// Reads a directory of JSON files, or one JSON or YAML file, or nothing if `path` is empty. Then
// applies each KEY=VALUE of `overrides`.
absl::StatusOr<SystemConfig> LoadSystemConfig(const FileSystem& files, const std::string& path,
                                              std::span<const std::string> overrides,
                                              Sources& sources, Arena& arena, Findings& findings);

}  // namespace tronc
