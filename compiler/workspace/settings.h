#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/io/reader.h"

namespace tronc {

inline constexpr string_view kSettingsFile = ".tronc.ini";

// A repository's `.tronc.ini`. Its paths are made to open from the working directory.
struct Settings {
  std::string cluster;
  std::string kube_namespace;
  std::string emit;
  Origin emit_origin;
  std::string system_config;
  std::string spark_config;
  std::vector<std::string> overrides;
  std::vector<std::string> node_files;
  std::string images;
  std::string baseline;
  int threads = 0;
  bool strict = false;
  std::map<Rule, std::optional<Severity>> severities;  // Nothing: off.

  std::optional<Severity> SeverityOf(Rule rule) const {
    const auto chosen = severities.find(rule);
    return chosen != severities.end() ? chosen->second : Describe(rule).severity;
  }
};

Settings ReadSettings(const Reader& reader, const std::string& soa_dir, Findings& findings);

}  // namespace tronc
