#include "compiler/targets/argo_state.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "compiler/targets/argo_pod.h"
#include "compiler/targets/argo_step.h"
#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

constexpr string_view kAwaitStep = "tronc-await";
constexpr string_view kPublishStep = "tronc-publish";
constexpr string_view kRecordStep = "tronc-record";

// An event's text is no valid name, so its hash is. `tronc/expires` counts days since 1970.
constexpr string_view kEventManifest = R"(apiVersion: v1
kind: ConfigMap
metadata:
  name: event.{{=sprig.sha256sum(inputs.parameters.event)[:32]}}
  labels: {tronc/expires: "{{=int(now().Unix() / 86400) + int(inputs.parameters.days)}}"}
data:
  event: {{=toJson(inputs.parameters.event)}}
)";

// The controller reads parameters only from ConfigMaps with this label.
constexpr string_view kParameterLabel = "workflows.argoproj.io/configmap-type";

// How many days an event is kept: long enough for a backfill, and at most some thousands of each.
int64_t DaysKept(const EventName& event) {
  using Unit = DateFormat::Unit;
  const std::optional<Unit> unit = event.FinestUnit();
  if (!unit || *unit > Unit::kDay) return 36'500;
  return *unit == Unit::kDay ? 400 : *unit == Unit::kHour ? 40 : 10;
}

void CheckEvent(const EventName& event, const Job& job, const Node& written, Findings& findings) {
  bool lacks_run = false;
  // A date becomes a tag, which a brace just before it would join.
  const std::string text = event.Render([&](const CommandPart& part) {
    if (part.date == nullptr && part.offset != 0)
      lacks_run = lacks_run || part.offset != -1 || !LongestGap(job);
    return "{ ";
  });
  if (!event.renderable() || lacks_run) {
    findings
        .Report(Rule::kCannotEmit, written.origin(),
                "a workflow cannot tell which run this event means")
        .Help("name the run by a date, such as {shortdate-1}");
  } else if (event.Reach() >
             DaysKept(event) *
                 absl::Hours(event.FinestUnit() == DateFormat::Unit::kDay ? 25 : 24)) {
    findings
        .Report(Rule::kCannotEmit, written.origin(),
                "this date is too far off: such events are kept for ", DaysKept(event), " days")
        .Help("use a smaller offset, or a coarser date");
  } else {
    ReportBraces(Node(text, written.origin()), findings);
  }
}

bool AsksLastSuccess(const CompiledJob& job) {
  const auto asks = [](const CommandParts& parts) {
    return std::ranges::count(parts, CommandPart::Kind::kLastSuccess, &CommandPart::kind) > 0;
  };
  // `--start-at` may have left out the action that asks.
  return std::ranges::any_of(
             job.actions, [&](const CompiledAction& one) { return asks(VariablesOf(one.task)); }) ||
         std::ranges::any_of(job.job->actions, [&](const Action& one) {
           return one.parsed_command && asks(*one.parsed_command);
         });
}

// Waiter and publisher each own the fields that they write, so it does not matter which is first.
Node Apply(string_view manager, string_view manifest, Arena& arena) {
  return arena.Map({{"action", "apply"},
                    {"flags", arena.List({"--server-side", "--force-conflicts",
                                          arena.Text("--field-manager=", manager)})},
                    {"manifest", arena.Text(manifest)}});
}

// It may go wherever the action may, and so has somewhere to go.
Node StateTemplate(string_view name, std::initializer_list<string_view> inputs,
                   const Node& resource, const CompiledAction& action, Arena& arena) {
  const Node parameters = arena.ListOf(inputs, [&](string_view input) {
    return arena.Map({{"name", input}});
  });
  // The step holds nothing, so it can start again after an eviction, but not after its deadline.
  const Node retries = arena.Map({{"limit", "8"},
                                  {"retryPolicy", "Always"},
                                  {"expression", "lastRetry.message not contains 'deadline'"},
                                  {"backoff", arena.Map({{"duration", "5s"}, {"factor", 2}})}});
  return arena.Map(
      {{"name", name},
       {"inputs", parameters.empty() ? Node() : arena.Map({{"parameters", parameters}})},
       {"serviceAccountName", kStateAccount},
       {"tolerations", action.pod["spec"]["tolerations"]},
       {"retryStrategy", retries},
       {"resource", resource},
       {"podSpecPatch", StateStepPatch(action, arena)}});
}

// Every job must write the same one, so it takes nothing from any but the executor's limits.
void EmitSweeper(const CompiledJob& job, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node hardened = arena.Map({{"securityContext", arena.Map({{"runAsNonRoot", true}})}});
  const CompiledAction model{job.actions.front().task, arena.Map({{"spec", hardened}})};
  const Node remove = arena.Map(
      {{"action", "delete"},
       {"flags", arena.List({"configmaps", "--wait=false",
                             "--selector=tronc/expires<{{=int(now().Unix() / 86400)}}"})}});
  const Node step = StateTemplate(kEventSweeper, {}, remove, model, arena);
  const Node tolerant = arena.With(
      step,
      {{"tolerations", arena.List({arena.Map({{"operator", "Exists"}, {"effect", "NoSchedule"}})})},
       {"podSpecPatch", arena.Text(CompactJson(step["podSpecPatch"]))}});
  const Node metadata =
      arena.Map({{"name", kEventSweeper},
                 {"namespace", emission.run.kube_namespace},
                 {"labels", arena.Map({{"app.kubernetes.io/managed-by", "tronc"}})}});
  const Node spec = arena.Map(
      {{"schedules", arena.List({"17 12 * * *"})},
       {"timezone", "UTC"},
       {"concurrencyPolicy", "Replace"},
       {"workflowSpec",
        arena.Map({{"entrypoint", kEventSweeper}, {"templates", arena.List({tolerant})}})}});
  emission.objects.push_back({arena.Map({{"apiVersion", "argoproj.io/v1alpha1"},
                                         {"kind", "CronWorkflow"},
                                         {"metadata", metadata},
                                         {"spec", spec}}),
                              &job.job->subject, kEventSweeper});
}

}  // namespace

