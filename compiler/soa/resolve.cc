#include "compiler/soa/resolve.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "compiler/kube/workload_rules.h"
#include "compiler/soa/dependencies.h"
#include "compiler/soa/deployment.h"
#include "compiler/soa/layers.h"
#include "schema/base/flag_sources.h"
#include "schema/base/text.h"
#include "schema/io/limits.h"
#include "schema/io/reader.h"
#include "schema/shape/type_hints.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

Executor ExecutorNamed(string_view name) {
  if (name == "ssh") return Executor::kSsh;
  return name == "spark" ? Executor::kSpark : Executor::kKubernetes;
}

// Tron's own forms start with a word, or with a number and a word, as in `2nd monday`.
bool IsCronLine(string_view schedule) {
  const string_view first = schedule.substr(0, schedule.find_first_of(" \t"));
  return absl::StartsWith(first, "@") ||
         (!first.empty() && std::ranges::none_of(first, absl::ascii_isalpha));
}

class Resolver {
 public:
  Resolver(const FileSelection& selection, const ResolveContext& context, Service& service)
      : selection_(selection),
        context_(context),
        arena_(context.arena),
        findings_(context.findings),
        service_(service),
        profile_(*service.profile) {}

  void ResolveJobs() {
    static const Shape kOpenMapping = shapes::Object({}).Open();
    service_.master = ReadMaster(context_.files, service_.cluster, findings_);
    // A plain cluster is not missing a MASTER.yaml that might define more variables.
    if (!profile_.paasta && !service_.master.found) service_.master.context = Node::Map({});
    if (!context_.variables.empty())
      service_.master.context = WithVariables(service_.master.context);
    service_.metadata = ReadServiceMetadata(context_.files, service_.name.text(), findings_);
    service_.monitoring =
        context_.files.Read(service_.name.text(), "monitoring.yaml", kOpenMapping, findings_);
    for (Entry entry : service_.file.entries()) {
      if (!profile_.paasta && !IsTemplate(entry.key))
        entry.value = ExpandJob(entry.key, entry.value, context_.system.defaults, arena_);
      if (!entry.key.is_string()) {
        findings_
            .Report(Rule::kWrongType, entry.key.origin(), "a job's name must be a string, not ",
                    DescribeType(entry.key.type()))
            .Help(TypeHint(entry.key, shapes::String()));
      } else if (!IsTemplate(entry.key) && IsSelected(entry)) {
        ResolveJob(entry, service_.jobs.emplace_back());
      }
    }
  }

 private:
  Node WithVariables(const Node& context) {
    std::vector<Entry> entries(context.entries().begin(), context.entries().end());
    for (const auto& [name, value] : context_.variables)
      SetEntry(entries, {name.At(context.KeyOrigin(name.text())), value});
    return arena_.Map(entries);
  }

  bool IsSelected(const Entry& job) const {
    if (!selection_.HasJob(job.key.text())) return false;
    const auto chosen = [&](string_view name) {
      return selection_.HasAction(job.key.text(), name);
    };
    const Node& actions = job.value["actions"];
    return !actions.is_map() || actions.empty() ||
           (!job.value["cleanup_action"].absent() && chosen("cleanup")) ||
           std::ranges::any_of(actions.entries(),
                               [&](const Entry& a) { return chosen(a.key.text()); });
  }

  Node MergeMonitoring(const Node& own) {
    std::vector<Entry> merged;
    for (const Node* layer : std::array<const Node*, 2>{&service_.monitoring, &own}) {
      for (const Entry& entry : layer->entries()) {
        if (MonitoringShape().FindField(entry.key.text()) != nullptr) SetEntry(merged, entry);
      }
    }
    return own.invalid() ? own : arena_.Map(merged);
  }

