// One tron file after inheritance and defaults, with what the rest of the tree says about it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/soa/config.h"
#include "compiler/soa/master.h"
#include "schema/tron/command.h"
#include "schema/tron/schedule.h"
#include "system_config/profile.h"

namespace tronc {

// What `deployments.json` says about an action's deploy group.
struct Deployment {
  Node file;        // Absent if the service has none.
  Node image_name;  // Without the registry. Absent if the action is not deployed.
  Node image_version;
  Node registry;
};

struct Action : ActionConfig {
  // An action of the same job that requires this one.
  struct Dependant {
    size_t index = 0;
    Origin origin;
  };
  Node name;
  Node written;    // The mapping, for the places of its keys.
  string_view id;  // service.job.action
  Subject subject;
  Node instance;  // job.action
  bool cleanup = false;
  bool selected = false;
  bool overridden = false;  // It has keys from `--with`.
  Executor runs_on = Executor::kKubernetes;
  std::optional<CommandParts> parsed_command;
  Node hostname;
  Node executor_pool;  // Only for Spark, whose `pool` is then the driver's.
  std::vector<Dependant> dependants;
  Node expanded_deploy_group;
  Deployment deployment;
  bool authenticates = false;
  std::vector<string_view> shared_secret_volumes;

  bool on_kubernetes() const { return runs_on != Executor::kSsh; }
  bool has_pod() const { return on_kubernetes(); }
};

struct Job : JobConfig {
  Node name;
  Node written;
  string_view id;  // service.job
  Subject subject;
  std::optional<Schedule> times;
  TimeZone zone;
  Node cron_line;               // The schedule, if it is in Kubernetes' dialect.
  std::vector<Action> actions;  // The cleanup action is last.
};

struct Service {
  Node name;  // Its origin is the top of the tron file.
  Subject subject;
  string_view cluster;
  string_view compute_cluster;
  const Profile* profile = &kPaastaProfile;
  Node file;
  Node metadata;    // service.yaml
  Node monitoring;  // monitoring.yaml
  Master master;
  std::vector<Job> jobs;  // Those with a selected action.
};

// The text of a piece of a command or an event that is the same in every run.
std::string RenderFixedPart(const CommandPart& part, const Service& service, const Job& job,
                            const Action& action);

}  // namespace tronc
