#include "compiler/pod/pod.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "compiler/plan/names.h"
#include "compiler/pod/patches.h"
#include "compiler/pod/restricted.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

constexpr std::array<Node, 14> kDroppedCapabilities = {
    "SETPCAP", "MKNOD", "AUDIT_WRITE", "CHOWN",  "NET_RAW",          "DAC_OVERRIDE", "FOWNER",
    "FSETID",  "KILL",  "SETGID",      "SETUID", "NET_BIND_SERVICE", "SYS_CHROOT",   "SETFCAP"};

std::vector<Node> Sorted(std::span<const Node> strings) {
  std::vector<Node> sorted(strings.begin(), strings.end());
  std::ranges::sort(sorted, {}, &Node::text);
  return sorted;
}

Node BuildCapabilities(const Node& added, Arena& arena) {
  static const std::vector<Node> kSorted = Sorted(kDroppedCapabilities);
  if (added.empty()) return arena.Map({{"drop", Node::List(kSorted)}});
  const auto unless_added = [&](const Node& name) {
    return added.Contains(name.text()) ? Node() : name;
  };
  return arena.Map({{"add", arena.List(Sorted(added.items()))},
                    {"drop", arena.ListOf(kSorted, unless_added).UnlessEmpty()}});
}

Node BuildContainerContext(const Task& task, Arena& arena) {
  const Node capabilities = BuildCapabilities(task.cap_add, arena);
  return task.restricted ? RestrictedContainerContext(arena, capabilities["add"])
                         : arena.Map({{"capabilities", capabilities}});
}

Node BuildPodContext(const Task& task, Arena& arena) {
  const Node base = task.restricted ? RestrictedPodContext(arena) : Node::Map({});
  return arena.With(base, {{"fsGroup", task.service->profile->IfPaasta(65534)}}).UnlessEmpty();
}

Node BuildEnvFrom(const Node& sources, Arena& arena) {
  return arena
      .ListOf(sources.items(),
              [&](const Node& source) {
                const Node reference =
                    arena.Map({{"name", source["secret"].Or(source["config_map"])},
                               {"optional", source["optional"]}});
                return arena.Map(
                    {{"prefix", source["prefix"]},
                     {source["secret"].absent() ? "configMapRef" : "secretRef", reference}});
              })
      .UnlessEmpty();
}

Node BuildResources(const Task& task, Arena& arena) {
  const auto mebibytes = [&](const Node& size) {
    return size.is_number() ? arena.Text(PlainDecimal(size), "Mi").At(size.origin()) : Node();
  };
  const std::optional<Quantity> cpus = Quantity::FromNode(task.cpus);
  std::vector<Entry> limits = {
      {"cpu", cpus ? arena.Text(cpus->ToString()).At(task.cpus.origin()) : Node()},
      {"memory", mebibytes(task.mem)},
      {"ephemeral-storage", mebibytes(task.disk)},
  };
  for (const auto& [resource, count] : task.devices)
    limits.push_back({resource, arena.Text(PythonText(count)).At(count.origin())});
  const Node& own = task.action->resources;
  if (!own.is_map()) return arena.Map({{"limits", arena.Map(limits)}});
  SetEntries(limits, own["limits"].entries());
  return arena.With(own, {{"limits", arena.Map(limits).UnlessEmpty()}}).UnlessEmpty();
}

