#include "compiler/targets/argo_step.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "compiler/kube/process_rules.h"
#include "compiler/pod/patches.h"
#include "compiler/targets/argo_pod.h"
#include "compiler/targets/termination.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// The fields of a pod that a template has under the same name.
constexpr std::array<string_view, 8> kTemplateFields = {
    "serviceAccountName", "schedulerName",  "nodeSelector", "affinity",
    "tolerations",        "initContainers", "volumes",      "securityContext"};

// Argo makes the first two itself. With the third, PID 1 would be the pause container, and
// `argo stop`, which signals PID 1, would never reach the job.
constexpr std::array<string_view, 3> kNeverPatched = {"containers", "restartPolicy",
                                                      "shareProcessNamespace"};

Node Variable(const char* name, const char* value, Arena& arena) {
  return arena.Map({{"name", name}, {"value", value}});
}

Node WithVariablesFirst(const Node& container, std::vector<Node> env, Arena& arena) {
  env.insert(env.end(), container["env"].items().begin(), container["env"].items().end());
  return arena.With(container, {{"env", arena.List(env)}});
}

// Kubernetes copies an unknown $(...) unread, up to the first ). One that would swallow a hidden
// brace is written so that it comes out the same without being a reference.
std::string WithoutOpenReferences(string_view text) {
  std::string plain;
  for (size_t at = text.find('$'); at < text.size() - 1 && !text.empty(); at = text.find('$')) {
    const size_t close = text[at + 1] == '(' ? text.find(')', at) : at + 1;
    const bool unclosed = close == string_view::npos;
    const string_view reference = text.substr(at, unclosed ? 2 : close + 1 - at);
    const bool swallows = unclosed || absl::StrContains(reference, "{{");
    absl::StrAppend(&plain, text.substr(0, at),
                    swallows ? absl::StrReplaceAll(reference, {{"$", "$$"}}) : reference);
    text.remove_prefix(at + reference.size());
  }
  return absl::StrCat(plain, text);
}

// Argo would take `{{` for a tag. Kubernetes puts the second brace back, once Argo has had its
// turn.
Node HideBraces(const Node& value, bool& hidden, Arena& arena) {
  if (!absl::StrContains(value.text(), "{{")) return value;
  hidden = true;
  std::string text;
  char previous = 0;
  for (const char c : WithoutOpenReferences(value.text())) {
    text += std::exchange(previous, c) == '{' && c == '{' ? "$(TRONC_BRACE)" : std::string(1, c);
  }
  return arena.Text(text).At(value.origin());
}

Node WithoutBraces(const Node& container, Arena& arena) {
  bool hidden = false;
  const auto hide = [&](const Node& value) { return HideBraces(value, hidden, arena); };
  const auto hide_value = [&](const Node& variable) {
    return arena.With(variable, {{"value", hide(variable["value"])}});
  };
  const Node changed = arena.With(
      container, {{"command", arena.ListOf(container["command"].items(), hide).UnlessEmpty()},
                  {"args", arena.ListOf(container["args"].items(), hide).UnlessEmpty()},
                  {"env", arena.ListOf(container["env"].items(), hide_value).UnlessEmpty()}});
  if (!hidden) return container;
  const bool before_tag = absl::StrContains(CompactJson(changed), "$(TRONC_BRACE)\\u0000");
  return WithVariablesFirst(changed,
                            {Variable("TRONC_BRACE", "{", arena),
                             before_tag ? Variable("TRONC_NOTHING", "", arena) : Node()},
                            arena);
}

// Argo moves arguments that are this long to a file, where Kubernetes does not expand them.
void ReportOffloadedBraces(const Node& args, Findings& findings) {
  if (args.empty()) return;
  const Node& command = args.items().front();
  if (!absl::StrContains(command.text(), "$(TRONC_BRACE)") ||
      CompactJson(args).size() <= kArgumentLimit)
    return;
  findings
      .Report(Rule::kCannotEmit, command.origin(), "Argo cannot pass on {{ in a command this long")
      .Help("put the text in a file, in the image or on a volume");
}

// The pod's spec, with nothing in it that Argo would take for a tag.
Node UntaggedSpec(const Node& pod, const Emission& emission) {
  Arena& arena = emission.arena;
  Node spec = pod["spec"];
  for (const string_view key : {"initContainers", "containers"}) {
    const Node containers =
        arena.ListOf(spec[key].items(), [&](const Node& one) { return WithoutBraces(one, arena); });
    spec = arena.With(spec, {{key, containers.UnlessEmpty()}});
  }
  ReportBraces(pod["metadata"], emission.findings);
  ReportBraces(spec, emission.findings);
  for (const Node& container : spec["containers"].items())
    ReportOffloadedBraces(container["args"], emission.findings);
  return spec;
}