  void ResolveSchedule(Job& job) {
    Findings findings;
    const Findings::Scope scope(findings, job.subject, job.name.origin());
    if (!profile_.paasta && IsCronLine(job.schedule.text())) {
      Refusals refusals(findings);
      job.cron_line = job.schedule;
      job.times = ReadCronSchedule(job.schedule, refusals);
      AdviseOnSchedule(job.schedule, {}, "time_zone", findings);
    } else {
      job.times = ReadSchedule(job.schedule, findings);
    }
    if (job.enabled.is_false())
      findings.RemoveIf([](const Finding& one) { return one.rule == Rule::kNeverRuns; });
    findings_.Append(std::move(findings));
    job.zone = ReadTimeZone(job.time_zone, findings_).value_or(service_.master.zone);
  }

  void ResolveJob(const Entry& entry, Job& job) {
    job.name = entry.key;
    job.written = entry.value;
    job.id = arena_.Text(service_.name.text(), ".", job.name.text()).text();
    job.subject = {service_.subject.service, std::string(job.name.text())};
    const Findings::Scope scope(findings_, job.subject, job.name.origin());
    JobTable(profile_).Decode(entry, job, arena_, findings_);
    job.cost_owner = job.cost_owner.Or(service_.metadata["cost_owner"]);
    job.monitoring = MergeMonitoring(job.monitoring);
    ResolveSchedule(job);

    job.actions.reserve(job.written_actions.size() + (job.cleanup_action.absent() ? 0 : 1));
    for (const Entry& action : job.written_actions.entries()) AddAction(action, false, job);
    if (!job.cleanup_action.absent()) {
      AddAction({{"cleanup", job.written.KeyOrigin("cleanup_action")}, job.cleanup_action}, true,
                job);
    }
    LinkDependants(job);
  }

  // What is left out here is reported as ignored.
  Entry WithoutUncheckedKeys(const Entry& action, Executor executor) {
    Node value = action.value;
    for (const auto& row : ActionTable().rows()) {
      if (row.traits.unchecked_elsewhere && !row.traits.executors.Has(executor))
        value = arena_.With(value, {{row.key, {}}});
    }
    return {action.key, value};
  }

  void AddAction(Entry entry, bool cleanup, Job& job) {
    Action& action = job.actions.emplace_back();
    action.name = entry.key;
    action.selected = selection_.HasAction(job.name.text(), action.name.text());
    action.overridden = action.selected && !context_.overrides.absent();
    if (action.overridden) entry.value = OverrideAction(entry.value, context_.overrides, arena_);
    action.written = entry.value;
    action.cleanup = cleanup;
    action.runs_on = ExecutorNamed(entry.value["executor"].text());
    action.id = arena_.Text(job.id, ".", action.name.text()).text();
    action.subject = {job.subject.service, job.subject.job, std::string(action.name.text())};
    action.instance = Node(action.id.substr(service_.name.size() + 1), action.name.origin());

    // The rest of the job is decoded too, for its dependencies, but its faults are not wanted.
    Findings unwanted;
    Findings& findings = action.selected ? findings_ : unwanted;
    const Findings::Scope scope(findings, action.subject, action.name.origin());
    ActionTable(profile_).Decode(WithoutUncheckedKeys(entry, action.runs_on), action, arena_,
                                 findings);
    Inherit(job, action);
    if (!action.selected) return;
    if (IsFromWith(action.max_runtime.origin())) MakeTimeFor(action, job);
    if (!action.command.is_list())
      action.parsed_command = ParseCommand(action.command, service_.master.context, findings_);
    ResolveDeployment(service_, context_, action);
  }

  // The job's limit would end the run before an override of the action's does. Zero is no limit.
  void MakeTimeFor(const Action& action, Job& job) {
    const int64_t whole = ParseDuration(job.max_runtime.text()).value_or(0);
    const int64_t own = ParseDuration(action.max_runtime.text()).value_or(whole);
    if (whole == 0 || (own > 0 && own <= whole)) return;
    if (job.written_actions.size() == 1) {
      job.max_runtime = action.max_runtime;
      return;
    }
    findings_
        .Report(Rule::kConflictingKeys, action.max_runtime.origin(),
                "the job's own max_runtime ends the run sooner")
        .Related(job.max_runtime.origin(), "the limit of all its actions together")
        .Help("raise that limit in the file");
  }

