#pragma once

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/plan/placement.h"

namespace tronc {

// PaaSTA sets it last, so it is the one name that can be in both `env` and `secret_env`.
inline constexpr string_view kLogspoutVariable = "ENABLE_PER_INSTANCE_LOGSPOUT";

constexpr bool IsPort(int64_t number) { return number > 0 && number <= 65535; }

struct SecretVariable {
  Node name;
  Node secret;  // The name of the Kubernetes Secret or ConfigMap.
  Node key;
  Node owner;  // The service, or `_shared`. Absent for any other source.
  // The last two are named by the user, and not by tronc.
  enum class Source : uint8_t { kManaged, kSecret, kConfigMap } source = Source::kManaged;
};

struct HostVolume {
  Node container_path;
  Node host_path;
  Node mode;
};

struct SecretVolume {
  Node written;
  Node secret;
  Node owner;
};

// What Tron is told to run, and what tronc adds to that. Every target is built from these.
struct Task : Orchestration {
  const Service* service = nullptr;
  const Job* job = nullptr;
  const Action* action = nullptr;

  Node name;
  string_view id;  // service.job.action
  const Subject* subject = nullptr;
  Node instance;  // job.action
  bool cleanup = false;
  bool on_kubernetes = false;
  bool has_pod = false;
  const CommandParts* parsed_command = nullptr;  // Null if the command has a fault.

  Origin prerequisites_key;

  std::vector<SecretVolume> secret_volumes;
  Node service_account;

  // The rest is only for an action that runs on Kubernetes.
  Node image = "";                    // Empty if the action is not deployed.
  bool image_needs_registry = false;  // It is from deployments.json, and none was put before it.
  Node pool;
  Node cpus;
  Node mem;
  Node disk;
  Node shm_size;
  Node cap_add;
  bool restricted = false;  // To the Pod Security Standard of that name.
  Node argo_executor_limits;
  Node iam_role;
  Node labels;
  Node annotations;
  std::vector<Entry> env;
  std::vector<SecretVariable> secret_env;
  std::vector<Entry> field_env;  // From a variable to the field of the pod that it holds.
  Node ports;
  std::vector<HostVolume> host_volumes;
  // System volumes that PaaSTA took for duplicates, and that Tron mounts all the same.
  std::vector<HostVolume> restored_volumes;
  Node token_volumes;
  Placement placement;
  std::vector<Entry> devices;  // From a resource to its count.
  Node runtime_class;
  Node scheduler_name;
  std::vector<Node> patches;  // Each `pod` that applies, in order.
  Node args;
  // Whether a list, a variable's value or a patch has braces for FillTexts to look at.
  bool has_texts_to_fill = false;

  // The rest is only for a Spark driver.
  // From each setting's name to its text, in order. Not intact if one of them has a fault.
  Node spark_settings;
  Node executor_pool;
  std::shared_ptr<const CommandParts> rewritten_command;  // Keeps `parsed_command` alive.
};

class Matcher;

struct PlanContext {
  const SystemConfig& system;
  string_view image;  // Replaces every action's, unless it is empty.
  Arena& arena;
  Findings& findings;
  const Matcher* matcher = nullptr;           // Knows the cluster's NodePools.
  std::span<const string_view> closed_pools;  // No advice names them.
  std::span<const Entry> images;              // Replace those of the system config's `images`.
};

Task PlanTask(const Service& service, const Job& job, const Action& action,
              const PlanContext& context);

// texts.cc: under the `kubernetes` profile, variables also stand outside a shell command.
using Fill = absl::FunctionRef<std::string(const CommandPart&)>;
bool HasTextsToFill(const Task& task);
// The task with what `fill` gives in place of each of those.
Task FillTexts(const Task& task, Fill fill, Arena& arena);
// Those of its command and all its other texts.
CommandParts VariablesOf(const Task& task);

// The steps of PlanTask, a file each.
void PlanEnvironment(Task& task, const PlanContext& context);
void PlanSecretVolumes(Task& task, const PlanContext& context);
void PlanHostAndTokenVolumes(Task& task, const PlanContext& context);
void PlanDevices(Task& task, const PlanContext& context);

}  // namespace tronc
