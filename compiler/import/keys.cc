#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "compiler/import/cron_jobs.h"
#include "compiler/kube/workload_rules.h"
#include "schema/tron/command.h"

namespace tronc {
namespace {

Node Escaped(const Node& value, Variables variables, Arena& arena) {
  return arena.MapTexts(
      value, [&](const Node& text) { return arena.Text(EscapeText(text.text(), variables)); });
}

// Absent if the key `env` cannot say just that.
Node EnvValue(const Node& variable, Arena& arena) {
  const string_view name = variable["name"].text();
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (name.empty() || absl::ascii_isdigit(name[0]) || !std::ranges::all_of(name, is_plain))
    return {};
  const Node& source = variable["valueFrom"];
  if (source.absent()) {
    const Node value = variable["value"].Or("");
    const bool is_special =
        absl::StrContains(value.text(), "$$") || absl::StrContains(value.text(), "SECRET(");
    return is_special ? Node() : Escaped(value, Variables::kDates, arena);
  }
  const Node reference = source["secretKeyRef"].Or(source["configMapKeyRef"]);
  if (reference.size() != 2 || reference["name"].absent()) return {};
  return arena.Map({{source["secretKeyRef"].absent() ? "config_map" : "secret", reference["name"]},
                    {"key", reference["key"]}});
}

// Where one variable refers to another or repeats it, their order counts, and a patch keeps that.
Node EnvKey(const Node& env, Arena& arena) {
  absl::flat_hash_set<string_view> names;
  std::vector<Entry> entries;
  for (const Node& variable : env.items()) {
    if (absl::StrContains(variable["value"].text(), "$(") ||
        !names.insert(variable["name"].text()).second)
      return {};
    entries.push_back({variable["name"], EnvValue(variable, arena)});
  }
  return arena.Map(entries).UnlessEmpty();
}

Node EnvFromKey(const Node& sources, Arena& arena) {
  return arena
      .ListOf(sources.items(),
              [&](const Node& source) {
                const Node reference = source["secretRef"].Or(source["configMapRef"]);
                return arena.Map(
                    {{source["secretRef"].absent() ? "config_map" : "secret", reference["name"]},
                     {"prefix", source["prefix"]},
                     {"optional", reference["optional"]}});
              })
      .UnlessEmpty();
}

// A short label, such as `region`, may be an alias here.
Node SelectorsKey(const Node& selector, Arena& arena) {
  std::vector<Entry> entries(selector.entries().begin(), selector.entries().end());
  std::erase_if(entries, [](const Entry& label) {
    return !absl::StrContains(label.key.text(), '/') || label.value.empty();
  });
  return arena.Map(entries).UnlessEmpty();
}

}  // namespace

const Node& PrimaryContainer(const Node& cron_job) {
  const std::span<const Node> containers = PodTemplateOf(cron_job)["spec"]["containers"].items();
  const auto main = std::ranges::find_if(
      containers, [](const Node& one) { return one["name"].text() == "main"; });
  return main != containers.end() ? *main : containers.empty() ? kAbsent : containers.front();
}

Node KeysOfCronJob(const Node& cron_job, Arena& arena) {
  const Node& spec = cron_job["spec"];
  const Node& job = spec["jobTemplate"]["spec"];
  const Node& pod = job["template"]["spec"];
  const Node& container = PrimaryContainer(cron_job);
  const int64_t deadline = job["activeDeadlineSeconds"].integer();
  return arena.Map({
      {"name", cron_job["metadata"]["name"]},
      {"namespace", cron_job["metadata"]["namespace"]},
      {"schedule", spec["schedule"]},
      {"time_zone", spec["timeZone"]},
      {"enabled", spec["suspend"].is_true() ? Node(false) : Node()},
      {"allow_overlap", spec["concurrencyPolicy"].text() == "Allow" ? Node(true) : Node()},
      {"retries", job["backoffLimit"].integer() > 0 ? job["backoffLimit"] : Node()},
      {"max_runtime", deadline > 0 ? arena.Text(deadline, "s") : Node()},
      {"image", container["image"]},
      {"container_name", container["name"].text() == "main" ? Node() : container["name"]},
      {"command", Escaped(container["command"], Variables::kAll, arena)},
      {"args", Escaped(container["args"], Variables::kAll, arena)},
      {"env", EnvKey(container["env"], arena)},
      {"env_from", EnvFromKey(container["envFrom"], arena)},
      {"resources", container["resources"].Or(Node::Map({}))},
      {"service_account_name", pod["serviceAccountName"].UnlessEmpty()},
      {"node_selectors", SelectorsKey(pod["nodeSelector"], arena)},
      {"tolerations", pod["tolerations"]},
  });
}

}  // namespace tronc