Node StateSteps::EventTask(string_view step, std::span<const EventName> events, const Node& written,
                           const Node& timeout) {
  Arena& arena = emission_.arena;
  int64_t days = 0;
  std::vector<Node> texts;
  for (const EventName& event : events) {
    const Node& line = written.is_list() ? written.items()[texts.size()] : written;
    CheckEvent(event, *job_.job, line, emission_.findings);
    days = std::max(days, DaysKept(event));
    texts.push_back(
        arena.Text(event.Render([&](const CommandPart& date) { return values_.InEvent(date); }))
            .At(line.origin()));
  }
  const auto parameter = [&](const char* name, const Node& value) {
    return value.absent() ? value : arena.Map({{"name", name}, {"value", value}});
  };
  const bool several = texts.size() > 1;
  const Node parameters =
      arena.List({parameter("event", several ? "{{item}}" : texts[0]),
                  parameter("days", arena.Text(days)), parameter("timeout", timeout)});
  return arena.Map({{"template", step},
                    {"arguments", arena.Map({{"parameters", parameters}})},
                    {"withItems", several ? arena.List(texts) : Node()}});
}

Node StateSteps::Await(const Task& task) {
  constexpr int64_t kDefaultTimeout = 86400;
  std::vector<EventName> events;
  for (const Node& event : task.triggered_by.items())
    events.emplace_back("", event, *task.service, *task.job, *task.action);
  if (events.empty()) return {};
  awaits_ = true;
  const Node timeout = Deadline({task.trigger_timeout}).Or(kDefaultTimeout);
  return EventTask(kAwaitStep, events, task.triggered_by, emission_.arena.Text(timeout.integer()));
}

Node StateSteps::Publish(const Task& task) {
  const std::vector<EventName> events = EventsPublishedBy(*task.service, *task.job, *task.action);
  if (events.empty()) return {};
  publishes_ = true;
  return EventTask(kPublishStep, events, task.trigger_downstreams, {});
}

Node StateSteps::RecordSuccess() {
  if (!AsksLastSuccess(job_)) return {};
  records_ = true;
  // The backfill of an old day does not move it back.
  const Node when = emission_.arena.Text("{{=workflow.status == 'Succeeded' && ", values_.Seconds(),
                                         " > ", values_.LastSuccessSeconds(), "}}");
  return emission_.arena.Map({{"template", kRecordStep}, {"when", when}});
}

std::vector<Node> StateSteps::Templates() const {
  Arena& arena = emission_.arena;
  const CompiledAction& model = job_.actions.front();
  std::vector<Node> templates;
  if (awaits_) {
    // `get` would fail for an event that has not come, so the waiter makes it, unpublished.
    const Node wait = arena.With(Apply("waiter", kEventManifest, arena),
                                 {{"successCondition", "data.published == true"}});
    // As in Tron the time counts from when the run was due. A late run still gets to look.
    const Node deadline = arena.Text("{{=max(60, ", values_.Seconds(),
                                     " + int(inputs.parameters.timeout) - now().Unix())}}");
    templates.push_back(
        arena.With(StateTemplate(kAwaitStep, {"event", "days", "timeout"}, wait, model, arena),
                   {{"activeDeadlineSeconds", deadline}}));
  }
  if (publishes_) {
    const Node publish =
        Apply("publisher", absl::StrCat(kEventManifest, "  published: \"true\"\n"), arena);
    templates.push_back(StateTemplate(kPublishStep, {"event", "days"}, publish, model, arena));
  }
  if (records_) {
    const std::string manifest =
        absl::StrFormat(R"(apiVersion: v1
kind: ConfigMap
metadata:
  name: %s
  labels: {%s: Parameter}
data:
  time: "{{=date('1970-01-01').Add(duration('1s') * (%s)).Format('2006-01-02T15:04:05Z')}}"
)",
                        LastSuccessName(*job_.job), kParameterLabel, values_.Seconds());
    templates.push_back(
        StateTemplate(kRecordStep, {}, Apply("run", manifest, arena), model, arena));
  }
  return templates;
}

void StateSteps::EmitSupport() const {
  if (awaits_ || publishes_ || records_) EmitStateAccount(*job_.job, emission_);
  if ((awaits_ || publishes_) && values_.scheduled()) EmitSweeper(job_, emission_);
}

void EmitLastSuccess(const CompiledJob& job, const Emission& emission) {
  const std::optional<absl::Time>& time = emission.run.last_success;
  if (!time || !AsksLastSuccess(job)) return;
  Arena& arena = emission.arena;
  const Node metadata = arena.Map({{"name", arena.Text(LastSuccessName(*job.job))},
                                   {"namespace", emission.run.kube_namespace},
                                   {"labels", arena.Map({{kParameterLabel, "Parameter"}})}});
  const Node text = arena.Text(absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", *time, absl::UTCTimeZone()));
  emission.objects.push_back({arena.Map({{"apiVersion", "v1"},
                                         {"kind", "ConfigMap"},
                                         {"metadata", metadata},
                                         {"data", arena.Map({{"time", text}})}}),
                              &job.job->subject});
}

}  // namespace tronc
