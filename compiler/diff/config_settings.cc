#include "compiler/diff/config_settings.h"

#include <algorithm>
#include <array>

#include "compiler/pod/pod.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// Their effect is all in the pod, where their many spellings have become one.
constexpr auto kPodKeys = std::to_array<string_view>({"service",
                                                      "image",
                                                      "deploy_group",
                                                      "cpus",
                                                      "mem",
                                                      "disk",
                                                      "env",

                                                      "extra_volumes",
                                                      "uses_bulkdata",
                                                      "secret_volumes",
                                                      "projected_sa_volumes",
                                                      "cap_add",
                                                      "iam_role",
                                                      "service_account_name",
                                                      "pool",
                                                      "node_selectors",
                                                      "node_selectors_preferred",
                                                      "deploy_whitelist",
                                                      "deploy_blacklist",
                                                      "tolerations",
                                                      "gpus",
                                                      "neuron_devices",
                                                      "neuron_cores",
                                                      "extended_resources",
                                                      "shm_size",
                                                      "pod"});
constexpr auto kIdleActionKeys =
    std::to_array<string_view>({"name", "cluster", "constraints", "extra_constraints", "boto_keys",
                                "crypto_keys", "iam_role_provider"});
// These do nothing, or show in the job's actions.
constexpr auto kIdleJobKeys =
    std::to_array<string_view>({"name", "cluster", "service", "actions", "cleanup_action", "node",
                                "image", "deploy_group", "cost_owner", "pod"});

// As it is rendered, but for the dates, which would make the clock a difference.
Node CommandMeaning(const Task& task, Arena& arena) {
  if (!task.action->parsed_command) return task.action->command;
  std::string text;
  for (const CommandPart& part : *task.action->parsed_command) {
    if (part.date == nullptr && part.kind != CommandPart::Kind::kRunId) {
      text += RenderPart(part, task, {});
    } else {
      absl::StrAppend(&text, "{", part.text, "}");
    }
  }
  return arena.Text(text);
}

// What is inherited or filled in. Any other key is as it was written.
Node ResolvedAction(const Task& task, Arena& arena) {
  const Action& action = *task.action;
  return arena.Map({{"command", CommandMeaning(task, arena)},
                    {"executor", action.executor.Or("paasta")},
                    {"node", action.node.Or(task.job->node)},
                    {"retries", action.retries.Or(0)},
                    {"trigger_downstreams", action.trigger_downstreams.Or(false)},
                    {"idempotent", action.idempotent},
                    {"pool", action.pool},
                    {"deploy_group", action.deploy_group},
                    {"cost_owner", action.cost_owner},
                    {"namespace", action.secret_namespace},
                    {"spark_args", task.spark_settings}});
}

Node ResolvedJob(const Job& job, Arena& arena) {
  return arena.Map({{"time_zone", job.zone.current_name},
                    {"enabled", job.enabled.Or(true)},
                    {"queueing", job.queueing.Or(true)},
                    {"allow_overlap", job.allow_overlap.Or(false)},
                    {"all_nodes", job.all_nodes.Or(false)},
                    {"monitoring", job.monitoring}});
}

// The shape says which spellings are equal: "1h" and "60m", or two orders of a list of names.
void AddField(string_view path, const Shape& shape, const Node& value, SettingList& out) {
  const std::optional<int64_t> seconds =
      shape.pattern == &kDuration ? ParseDuration(value.text()) : std::nullopt;
  if (seconds) {
    out.Add(path, out.arena().Text(*seconds, "s"));
  } else if (shape.kinds == Shape::kMap) {
    out.AddEach(path, value);
  } else if (value.is_list()) {
    const bool names = shape.item != nullptr && shape.item->kinds == Shape::kString;
    out.Add(path, names ? out.AsSet(value) : value.UnlessEmpty());
  } else if (!value.is_null()) {
    out.Add(path, value);
  }
}

bool ComparesActionKey(Executor executor, string_view key) {
  if (std::ranges::count(kIdleActionKeys, key) > 0) return false;
  if (executor == Executor::kSsh && key == "secret_volumes") return true;
  if (executor == Executor::kSpark && key == "mem") return true;  // It does not reach the pod.
  return std::ranges::count(kPodKeys, key) == 0;
}

}  // namespace

void AddConfigSettings(const Task& task, SettingList& settings) {
  const Node action = ResolvedAction(task, settings.arena());
  for (const Field& field : ActionTable().shape().fields) {
    const Node value = action[field.key].Or(task.action->written[field.key]);
    if (!value.absent() && ComparesActionKey(task.action->runs_on, field.key))
      AddField(field.key, field.shape, value, settings);
  }
  if (!task.has_pod) settings.Add("serviceAccountName", task.service_account.UnlessEmpty());
  const Node job = ResolvedJob(*task.job, settings.arena());
  for (const Field& field : JobTable().shape().fields) {
    const Node value = job[field.key].Or(task.job->written[field.key]);
    if (!value.absent() && std::ranges::count(kIdleJobKeys, field.key) == 0)
      AddField(settings.Join("job", field.key), field.shape, value, settings);
  }
}

}  // namespace tronc
