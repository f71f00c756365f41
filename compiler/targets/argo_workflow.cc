#include "compiler/targets/argo_workflow.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "compiler/targets/argo_pod.h"
#include "compiler/targets/argo_sharing.h"
#include "compiler/targets/argo_state.h"
#include "compiler/targets/argo_step.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

constexpr string_view kEntrypoint = "all-actions";
// Of the tasks and templates that stand for no action.
constexpr string_view kOwnPrefix = "tronc-";
constexpr string_view kGateStep = "tronc-due";
constexpr string_view kExitDag = "tronc-finish";

// Argo evaluates `depends` with expr, which never reads these as names. Its built-in functions do
// give way to a step's name, and its other keywords have capitals.
constexpr std::array<string_view, 12> kExprKeywords = {
    "and", "contains", "else", "false", "if", "in", "let", "matches", "nil", "not", "or", "true"};

using StepNames = absl::flat_hash_map<string_view, Node>;

// An action keeps its name, with hyphens, unless Argo would refuse that or two would share it.
StepNames NameSteps(const Job& job, Arena& arena) {
  const auto plain = [](const Action& action) {
    return absl::AsciiStrToLower(absl::StrReplaceAll(action.name.text(), {{"_", "-"}}));
  };
  absl::flat_hash_map<std::string, int> users = {{std::string(kEntrypoint), 1}};
  absl::flat_hash_set<string_view> required;
  for (const Action& action : job.actions) {
    ++users[plain(action)];
    for (const Node& other : action.prerequisites.items()) required.insert(other.text());
  }
  StepNames names;
  for (const Action& action : job.actions) {
    const std::string name = plain(action);
    const bool breaks_depends =
        required.contains(action.name.text()) && std::ranges::count(kExprKeywords, name) > 0;
    const bool usable = !breaks_depends && users[name] == 1 && kDnsLabel.matches(name) &&
                        !absl::ascii_isdigit(name[0]) && !absl::StartsWith(name, kOwnPrefix);
    names[action.name.text()] =
        arena.Text(usable ? name : ToDnsLabel(absl::StrCat("run ", action.name.text())));
  }
  return names;
}

// Argo wants the patch as text.
Node WithPatchAsText(const Node& owner, Arena& arena) {
  const Node& patch = owner["podSpecPatch"];
  return patch.absent() ? owner
                        : arena.With(owner, {{"podSpecPatch", arena.Text(CompactJson(patch))}});
}

// The tasks of a template, in which a failure stops only what depends on it, as in Tron.
class Dag {
 public:
  explicit Dag(Arena& arena) : arena_(arena) {}

  bool empty() const { return tasks_.empty(); }
  size_t size() const { return tasks_.size(); }

  // `task` has its template and arguments.
  void Add(const Node& name, const Node& task, std::span<const Node> after) {
    // A bare name would also let a task go on after one that was skipped.
    const auto succeeded = [](std::string* out, const Node& other) {
      absl::StrAppend(out, other.text(), ".Succeeded");
    };
    std::vector<Entry> entries = {
        {"name", name},
        {"template", task["template"]},
        {"depends", arena_.Text(absl::StrJoin(after, " && ", succeeded)).UnlessEmpty()}};
    SetEntries(entries, task.entries());
    tasks_.push_back(arena_.Map(entries));
  }

  Node Template(string_view name) const {
    return arena_.Map({{"name", name},
                       {"dag", arena_.Map({{"failFast", false}, {"tasks", arena_.List(tasks_)}})}});
  }

 private:
  Arena& arena_;
  std::vector<Node> tasks_;
};

