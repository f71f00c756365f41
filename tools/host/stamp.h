#pragma once

// The first line of each YAML file in --out-dir, which says that tronc wrote it, and for what:
//
//   # Written by tronc for ads.report from ./ads/tron-prod.yaml (b7d526d273ed)
//
// The hash covers the file's name and text, so a copy or an edit is no longer tronc's. Version 1
// has no `from` part.

#include <optional>
#include <string>

#include "schema/base/text.h"

namespace tronc {

struct Stamp {
  std::string subject;  // The service, job or action.
  std::string service;
  std::string cluster;  // Empty in version 1.
};

std::string AddStamp(const Stamp& stamp, string_view file_name, string_view text);

// Nothing unless tronc wrote this text under this name. A checkout may have changed the line ends.
std::optional<Stamp> ReadStamp(string_view file_name, string_view text);

}  // namespace tronc
