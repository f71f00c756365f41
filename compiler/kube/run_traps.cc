#include "compiler/kube/run_traps.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "compiler/kube/image_reference.h"
#include "compiler/kube/pod_totals.h"
#include "compiler/kube/workload_rules.h"
#include "schema/base/text.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

// The last part of the names of images that serve until they are stopped.
constexpr auto kDaemonImages = std::to_array<string_view>(
    {"cloud-sql-proxy", "gce-proxy", "alloydb-auth-proxy", "proxyv2", "envoy", "fluent-bit",
     "fluentd", "pgbouncer", "opentelemetry-collector", "opentelemetry-collector-contrib",
     "aws-otel-collector", "aws-for-fluent-bit", "aws-xray-daemon", "jaeger-agent",
     "statsd-exporter", "oauth2-proxy"});

constexpr auto kEvictionGuards = std::to_array<string_view>(
    {"cluster-autoscaler.kubernetes.io/safe-to-evict", "karpenter.sh/do-not-disrupt"});

constexpr auto kShells = std::to_array<string_view>({"sh", "ash", "bash", "dash"});

string_view LastPart(string_view path) { return path.substr(path.rfind('/') + 1); }

// A path may have a space too, but no shell syntax, and it does not start with a bare word.
bool IsSurelyCommandLine(string_view word) {
  return word.find_first_of("/\\") > word.find(' ') || absl::StrContains(word, " -") ||
         word.find_first_of("&|;") != string_view::npos;
}

// The space of a real path is nearly always inside the name of a folder.
bool LooksLikeCommandLine(string_view word) {
  if (!absl::StrContains(word, ' ') || absl::StrContains(word, "{{")) return false;
  return IsSurelyCommandLine(word) || absl::StrContains(word, " /") ||
         absl::StrContains(word.substr(word.find_last_of("/\\")), ' ');
}

template <typename Test>
bool HasWord(const Node& container, Test test) {
  const auto passes = [&](const Node& word) { return test(word.text()); };
  return std::ranges::any_of(container["command"].items(), passes) ||
         std::ranges::any_of(container["args"].items(), passes);
}

void CheckStart(const Node& container, const Node& pod_context, Findings& findings,
                bool only_warn) {
  const auto report = [&](const Node& value, const auto&... why) -> Finding& {
    Finding& finding = findings.Report(Rule::kCannotStart, value.origin(), why...,
                                       ", so the container cannot start");
    finding.unproven = only_warn;
    return finding;
  };
  const Node& image = container["image"];
  if (!image.empty() && !kImageReference.matches(image.text()) &&
      absl::StripAsciiWhitespace(image.text()) == image.text())
    report(image, Quote(image.text()), " is no name of an image")
        .Help("use ", kImageReference.expected);
  const auto setting = [&](string_view key) {
    return container["securityContext"][key].Or(pod_context[key]);
  };
  if (setting("runAsNonRoot").is_true() && setting("runAsUser") == Node(0)) {
    report(setting("runAsUser"), "the user is root under runAsNonRoot")
        .Help("choose another user, or set runAsNonRoot: false on this container");
  }
  if (const std::span<const Node> words = container["command"].items();
      !words.empty() && LooksLikeCommandLine(words[0].text())) {
    report(words[0], "no shell reads this line, and no program has such a name")
        .Help("make each word an item of the list, or put `sh`, `-c` before it")
        .unproven |= !IsSurelyCommandLine(words[0].text());
  }
}

// Kubernetes expands a variable only from those before it.
void CheckOrderOfVariables(const Node& container, Findings& findings) {
  const std::span<const Node> env = container["env"].items();
  const auto refers = [](const Node& variable) {
    return absl::StrContains(variable["value"].text(), "$(");
  };
  if (!container["envFrom"].empty() || std::ranges::none_of(env, refers)) return;
  absl::flat_hash_map<string_view, const Node*> firsts;
  for (const Node& variable : env) firsts.emplace(variable["name"].text(), &variable);
  for (const Node& variable : env) {
    const std::vector<string_view> pieces = absl::StrSplit(variable["value"].text(), "$(");
    for (size_t i = 1; i < pieces.size(); ++i) {
      const auto other = firsts.find(pieces[i].substr(0, pieces[i].find(')')));
      if (other == firsts.end() || other->second <= &variable || absl::EndsWith(pieces[i - 1], "$"))
        continue;
      findings
          .Report(Rule::kKubernetesExpansion, variable["value"].origin(), "$(", other->first,
                  ") stays as text, because that variable comes later")
          .Help("define it before ", variable["name"].text());
      break;
    }
  }
}