// The controller asks the registry for the entry point of a container that has no command, and
// knows only the workflow's own secrets then.
Node SecretsForLookups(const CompiledJob& job, Arena& arena) {
  std::set<string_view> names;
  for (const CompiledAction& action : job.actions) {
    const Node& spec = action.pod["spec"];
    const auto lacks_command = [](const Node& container) { return container["command"].empty(); };
    if (std::ranges::none_of(spec["containers"].items(), lacks_command)) continue;
    for (const Node& secret : spec["imagePullSecrets"].items()) names.insert(secret["name"].text());
  }
  return arena.ListOf(names,
                      [&](string_view name) {
                        return arena.Map({{"name", name}});
                      })
      .UnlessEmpty();
}

class WorkflowBuilder {
 public:
  WorkflowBuilder(const CompiledJob& job, const Target& target, string_view guard,
                  const Emission& emission)
      : job_(job),
        target_(target),
        emission_(emission),
        arena_(emission.arena),
        names_(NameSteps(*job.job, emission.arena)),
        values_(*job.job, target.one_run ? &emission.run : nullptr),
        state_(job, values_, emission),
        due_(guard.empty() ? Node() : arena_.Text(values_.IsDue(guard))) {
    for (const CompiledAction& action : job.actions) present_.insert(action.task.name.text());
  }

  Node Build() {
    const std::vector<Node> start = AddGate(main_);
    for (const CompiledAction& action : job_.actions) {
      const Task& task = action.task;
      const Findings::Scope scope(emission_.findings, *task.subject, task.name.origin());
      CheckPatchesSuitArgo(action, target_, emission_.findings);
      steps_.push_back(BuildArgoStep(action, names_[task.name.text()], values_, emission_));
      if (!task.cleanup) AddAction(task, start, main_);
    }
    const Node on_exit = PlanExit();
    std::ranges::copy(state_.Templates(), std::back_inserter(steps_));
    const Node shared = ShareAmongSteps(steps_, arena_);

    std::vector<Entry> spec = {{"entrypoint", kEntrypoint},
                               {"onExit", on_exit},
                               {"arguments", values_.Arguments(arena_)},
                               {"activeDeadlineSeconds", Deadline({job_.job->max_runtime})},
                               {"imagePullSecrets", SecretsForLookups(job_, arena_)},
                               {"metrics", Metrics()}};
    spec.insert(spec.end(), shared.entries().begin(), shared.entries().end());
    spec.push_back({"templates", Templates(on_exit)});
    return WithPatchAsText(arena_.Map(spec), arena_);
  }

  void EmitSupport() const {
    std::set<string_view> accounts;
    for (const CompiledAction& action : job_.actions)
      accounts.insert(action.pod["spec"]["serviceAccountName"].UnlessEmpty().Or("default").text());
    for (const string_view account : accounts) EmitExecutorRights(account, *job_.job, emission_);
    state_.EmitSupport();
  }

 private:
  // Cron starts a run on the minute.
  int Delay() const { return values_.scheduled() && job_.job->times ? job_.job->times->second : 0; }
  bool has_gate() const { return due_.has_value() || Delay() > 0; }

  // Returns what the first actions depend on.
  std::vector<Node> AddGate(Dag& dag) {
    if (!has_gate()) return {};
    dag.Add(kGateStep, arena_.Map({{"template", kGateStep}, {"when", due_}}), {});
    return {kGateStep};
  }

  void AddAction(const Task& task, std::span<const Node> start, Dag& dag) {
    const Node name = names_[task.name.text()];
    std::vector<Node> after;
    // What `--start-at` left out counts as done.
    for (const Node& other : task.prerequisites.items()) {
      if (present_.contains(other.text())) after.push_back(names_[other.text()]);
    }
    if (after.empty()) after.assign(start.begin(), start.end());
    if (const Node wait = task.name.text() == emission_.start_at ? Node() : state_.Await(task);
        wait.has_value()) {
      const Node waiter = arena_.Text(kOwnPrefix, "await-", name.text());
      dag.Add(waiter, wait, after);
      after = {waiter};
    }
    dag.Add(name, arena_.Map({{"template", name}}), after);
    if (const Node publish = state_.Publish(task); publish.has_value())
      dag.Add(arena_.Text(kOwnPrefix, "publish-", name.text()), publish, {&name, 1});
  }

