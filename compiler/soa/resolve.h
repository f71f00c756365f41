#pragma once

#include <string>

#include "compiler/soa/service.h"
#include "compiler/workspace/discovery.h"
#include "system_config/system_config.h"

namespace tronc {

// Sends the actions of one pool to another, as if their files had been edited.
struct PoolMove {
  std::string from;
  std::string to;
};

struct ResolveContext {
  ServiceFiles& files;
  const SystemConfig& system;
  std::span<const PoolMove> moves;
  std::span<const Entry> variables;  // For commands, beside MASTER's.
  Node overrides;                    // The last layer of each selected action.
  Arena& arena;
  Findings& findings;
};

Node ReadTronFile(ServiceFiles& files, string_view service, string_view cluster,
                  const Profile& profile, Arena& arena, Findings& findings);
// Whether a top-level key holds a template, and no job.
bool IsTemplate(const Node& key);

Service ResolveService(const TronFile& file, const FileSelection& selection,
                       const ResolveContext& context);

}  // namespace tronc
