#include "compiler/emit/argo_step.h"

#include "absl/strings/match.h"
#include "compiler/emit/scheduled_pod.h"
#include "compiler/emit/workload.h"
#include "schema/io/writer.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// busybox's `date` cannot read an offset, so the shell applies it.
constexpr string_view kArgoClock = R"sh(tronc_at=
case $TRONC_SCHEDULED_TIME in ????-??-??T??:??:??*)
  tronc_offset=${TRONC_SCHEDULED_TIME#???????????????????}
  tronc_at=${TRONC_SCHEDULED_TIME%"$tronc_offset"}
  tronc_at=$(date -u -d "${tronc_at%T*} ${tronc_at#*T}" +%s)
  case $tronc_offset in [+-]??:??)
    tronc_hours=${tronc_offset%:*}
    tronc_at=$((tronc_at - ${tronc_offset%?????}60 * ((1${tronc_hours#?} - 100) * 60 + 1${tronc_offset#*:} - 100))) ;;
  esac ;;
esac
)sh";

constexpr string_view kArgoStatus =
    "if [ \"$TRONC_STATUS\" = Succeeded ]; then tronc_status=SUCCESS; else tronc_status=FAILURE; "
    "fi\n";

// Argo would take `{{` for a tag. Kubernetes puts the second brace back, once Argo has had its
// turn.
Node HideBraces(const Node& value, bool& hidden, Arena& arena) {
  if (!absl::StrContains(value.text(), "{{")) return value;
  hidden = true;
  std::string text;
  char previous = 0;
  for (const char c : value.text()) {
    text += std::exchange(previous, c) == '{' && c == '{' ? "$(TRONC_BRACE)" : std::string(1, c);
  }
  return arena.Text(text).At(value.origin());
}

// Kubernetes expands variables nowhere else.
void ReportBraces(const Node& value, Findings& findings) {
  for (const Node& item : value.items()) ReportBraces(item, findings);
  for (const Entry& entry : value.entries()) ReportBraces(entry.value, findings);
  if (!absl::StrContains(value.text(), "{{")) return;
  findings
      .Report(Rule::kCannotEmit, value.origin(), "Argo would read this {{ as the start of a tag")
      .Help("only a command or the value of a variable can hold it");
}

Node StepContainer(const Node& container, bool cleanup, Arena& arena) {
  const auto variable = [&](const char* name, const char* value) {
    return arena.Map({{"name", name}, {"value", value}});
  };
  bool hidden = false;
  const Node args = arena.List({HideBraces(container["args"].items()[0], hidden, arena)});
  std::vector<Node> env = {variable("TRONC_SCHEDULED_TIME", "{{workflow.scheduledTime}}"),
                           cleanup ? variable("TRONC_STATUS", "{{workflow.status}}") : Node()};
  for (const Node& own : container["env"].items()) {
    env.push_back(arena.With(own, {{"value", HideBraces(own["value"], hidden, arena)}}));
  }
  if (hidden) env.insert(env.begin(), variable("TRONC_BRACE", "{"));
  return arena.With(container, {{"args", args}, {"env", arena.List(env)}});
}

// `Always` counts a lost node or an evicted pod as an attempt, as Tron does.
Node RetryStrategy(const Action& action, Arena& arena) {
  if (action.retries.integer() == 0) return {};
  const std::optional<int64_t> delay = ParseDuration(action.retries_delay.text());
  return arena.Map(
      {{"limit", arena.Text(action.retries.integer())},
       {"retryPolicy", "Always"},
       {"backoff",
        delay > 0 ? arena.Map({{"duration", arena.Text(delay.value_or(0), "s")}}) : Node()}});
}

}  // namespace

Node BuildArgoStep(const CompiledAction& action, const Node& name, const Emission& emission) {
  Arena& arena = emission.arena;
  const Action& config = *action.task.action;
  const Node pod = BuildScheduledPod(action, {{}, kArgoClock, kArgoStatus}, arena);
  const Node& spec = pod["spec"];
  const Findings::Scope scope(emission.findings, config.id, config.name.origin());
  ReportBraces(
      WithMainContainer(pod, arena.With(MainContainer(pod), {{"args", {}}, {"env", {}}}), arena),
      emission.findings);

  const Node patch = arena.Map({{"runtimeClassName", spec["runtimeClassName"]},
                                {"topologySpreadConstraints", spec["topologySpreadConstraints"]},
                                {"dnsPolicy", spec["dnsPolicy"]},
                                {"shareProcessNamespace", spec["shareProcessNamespace"]}});
  const Node deadline = Deadline({config.max_runtime});
  return arena.Map({
      {"name", name},
      {"metadata", pod["metadata"]},
      {"retryStrategy", RetryStrategy(config, arena)},
      {"activeDeadlineSeconds", deadline.absent() ? deadline : arena.Text(deadline.integer())},
      {"serviceAccountName", spec["serviceAccountName"]},
      {"schedulerName", spec["schedulerName"]},
      {"nodeSelector", spec["nodeSelector"]},
      {"affinity", spec["affinity"]},
      {"tolerations", spec["tolerations"]},
      {"podSpecPatch", arena.Text(CompactJson(patch))},
      {"container", StepContainer(MainContainer(pod), config.cleanup, arena)},
      {"volumes", spec["volumes"]},
      {"securityContext", spec["securityContext"]},
  });
}

}  // namespace tronc