  // In Tron a run has succeeded only once its cleanup action has. Returns the exit handler's name.
  Node PlanExit() {
    const Task& last = job_.actions.back().task;
    const Node record = state_.RecordSuccess();
    if (!last.cleanup && record.absent()) return {};
    std::vector<Node> after = due_.has_value() ? AddGate(exit_) : std::vector<Node>();
    if (last.cleanup) {
      AddAction(last, after, exit_);
      after = {names_[last.name.text()]};
    }
    if (record.has_value()) exit_.Add(record["template"], record, after);
    return last.cleanup && exit_.size() == 1 ? after.front() : Node(kExitDag);
  }

  // For an alert on a run that failed, or on one that is missing.
  Node Metrics() const {
    const Node team = OwnerMetadata(*job_.job, Node::Map({}), emission_)["labels"][kTeamLabel];
    const auto label = [&](const char* key, const Node& value) {
      return arena_.Map({{"key", key}, {"value", value}});
    };
    // To name the status keeps Argo from working this out until the run ends.
    constexpr const char* kWasDue =
        "{{=workflow.status != '' && workflow.parameters.due == 'true'}}";
    const Node gauge = arena_.Map(
        {{"name", "tronc_last_run_seconds"},
         {"help", "When the job's latest run with this status was created"},
         {"labels", arena_.List({label("tron_job", job_.job->id), label("team", team.Or("none")),
                                 label("status", "{{workflow.status}}")})},
         {"when", due_.has_value() ? Node(kWasDue) : Node()},
         {"gauge",
          arena_.Map({{"realtime", false}, {"value", "{{workflow.creationTimestamp.s}}"}})}});
    return arena_.Map({{"prometheus", arena_.List({gauge})}});
  }

  Node Templates(const Node& on_exit) const {
    std::vector<Node> templates = {main_.Template(kEntrypoint)};
    if (on_exit.text() == kExitDag) templates.push_back(exit_.Template(kExitDag));
    for (const Node& step : steps_) templates.push_back(WithPatchAsText(step, arena_));
    if (has_gate()) {
      templates.push_back(arena_.Map(
          {{"name", kGateStep}, {"suspend", arena_.Map({{"duration", arena_.Text(Delay())}})}}));
    }
    // The CRD's maxItems, for `templates` and for `tasks`.
    constexpr size_t kMost = 200;
    if (const size_t count = std::max(templates.size(), main_.size()); count > kMost) {
      emission_.findings
          .Report(Rule::kCannotEmit, job_.job->written.KeyOrigin("actions"), "has ",
                  job_.actions.size(), " actions, which need ", count,
                  " steps, but an Argo workflow holds at most ", kMost)
          .AboutSubject()
          .Help("split the job");
    }
    return arena_.List(templates);
  }

  const CompiledJob& job_;
  const Target& target_;
  const Emission& emission_;
  Arena& arena_;
  StepNames names_;
  absl::flat_hash_set<string_view> present_;
  RunValues values_;
  StateSteps state_;
  const Node due_;
  Dag main_{arena_};
  Dag exit_{arena_};
  std::vector<Node> steps_;  // The templates that have pods.
};

}  // namespace

Node BuildWorkflowSpec(const CompiledJob& job, const Target& target, string_view guard,
                       const Emission& emission) {
  const auto has_pod = [](const CompiledAction& one) { return one.pod.has_value(); };
  if (job.actions.empty() || !std::ranges::all_of(job.actions, has_pod)) return {};
  WorkflowBuilder builder(job, target, guard, emission);
  const Node spec = builder.Build();
  // One run is for `kubectl create`, which would fail on what came with the job's schedule.
  if (!target.one_run || emission.with_accounts) builder.EmitSupport();
  return spec;
}

}  // namespace tronc