// The kubelet holds the pod's volumes and containers together to the sum of their limits.
void CheckScratchSpace(const Node& spec, Findings& findings) {
  const auto is_sized = [](const Node& volume) {
    return volume["emptyDir"]["sizeLimit"].has_value();
  };
  if (std::ranges::none_of(spec["volumes"].items(), is_sized)) return;
  const ResourceAmounts limits = PodTotals(spec, Bound::kLimits);
  const ResourceAmount* disk = FindAmount(limits, "ephemeral-storage");
  for (const Node& volume : spec["volumes"].items()) {
    const Node& size = volume["emptyDir"]["sizeLimit"];
    if (disk == nullptr || !volume["emptyDir"]["medium"].empty() ||
        Quantity::FromNode(size) <= disk->amount)
      continue;
    findings
        .Report(Rule::kScratchOverLimit, size.origin(), "the pod is evicted at ",
                disk->amount.ToMebibytes(), " of disk, before this volume is full")
        .Help("raise the limit on ephemeral-storage, or lower sizeLimit");
  }
}

void CheckEvictionGuards(const Node& metadata, const Node& pod, Findings& findings) {
  for (const string_view key : kEvictionGuards) {
    if (metadata["annotations"][key].absent() || !pod["metadata"]["annotations"][key].absent())
      continue;
    findings
        .Report(Rule::kIgnoredKey, metadata["annotations"].KeyOrigin(key), key,
                " has no effect here: autoscalers read it from the pod")
        .Help("move it to the annotations of the pod's template");
  }
}

}  // namespace

void CheckStartTraps(const Node& spec, Findings& findings, bool only_warn) {
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items()) {
      CheckStart(container, spec["securityContext"], findings, only_warn);
      CheckOrderOfVariables(container, findings);
    }
  }
  CheckScratchSpace(spec, findings);
}

void CheckSidecarsEnd(const Node& spec, Findings& findings) {
  // The job may be stopping it, through shared processes, its quit address or a script around it.
  const Node& shared = spec["shareProcessNamespace"];
  const auto quits = [](const Node& container) {
    return HasWord(container,
                   [](string_view word) { return absl::StrContains(word, "quitquitquit"); });
  };
  const auto is_shell = [](string_view word) {
    return std::ranges::count(kShells, LastPart(word)) > 0;
  };
  if (spec["containers"].size() < 2 || (shared.is_true() && shared.origin().file != nullptr) ||
      std::ranges::any_of(spec["containers"].items(), quits))
    return;
  for (const Node& container : spec["containers"].items()) {
    const string_view name = LastPart(container["image"].text());
    if (std::ranges::count(kDaemonImages, name.substr(0, name.find_first_of(":@"))) == 0 ||
        HasWord(container, is_shell))
      continue;
    findings
        .Report(Rule::kNeverEnds, container["image"].origin(),
                "this container serves until it is stopped, so the run never ends")
        .Help("move it to initContainers, with restartPolicy: Always");
  }
}

void CheckPodDeadline(const Node& object, Findings& findings) {
  const Node& job = object["spec"]["jobTemplate"]["spec"];
  const Node& pod = job["template"]["spec"];
  if (object["spec"]["concurrencyPolicy"].text() != "Forbid" ||
      !pod["activeDeadlineSeconds"].has_value() || job["activeDeadlineSeconds"].has_value())
    return;
  findings
      .Report(Rule::kNeverEnds, pod.KeyOrigin("activeDeadlineSeconds"),
              "this deadline never ends a pod that is Pending, which then blocks every later run")
      .Help("set activeDeadlineSeconds in the Job's spec");
}

void CheckJobTraps(const Node& object, Findings& findings) {
  const Node& spec = object["spec"];
  const Node& job = spec["jobTemplate"];
  const Node& pod = PodTemplateOf(object);
  CheckSidecarsEnd(pod["spec"], findings);
  CheckEvictionGuards(object["metadata"], pod, findings);
  CheckEvictionGuards(job["metadata"], pod, findings);
  if (spec["startingDeadlineSeconds"] == Node(0)) {
    findings
        .Report(Rule::kNeverRuns, spec["startingDeadlineSeconds"].origin(),
                "with a starting deadline of 0, every run is too late")
        .Help("allow at least 60 seconds")
        .unproven = true;
  }
  CheckPodDeadline(object, findings);
}

}  // namespace tronc
