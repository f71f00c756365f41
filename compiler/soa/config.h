// Jobs and actions as they were written. A member is absent if its key is and has no default, and
// invalid if its value has been reported.
#pragma once

#include "compiler/kube/image_reference.h"
#include "compiler/soa/key_traits.h"
#include "schema/shape/table.h"
#include "system_config/profile.h"

namespace tronc {

struct JobConfig {
  Node schedule;
  Node written_actions;
  Node cleanup_action;
  Node node;
  Node image;
  Node deploy_group;
  Node cost_owner;
  Node monitoring;
  Node time_zone;
  Node queueing;
  Node allow_overlap;
  Node all_nodes;
  Node enabled;
  Node run_limit;
  Node max_runtime;
  Node expected_runtime;
  Node pod;

  // Only under the `kubernetes` profile.
  Node object_name;
  Node kube_namespace;
  Node cronjob_patch;
};

// The keys of an action that say what to run and when, whatever runs it.
struct Orchestration {
  Node command;
  Node executor;
  Node node;
  Node prerequisites;  // `requires`
  Node retries;
  Node retries_delay;
  Node expected_runtime;
  Node max_runtime;
  Node triggered_by;
  Node trigger_downstreams;
  Node trigger_timeout;
  Node on_upstream_rerun;
  Node idempotent;
};

// Adds the keys that the plan makes a pod from.
struct ActionConfig : Orchestration {
  Node service;
  Node image;
  Node deploy_group;
  Node docker_url;
  Node secret_namespace;  // `namespace`
  Node cost_owner;
  Node cpus;
  Node mem;
  Node disk;
  Node env;
  Node ssm_secrets;
  Node extra_volumes;
  Node uses_bulkdata;
  Node secret_volumes;
  Node projected_sa_volumes;
  Node cap_add;
  Node iam_role;
  Node service_account_name;

  Node pool;
  Node node_selectors;
  Node node_selectors_preferred;
  Node deploy_whitelist;
  Node deploy_blacklist;
  Node tolerations;
  Node gpus;
  Node neuron_devices;
  Node neuron_cores;
  Node extended_resources;
  Node shm_size;
  Node pod;

  Node spark_args;
  Node mrjob;
  Node force_spark_resource_configs;

  // Only under the `kubernetes` profile.
  Node args;
  Node resources;
  Node env_from;
  Node container_name;
  Node job_patch;
  Node queue;
};

const Table<JobConfig, KeyTraits>& JobTable();
const Table<ActionConfig, KeyTraits>& ActionTable();
// plain_tables.cc: the same for PaaSTA, and with more and wider keys for a plain cluster.
const Table<JobConfig, KeyTraits>& JobTable(const Profile& profile);
const Table<ActionConfig, KeyTraits>& ActionTable(const Profile& profile);
// What an editor offers and the reference lists. A plain cluster's have none of PaaSTA's own keys.
Shape OfferedJobShape(const Profile& profile);
Shape OfferedActionShape(const Profile& profile);
// Whether, under the `kubernetes` profile, this key of a job is only a default for its actions.
bool IsActionDefault(string_view key);
const Shape& MonitoringShape();
Shape SparkArgsShape();

extern const Pattern kIdentifier;
extern const Pattern kCostOwner;

}  // namespace tronc
