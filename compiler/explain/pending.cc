#include "compiler/explain/pending.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/cluster/pod_terms.h"
#include "compiler/judge/judge.h"
#include "compiler/kube/workload_rules.h"
#include "system_config/profile.h"

namespace tronc {
namespace {

using State = WorkloadExplanation::State;

// The pod may have been compiled under another profile than the one in force here.
std::string ActionBehind(const Node& pod) {
  const Node& annotations = pod["metadata"]["annotations"];
  for (const Profile* profile : {&kPaastaProfile, &kKubernetesProfile}) {
    const string_view service = annotations[profile->annotations.service].text();
    const string_view instance = annotations[profile->annotations.instance].text();
    // PaaSTA's other instances have no dot.
    if (!service.empty() && absl::StrContains(instance, '.'))
      return absl::StrCat(service, ".", instance);
  }
  return "";
}

bool HasNode(const Node& pod) { return !pod["spec"]["nodeName"].empty(); }

size_t PodsWantedBy(const Node& job) {
  const auto number = [](const Node& count, int64_t otherwise) {
    return count.is_int() ? std::max<int64_t>(count.integer(), 0) : otherwise;
  };
  const int64_t parallelism = number(job["spec"]["parallelism"], 1);
  const int64_t left =
      number(job["spec"]["completions"], parallelism) - number(job["status"]["succeeded"], 0);
  return std::clamp<int64_t>(left, 0, parallelism);
}

// The existing pod that answers for the object. Absent if the question is about its next one.
Node PodInQuestion(const Node& object, std::span<const ListedPod* const> live, Arena& arena) {
  if (object["kind"].text() == "Pod") return object;
  if (object["kind"].text() != "Job" || live.empty()) return {};
  const auto waiting = std::ranges::find(live, "", &ListedPod::node);
  if (waiting != live.end()) return (*waiting)->Whole(arena);
  return live.size() >= PodsWantedBy(object) ? live[0]->Whole(arena) : Node();
}

void CopyStatus(const Node& pod, WorkloadExplanation& explanation) {
  const Node& status = pod["status"];
  explanation.pod = std::string(pod["metadata"]["name"].text());
  explanation.phase = std::string(status["phase"].text());
  explanation.node = std::string(pod["spec"]["nodeName"].text());
  for (const Node& gate : pod["spec"]["schedulingGates"].items())
    explanation.gates.emplace_back(gate["name"].text());
  for (const Node& condition : status["conditions"].items()) {
    if (condition["type"].text() == "PodScheduled")
      explanation.scheduler_message = std::string(condition["message"].text());
  }
  for (const string_view key : {"initContainerStatuses", "containerStatuses"}) {
    for (const Node& container : status[key].items()) {
      const string_view reason = container["state"]["waiting"]["reason"].text();
      if (!reason.empty())
        explanation.waiting.push_back({std::string(container["name"].text()), std::string(reason)});
    }
  }
}

State StateOfFit(const Fit& fit, const ClusterSnapshot& snapshot) {
  if (std::ranges::count(fit.nodes_now, true) > 0) return State::kHasRoom;
  if (snapshot.given &&
      std::ranges::count(fit.sources, Verdict::kPossible, &Fit::Source::verdict) > 0)
    return State::kNeedsNode;
  return fit.node_count > 0 ? State::kNoRoom : State::kUnknown;
}

State StateOfWorkload(const Node& object, const JudgedPod& pod, const Findings& findings,
                      const WorkloadExplanation& explanation, const ClusterSnapshot& snapshot) {
  if (!EndingOf(object).empty()) return State::kFinished;
  if (!explanation.node.empty()) return State::kBound;
  if (pod.refused) return State::kRefused;
  if (std::ranges::count(findings.all(), Rule::kNeverAdmitted, &Finding::rule) > 0)
    return State::kSuspended;
  if (explanation.verdict() == Verdict::kImpossible) return State::kUnschedulable;
  if (object["spec"]["suspend"].is_true()) return State::kSuspended;
  if (!explanation.gates.empty()) return State::kGated;
  if (std::ranges::count(findings.all(), Rule::kQuotaInUse, &Finding::rule) > 0)
    return State::kOverQuota;
  return StateOfFit(*explanation.fit, snapshot);
}

// `existing` is the pod as the snapshot has it, if it does.
JudgedPod JudgeWorkload(const Node& object, const Node& existing, const ClusterContext& context,
                        Arena& arena, Findings& findings) {
  Node pod = existing.Or(PodTemplateOf(object));
  // Of a pod that has a node, the question that is left is where else it could run.
  if (HasNode(existing))
    pod = arena.With(pod, {{"spec", arena.With(pod["spec"], {{"nodeName", {}}})}});
  const Matcher matcher(context.system(), context.snapshot(), existing);
  Refusals refusals(findings);
  JudgedPod judged = JudgePod(
      {.written = pod,
       .kube_namespace = object["metadata"]["namespace"].UnlessEmpty().Or("default"),
       .state = existing.has_value() ? PodRequest::State::kAdmitted : PodRequest::State::kValid,
       .job = JobTemplateOf(object),
       .images = ImagesOfPod(pod),
       .circumstances = {pod["spec"].origin().file}},
      {matcher, context.snapshot().objects, context.images(), arena}, refusals);
  // Advice is no reason for the state, and the explanation has its own account of the room.
  findings.RemoveIf([&](const Finding& one) {
    const RuleInfo& rule = Describe(one.rule);
    return one.rule == Rule::kNoRoomNow ||
           (one.rule == Rule::kUnschedulable && HasNode(existing)) ||
           (rule.stage == Stage::kScheduling && rule.severity != Severity::kError);
  });
  return judged;
}

// They are the answer, so no setting may hide one.
std::vector<Diagnostic> AllDiagnostics(const Findings& findings) {
  const Settings defaults;
  Triage triage(defaults, ".", {.policy = true});
  triage.Add(findings);
  return std::move(triage).Finish(/*threads=*/1).diagnostics;
}

WorkloadExplanation ExplainWorkload(const WorkloadName& name, const Node& object,
                                    const ClusterContext& context, Arena& arena) {
  WorkloadExplanation explanation;
  explanation.kind = name.kind;
  explanation.name = name.name;
  explanation.kube_namespace = std::string(NamespaceOf(object));
  const std::vector<const ListedPod*> live = LivePodsOf(object, context.snapshot().pods);
  for (const ListedPod* pod : live)
    explanation.live_pods.push_back({std::string(pod->name), std::string(pod->node)});
  const Node existing = PodInQuestion(object, live, arena);
  explanation.action = ActionBehind(existing.Or(PodTemplateOf(object)));
  if (existing.has_value()) CopyStatus(existing, explanation);

  Findings findings;
  const Subject subject{absl::StrCat(name.kind, "/", name.name)};
  const Findings::Scope scope(findings, subject, object["metadata"]["name"].origin());
  const JudgedPod pod = JudgeWorkload(object, existing, context, arena, findings);
  const Node& spec = pod.admitted["spec"];
  explanation.pool = std::string(spec["nodeSelector"][context.system().pool_label.text()].text());
  if (pod.view.has_own_scheduler) explanation.scheduler = std::string(spec["schedulerName"].text());
  explanation.queue = std::string(pod.queue.text());
  explanation.fit = pod.fit;
  ListNeeds(pod.view, explanation);
  explanation.state = StateOfWorkload(object, pod, findings, explanation, context.snapshot());
  if (explanation.state == State::kFinished) {
    explanation.phase = std::string(EndingOf(object));
  } else {
    explanation.diagnostics = AllDiagnostics(findings);
  }
  return explanation;
}

}  // namespace

absl::StatusOr<WorkloadExplanations> ExplainWorkloads(const ClusterContext& context,
                                                      std::span<const WorkloadName> names,
                                                      string_view kube_namespace) {
  if (context.inputs().node_files.empty()) {
    return absl::InvalidArgumentError(
        "explaining a pod, Job or CronJob needs a snapshot of the cluster; pipe `kubectl get "
        "nodes,pods,jobs,cronjobs -A -o json` into "
        "--state -");
  }
  WorkloadExplanations all{.report = context.Diagnose(Findings(), {})};
  for (const WorkloadName& name : names) {
    Arena arena;
    const absl::StatusOr<Node> object =
        FindWorkload(name, kube_namespace, context.snapshot(), arena);
    // It may be in the part that could not be read, and the report tells of that.
    if (!object.ok() && !context.snapshot().complete && !all.report.passed()) continue;
    if (!object.ok()) return object.status();
    if (PodTemplateOf(*object)["spec"]["containers"].items().empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the snapshot's ", name.kind, " ", Quote(name.name),
                       " has no containers; list the whole object with `kubectl get -o json`"));
    }
    all.workloads.push_back(ExplainWorkload(name, *object, context, arena));
  }
  return all;
}

}  // namespace tronc