Node PodSpecPatch(const Node& spec, const Node& for_executor, Arena& arena) {
  std::vector<Entry> patch(spec.entries().begin(), spec.entries().end());
  std::erase_if(patch, [](const Entry& field) {
    return std::ranges::count(kTemplateFields, field.key.text()) > 0 ||
           std::ranges::count(kNeverPatched, field.key.text()) > 0;
  });
  SetEntries(patch, for_executor.entries());
  return arena.Map(patch);
}

// `Always` counts a lost node or an evicted pod as an attempt, as Tron does. It would also repeat a
// command that succeeded, if the executor could not report that.
Node RetryStrategy(const Task& task, Arena& arena) {
  if (task.retries.integer() == 0) return {};
  const std::optional<int64_t> delay = ParseDuration(task.retries_delay.text());
  std::vector<int64_t> codes = FinalExitCodes(*task.service);
  codes.insert(codes.begin(), 0);
  return arena.Map(
      {{"limit", arena.Text(task.retries.integer())},
       {"retryPolicy", "Always"},
       {"expression",
        arena.Text("lastRetry.exitCode not in ['", absl::StrJoin(codes, "', '"), "']")},
       {"backoff",
        delay > 0 ? arena.Map({{"duration", arena.Text(delay.value_or(0), "s")}}) : Node()}});
}

// The pod with a place for each value of the run.
Node OpenPod(const CompiledAction& action, RunValues& values, const Emission& emission) {
  Arena& arena = emission.arena;
  const Task& task = action.task;
  const Node pod = BuildOpenPod(
      task, emission.run, [&](const CommandPart& part) { return values.Render(part, task); },
      arena);
  const Node& main = MainContainer(pod);
  return HasPatchedCommand(main, task)
             ? pod
             : WithMainContainer(pod, WithScript(main, WaitOnTermScript(task), arena), arena);
}

// Puts in tronc's own tags, now that the user's braces are hidden.
Node WithTags(const Node& step, Arena& arena) {
  // A brace of the user's would join the tag after it, so an empty variable stands between them.
  const std::string after_brace = absl::StrCat("$(TRONC_BRACE)", kTagStart.substr(1));
  return arena.MapTexts(step, [&](const Node& word) {
    if (!absl::StrContains(word.text(), '\0')) return word;
    return arena.Text(absl::StrReplaceAll(word.text(), {{after_brace, "$(TRONC_NOTHING){{"},
                                                        {kTagStart, "{{"},
                                                        {kTagEnd, "}}"},
                                                        {kTagOpening, "("},
                                                        {kTagClosing, ")"}}));
  });
}

Node WithRunNumber(const Node& container, const Node& number, Arena& arena) {
  const Node env = arena.ListOf(container["env"].items(), [&](const Node& variable) {
    const bool is_number =
        variable["name"].text() == "TRON_RUN_NUM" && variable["value"].has_value();
    return is_number ? arena.With(variable, {{"value", number}}) : variable;
  });
  return arena.With(container, {{"env", env}});
}

}  // namespace

// Kubernetes expands variables only in a command or in a variable's value.
void ReportBraces(const Node& value, Findings& findings) {
  for (const Node& item : value.items()) ReportBraces(item, findings);
  for (const Entry& entry : value.entries()) ReportBraces(entry.value, findings);
  if (!absl::StrContains(value.text(), "{{")) return;
  findings
      .Report(Rule::kCannotEmit, value.origin(), "Argo would read this {{ as the start of a tag")
      .Help("remove it: tronc can escape {{ only in a command or in a variable's value");
}

Node BuildArgoStep(const CompiledAction& action, const Node& name, RunValues& values,
                   const Emission& emission) {
  Arena& arena = emission.arena;
  const Task& task = action.task;
  const Node pod = OpenPod(action, values, emission);
  const Node spec = UntaggedSpec(pod, emission);
  const Node sidecars = arena.ListOf(spec["containers"].items(), [](const Node& one) {
    return IsMainContainer(one) ? Node() : one;
  });
  const Node number = arena.Text(values.Number());
  const Profile::Labels& keys = task.service->profile->labels;
  const Node labels =
      arena.With(pod["metadata"]["labels"], {{keys.run_number, number}, {keys.attempt_number, {}}});
  const Node deadline = Deadline({task.max_runtime});
  std::vector<Entry> step = {
      {"name", name},
      {"metadata",
       arena.Map({{"labels", labels}, {"annotations", pod["metadata"]["annotations"]}})},
      {"retryStrategy", RetryStrategy(task, arena)},
      {"activeDeadlineSeconds", deadline.absent() ? deadline : arena.Text(deadline.integer())},
      {"container", WithRunNumber(MainContainer(arena.Map({{"spec", spec}})), number, arena)},
      {"sidecars", sidecars.UnlessEmpty()},
      {"podSpecPatch", PodSpecPatch(spec, ExecutorPatch(action, arena), arena)},
  };
  for (const string_view key : kTemplateFields) SetEntry(step, {key, spec[key]});
  return WithTags(arena.Map(step), arena);
}

}  // namespace tronc
