// One tron file after inheritance and defaults, with what the rest of the tree says about it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/soa/config.h"
#include "compiler/soa/master.h"
#include "schema/tron/command.h"
#include "schema/tron/schedule.h"

namespace tronc {

enum class Executor : uint8_t { kKubernetes, kSsh, kSpark };

// What `deployments.json` says about an action's deploy group.
struct Deployment {
  Node file;        // Absent if the service has none.
  Node image_name;  // Without the registry. Absent if the action is not deployed.
  Node image_version;
  Node registry;
};

struct Action : ActionConfig {
  Node name;
  Node written;    // The mapping, for the places of its keys.
  string_view id;  // service.job.action
  Node instance;   // job.action
  bool cleanup = false;
  bool selected = false;
  bool whole = true;  // False if a key or value was wrong, so that more may seem to be.

  bool misspelt = false;  // As for a job.

  Executor runs_on = Executor::kKubernetes;
  std::optional<CommandParts> parsed_command;
  Node hostname;
  Node expanded_deploy_group;
  Deployment deployment;
  bool authenticates = false;
  std::vector<string_view> shared_secret_volumes;
};

struct Job : JobConfig {
  Node name;
  Node written;
  string_view id;  // service.job
  std::optional<Schedule> times;
  TimeZone zone;
  bool misspelt = false;        // It has an unknown key, which may be one that seems to be missing.
  std::vector<Action> actions;  // The cleanup action is last.
};

struct Service {
  Node name;  // Its origin is the top of the tron file.
  string_view cluster;
  string_view compute_cluster;
  Node file;
  Node metadata;    // service.yaml
  Node monitoring;  // monitoring.yaml
  const Master* master = nullptr;
  std::vector<Job> jobs;  // Those with a selected action.
};

}  // namespace tronc