Node BuildEnv(const Task& task, const Node& run_number, Arena& arena) {
  const std::array<Entry, 4> from_tron = {{{"TRON_JOB_NAMESPACE", task.service->name},
                                           {"TRON_JOB_NAME", task.job->name},
                                           {"TRON_RUN_NUM", run_number},
                                           {"TRON_ACTION", task.name}}};
  std::vector<Node> env;
  env.reserve(task.env.size() + from_tron.size() + task.secret_env.size() + 1);
  const auto add = [&](const Entry& variable) {
    env.push_back(arena.Map({{"name", variable.key}, {"value", variable.value.UnlessEmpty()}}));
  };
  const auto is_secret = [&](const Entry& variable) {
    return std::ranges::count(task.secret_env, variable.key, &SecretVariable::name) > 0;
  };
  for (const Entry& variable : task.env) {
    const bool replaced = absl::StartsWith(variable.key.text(), "TRON_") &&
                          std::ranges::count(from_tron, variable.key, &Entry::key) > 0;
    const bool secret = variable.key.text() == kLogspoutVariable && is_secret(variable);
    if (!replaced && !secret) add(variable);
  }
  for (const Entry& variable : from_tron) {
    if (!is_secret(variable)) add(variable);
  }
  for (const SecretVariable& variable : task.secret_env) {
    const char* kind =
        variable.source == SecretVariable::Source::kConfigMap ? "configMapKeyRef" : "secretKeyRef";
    const Node reference = arena.Map({{"name", variable.secret}, {"key", variable.key}});
    env.push_back(
        arena.Map({{"name", variable.name}, {"valueFrom", arena.Map({{kind, reference}})}}));
  }
  for (const auto& [name, path] : task.field_env) {
    const Node field = arena.Map({{"fieldRef", arena.Map({{"fieldPath", path}})}});
    env.push_back(arena.Map({{"name", name}, {"valueFrom", field}}));
  }
  return arena.List(env);
}

// A number that is no port has been reported.
Node BuildPorts(const Task& task, Arena& arena) {
  return arena.ListOf(task.ports.items(), [&](const Node& port) {
    return IsPort(port.integer()) ? arena.Map({{"containerPort", port}}) : Node();
  });
}

Node RenderCommand(const Task& task, Fill fill, Arena& arena) {
  if (task.parsed_command == nullptr) return task.command;
  std::string text;
  for (const CommandPart& part : *task.parsed_command) text += fill(part);
  return arena.Text(text).At(task.command.origin());
}

// Tron sends these two as they come out, even where Kubernetes then refuses them.
Node BuildMetadata(const Task& task, const Run& run, const Node& run_number, Arena& arena,
                   Findings& findings) {
  constexpr size_t kLongestName = 150;
  const Profile::Labels& keys = task.service->profile->labels;
  const std::string full_name = absl::StrCat(task.job->id, ".", run.number, ".", task.name.text(),
                                             run.suffix.empty() ? "" : ".", run.suffix);
  std::string name = CutHex(Dashes(full_name), kLongestName);
  Node instance = task.labels[keys.instance];
  const bool good_name = kDnsSubdomain.matches(name);
  const bool good_label = kLabelValue.matches(instance.text());
  if (!good_name) name = ToDnsLabel(full_name, kLongestName);
  if (!run.stamp.empty() && (!good_name || Dashes(full_name).size() > kLongestName))
    name = StampedName(task.id, run, kLongestName);
  if (!good_label) instance = arena.Text(ToDnsLabel(task.instance.text()));
  const bool reported =
      !kIdentifier.matches(task.name.text()) || !kIdentifier.matches(task.job->name.text());
  if ((!good_name || !good_label) && !reported) {
    findings
        .Report(Rule::kTronCannotRun, task.name.origin(),
                "cannot run under Tron, which gives it a ", good_name ? "label" : "pod name",
                " that Kubernetes refuses")
        .AboutSubject()
        .Help(
            "use ASCII in the names of the service, job and action, with a letter or digit at each "
            "end");
  }
  return arena.Map({
      {"name", arena.Text(name).At(task.name.origin())},
      {"namespace", run.kube_namespace},
      {"labels", arena.With(task.labels, {{keys.instance, instance},
                                          {keys.run_number, run_number},
                                          {keys.attempt_number, "0"}})},
      {"annotations", task.annotations},
  });
}

}  // namespace

std::span<const Node> DroppedCapabilities() { return kDroppedCapabilities; }

std::string StampedName(string_view id, const Run& run, size_t longest) {
  constexpr size_t kLongestSuffix = 20;
  std::string end = "-" + run.stamp;
  if (!run.suffix.empty()) absl::StrAppend(&end, "-", ToDnsLabel(run.suffix, kLongestSuffix));
  return ToDnsLabel(id, longest - end.size()) + end;
}

Node WithMainContainer(const Node& pod, const Node& container, Arena& arena) {
  const Node containers = arena.ListOf(pod["spec"]["containers"].items(), [&](const Node& one) {
    return IsMainContainer(one) ? container : one;
  });
  return arena.With(pod, {{"spec", arena.With(pod["spec"], {{"containers", containers}})}});
}

