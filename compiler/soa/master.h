#pragma once

#include "compiler/workspace/service_files.h"
#include "schema/base/arena.h"
#include "schema/tron/time_zone.h"

namespace tronc {

// What `tron/<cluster>/MASTER.yaml` tells the jobs of a cluster.
struct Master {
  bool found = false;
  bool launches_pods = false;  // Its k8s_options are enabled.
  Node hosts;             // The host name of each node and node pool. Invalid if they are unknown.
  Node context;           // Extra command variables. Invalid if they are unknown.
  Node final_exit_codes;  // After these, an action is not retried.
  TimeZone zone;
  Origin zone_elsewhere;  // If there is no such file: where another cluster's sets a zone.
};

Master ReadMaster(ServiceFiles& files, string_view cluster, Findings& findings);

}  // namespace tronc