  Node MovePool(const Node& pool, const Action& action) const {
    const Origin origin = pool.origin().Or(action.name.origin());
    for (const PoolMove& move : context_.moves) {
      if (move.from == pool.text()) return {move.to, origin};
    }
    return pool.At(origin);
  }

  void Inherit(const Job& job, Action& action) const {
    action.service = action.service.Or(service_.name);
    for (const auto& row : ActionTable().rows()) {
      if (row.traits.inherited)
        action.*row.member = (action.*row.member).Or(job.*JobTable().FindRow(row.key)->member);
    }
    const SystemConfig& system = context_.system;
    if (!action.resources.absent()) action.cpus = action.mem = action.disk = {};

    if (action.runs_on == Executor::kSpark) {
      action.executor_pool =
          MovePool(action.pool.Or(system.spark.executor_pool).Or(system.default_pool), action);
      action.pool = MovePool(system.spark_driver_pool.Or(system.default_pool), action);
    } else {
      action.pool = MovePool(action.pool.Or(system.default_pool), action);
    }
    action.hostname = service_.master.hosts[action.node.Or(job.node).text()].Or("localhost");
  }

  const FileSelection& selection_;
  const ResolveContext& context_;
  Arena& arena_;
  Findings& findings_;
  Service& service_;
  const Profile& profile_;
};

Node LimitActions(const Node& file, Findings& findings) {
  size_t actions = 0;
  for (const auto& [name, job] : file.entries()) {
    if (IsTemplate(name)) continue;
    actions += std::max<size_t>(job["actions"].entries().size(), 1);
    if (actions <= kMaxActionsPerFile) continue;
    findings
        .Report(Rule::kInputLimit, name.origin(), "the file holds more than ", kMaxActionsPerFile,
                " actions")
        .Help("split its jobs among several services");
    return Node::Invalid(file.origin());
  }
  return file;
}

}  // namespace

bool IsTemplate(const Node& key) { return absl::StartsWith(key.text(), "_"); }

Node ReadTronFile(ServiceFiles& files, string_view service, string_view cluster,
                  const Profile& profile, Arena& arena, Findings& findings) {
  Node file = files.ReadUnshared(service, TronFileName(cluster), arena, findings);
  if (!profile.paasta)
    file = OverlayJobs(files.ReadUnshared(service, kSharedTronFile, arena, findings), file, arena);
  return LimitActions(file, findings);
}

Service ResolveService(const TronFile& file, const FileSelection& selection,
                       const ResolveContext& context) {
  Findings& findings = context.findings;
  const Subject subject{file.service};
  const Findings::Scope scope(findings, subject, {});
  const Node root = ReadTronFile(context.files, file.service, file.cluster,
                                 context.system.conventions(), context.arena, findings);
  Service service{.name = Node(file.service, {root.origin().file}),
                  .subject = subject,
                  .cluster = file.cluster,
                  .compute_cluster = context.system.ComputeCluster(file.cluster),
                  .profile = &context.system.conventions(),
                  .file = root};
  if (root.is_map()) {
    Resolver(selection, context, service).ResolveJobs();
  } else if (root.is_null()) {
    findings.Report(Rule::kEmptyFile, service.name.origin(), "the tron file is empty")
        .Help("add a job, or remove the file");
  } else if (root.has_value()) {
    findings
        .Report(Rule::kWrongType, root.origin(), "a tron file must be a mapping of jobs, not ",
                DescribeType(root.type()))
        .Help("start each job with its name and a colon");
  }
  return service;
}

}  // namespace tronc