std::string RenderPart(const CommandPart& part, const Task& task, const Run& run) {
  using Kind = CommandPart::Kind;
  switch (part.kind) {
    case Kind::kRunId:
      return absl::StrCat(task.job->id, ".", run.number + part.offset);

    case Kind::kManual:  // In Tron a backfill is started by hand.
      return run.stamp.empty() ? "false" : "true";
    case Kind::kCleanupStatus:
      return std::string(task.cleanup ? run.job_status : "UNKNOWN");
    case Kind::kLastSuccess:  // No output is written without one.
      return RenderDate(part, run.last_success.value_or(run.time), task.job->zone.rules);
    case Kind::kDate:
      return RenderDate(part, run.time, task.job->zone.rules);
    default:
      return RenderFixedPart(part, *task.service, *task.job, *task.action);
  }
}

namespace {

Node BuildUnpatchedPod(const Task& task, const Run& run, Fill fill, Arena& arena,
                       Findings& findings) {
  const bool has_shell = !task.command.is_list() && !task.command.absent();
  static constexpr std::array<Node, 2> kShell = {"/bin/sh", "-c"};
  const Node run_number = arena.Text(run.number);
  const PodVolumes volumes = BuildVolumes(task, arena, findings);
  const Node container = arena.Map({
      {"name", "main"},
      // Only a compilation needs the image, and CheckImage stops any that lacks one.
      {"image", task.image.UnlessEmpty().Or(Node::Invalid({}))},
      {"command", has_shell ? Node::List(kShell) : task.command},
      {"args", has_shell ? arena.List({RenderCommand(task, fill, arena)}) : task.args},
      {"env", BuildEnv(task, run_number, arena)},
      {"envFrom", BuildEnvFrom(task.action->env_from, arena)},
      {"ports", BuildPorts(task, arena).UnlessEmpty()},
      {"resources", BuildResources(task, arena)},
      {"securityContext", BuildContainerContext(task, arena)},
      {"volumeMounts", volumes.mounts.UnlessEmpty()},
  });
  const Node spec = arena.Map({
      {"restartPolicy", "Never"},
      {"serviceAccountName", task.service_account.UnlessEmpty()},
      {"runtimeClassName", task.runtime_class},
      {"schedulerName", task.scheduler_name},
      {"nodeSelector", BuildNodeSelector(task.placement, arena).UnlessEmpty()},
      {"affinity", BuildAffinity(task.placement, arena)},
      {"tolerations", arena.List(task.placement.tolerations).UnlessEmpty()},
      {"topologySpreadConstraints", BuildSpread(task, arena)},
      {"containers", arena.List({container})},
      {"volumes", volumes.volumes.UnlessEmpty()},
      {"dnsPolicy", task.service->profile->IfPaasta("Default")},
      {"securityContext", BuildPodContext(task, arena)},
      {"shareProcessNamespace", task.service->profile->IfPaasta(true)},
  });
  return arena.Map({{"apiVersion", "v1"},
                    {"kind", "Pod"},
                    {"metadata", BuildMetadata(task, run, run_number, arena, findings)},
                    {"spec", spec}});
}

Node BuildFilledPod(const Task& task, const Run& run, Fill fill, Arena& arena, Findings& findings) {
  if (!task.has_texts_to_fill)
    return ApplyPatches(BuildUnpatchedPod(task, run, fill, arena, findings), task, arena, findings);
  const Task filled = FillTexts(task, fill, arena);
  return ApplyPatches(BuildUnpatchedPod(filled, run, fill, arena, findings), filled, arena,
                      findings);
}

}  // namespace

Node BuildPod(const Task& task, const Run& run, Arena& arena, Findings& findings) {
  return BuildFilledPod(
      task, run, [&](const CommandPart& part) { return RenderPart(part, task, run); }, arena,
      findings);
}

Node BuildOpenPod(const Task& task, const Run& run, Fill fill, Arena& arena) {
  Findings told_already;
  return BuildFilledPod(task, run, fill, arena, told_already);
}

Node WithContainerName(const Node& pod, const Task& task, Arena& arena) {
  const Node& name = task.action->container_name;
  return name.has_value()
             ? WithMainContainer(pod, arena.With(MainContainer(pod), {{"name", name}}), arena)
             : pod;
}

}  // namespace tronc
