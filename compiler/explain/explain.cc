#include "compiler/explain/explain.h"

#include "compiler/driver/overrides.h"
#include "compiler/driver/pipeline.h"
#include "compiler/fit/value_set.h"
#include "compiler/kube/pod_view.h"

namespace tronc {
namespace {

Explanation::Line LineOf(Origin origin) {
  if (!origin) return {};
  return {origin.file->path(), origin.position().line};
}

Explanation::Demand DescribeChoice(const Placement::Choice& choice) {
  const std::vector<string_view> values = TextsOf(choice.values);
  return {choice.ToString(),       StepKey(choice.step),
          LineOf(choice.origin),   std::string(choice.key.text()),
          OperatorName(choice.op), {values.begin(), values.end()}};
}

void AddRequirements(const Placement& placement, Explanation& explanation) {
  for (const bool from_pool : {true, false}) {
    for (const Placement::Choice& choice : placement.selectors) {
      if ((choice.step != Step::kSelectors) == from_pool)
        explanation.requirements.push_back(DescribeChoice(choice));
    }
  }
  for (const Placement::Choice& choice : placement.affinities)
    explanation.requirements.push_back(DescribeChoice(choice));
  for (const auto& [step, origin, reason] : placement.skipped) {
    const string_view what =
        step == Step::kSpread ? "it is not spread over zones" : "the pool's zones were not added";
    explanation.skipped.push_back(
        {absl::StrCat(what, ", because ", reason), StepKey(step), LineOf(origin)});
  }
}

bool IsSameDemand(const Explanation::Demand& a, const Explanation::Demand& b) {
  return std::tie(a.key, a.op, a.values) == std::tie(b.key, b.op, b.values);
}

// A patch or admission may add to what the plan decided, or take it away, so the pod has the last
// word.
void FollowPod(const JudgedPod& pod, std::vector<Explanation::Demand>& requirements) {
  const std::vector<Explanation::Demand> planned = std::exchange(requirements, {});
  const PodView& view = pod.view;
  for (const std::vector<Need>& needs : view.alternatives) {
    for (const Need& need : needs) {
      if (need.kind != Need::Kind::kLabel && need.kind != Need::Kind::kName) continue;
      Explanation::Demand demand = DescribeChoice({need});
      demand.source = "pod";
      const auto is_same = [&](const Explanation::Demand& other) {
        return IsSameDemand(demand, other);
      };
      const auto own = std::ranges::find_if(planned, is_same);
      if (std::ranges::none_of(requirements, is_same))
        requirements.push_back(own != planned.end() ? *own : demand);
    }
  }
  if (view.alternatives.size() > 1)
    requirements.push_back({"whatever one of its node affinity terms requires", "pod",
                            LineOf(pod.admitted["spec"].KeyOrigin("affinity"))});
}

bool IsAsPlanned(const CompiledAction& compiled) {
  return compiled.task.patches.empty() && compiled.task.action->resources.absent() &&
         compiled.pods.front().admitted["spec"] == compiled.pod["spec"];
}

void AddResources(const CompiledAction& compiled, std::vector<Explanation::Demand>& others) {
  if (IsAsPlanned(compiled)) {
    for (const auto& [resource, amount] :
         MainContainer(compiled.pod)["resources"]["limits"].entries())
      others.push_back({absl::StrCat(amount.text(), " ", resource.text()), "resources",
                        LineOf(amount.origin())});
    return;
  }
  for (const Need& need : compiled.pods.front().view.alternatives[0]) {
    if (need.kind == Need::Kind::kResource && need.key.text() != "pods")
      others.push_back({need.ToString(), "resources", LineOf(need.origin)});
  }
}

void AddOtherDemands(const CompiledAction& compiled, std::vector<Explanation::Demand>& others) {
  const Task& task = compiled.task;
  const Node& spec = compiled.pods.front().admitted["spec"];
  AddResources(compiled, others);
  for (const Node& toleration : spec["tolerations"].items()) {
    others.push_back({absl::StrCat("tolerates ", toleration["key"].Or("any taint").text()),
                      "tolerations", LineOf(toleration.origin())});
  }
  for (const Placement::Preference& preference : task.placement.preferences) {
    if (spec["affinity"].absent()) break;
    for (const Requirement& one : preference.requirements) {
      others.push_back(
          {"prefers " + one.ToString(), "node_selectors_preferred", LineOf(one.origin)});
    }
  }
  if (task.placement.spread.is_true() && !spec["topologySpreadConstraints"].empty()) {
    others.push_back({"prefers an even spread over zones", StepKey(Step::kSpread),
                      LineOf(task.placement.spread.origin())});
  }
  if (const Node& scheduler = spec["schedulerName"]; scheduler.has_value()) {
    others.push_back({absl::StrCat("is scheduled by ", scheduler.text()), "scheduler_name",
                      LineOf(scheduler.origin())});
  }
}

OtherPodExplanation::Texts CopyTexts(const Node& map) {
  OtherPodExplanation::Texts texts;
  for (const auto& [key, value] : map.entries()) texts.emplace_back(key.text(), value.text());
  return texts;
}

const Node& ResourcesOf(const JudgedPod& pod) {
  return pod.written["spec"]["containers"].items().front()["resources"];
}

void AddDemands(const JudgedPod& other, PodExplanation& explanation) {
  const Node& spec = other.admitted["spec"];
  const Origin pool = other.pool.origin();
  for (const Need& need : other.view.alternatives[0]) {
    if (need.kind != Need::Kind::kLabel) continue;
    const std::string value(need.values.items()[0].text());
    explanation.requirements.push_back({need.ToString(),
                                        need.origin == pool ? "pool" : "node selector",
                                        LineOf(need.origin),
                                        std::string(need.key.text()),
                                        OperatorName(need.op),
                                        {value}});
  }
  for (const auto& [resource, amount] : ResourcesOf(other)["requests"].entries()) {
    explanation.others.push_back(
        {absl::StrCat(amount.text(), " ", resource.text()), "resources", LineOf(amount.origin())});
  }
  for (const Node& toleration : spec["tolerations"].items()) {
    explanation.others.push_back({absl::StrCat("tolerates ", toleration["key"].text()),
                                  "tolerations", LineOf(toleration.origin())});
  }
  if (const Node& path = other.unseen_template; path.has_value()) {
    explanation.others.push_back(
        {absl::StrCat("whatever ", path.text(), " adds"), "pod template", LineOf(path.origin())});
  }
}

OtherPodExplanation ExplainOtherPod(const JudgedPod& other) {
  const Node& spec = other.written["spec"];
  const Node& resources = ResourcesOf(other);
  OtherPodExplanation explanation{{.pool = std::string(other.pool.text()), .fit = other.fit}};
  explanation.name = other.role;
  explanation.kube_namespace = std::string(other.kube_namespace.text());
  explanation.service_account = std::string(spec["serviceAccountName"].text());
  explanation.runtime_class = std::string(spec["runtimeClassName"].text());
  explanation.node_selector = CopyTexts(spec["nodeSelector"]);
  explanation.requests = CopyTexts(resources["requests"]);
  explanation.limits = CopyTexts(resources["limits"]);
  explanation.min = other.min;
  explanation.max = other.max;
  AddDemands(other, explanation);
  return explanation;
}

std::vector<ContainerExplanation> ExplainContainers(const Node& spec) {
  std::vector<ContainerExplanation> containers;
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& one : spec[key].items()) {
      containers.push_back({std::string(one["name"].text()), key == "initContainers",
                            CopyTexts(one["resources"]["requests"]),
                            CopyTexts(one["resources"]["limits"])});
    }
  }
  return containers;
}

std::vector<std::string> NextRunsOf(const Job& job, absl::Time now) {
  constexpr size_t kRunsShown = 3;
  std::vector<std::string> runs;
  if (!job.times || job.enabled.is_false()) return runs;
  for (const absl::Time run : job.times->NextRuns(now, job.zone.rules, kRunsShown)) {
    runs.push_back(absl::FormatTime(absl::RFC3339_sec, run, job.zone.rules));
  }
  return runs;
}

std::vector<Explanation::Demand> LayeredKeys(const Job& job, const Action& action) {
  std::vector<Explanation::Demand> keys;
  std::set<const SourceFile*> files;
  const auto add = [&](const std::string& path, Origin origin) {
    files.insert(origin.file);
    keys.push_back({path, "", LineOf(origin)});
  };
  for (const Node* owner : {&job.written, &action.written}) {
    for (const auto& [key, value] : owner->entries()) {
      const string_view name = key.text();
      if (name == "actions" || name == "cleanup_action" ||
          (owner == &job.written && IsActionDefault(name)))
        continue;
      if (value.entries().empty()) add(std::string(name), key.origin());
      for (const Entry& inner : value.entries())
        add(absl::StrCat(name, ".", inner.key.text()), inner.key.origin());
    }
  }
  if (files.size() < 2) keys.clear();
  return keys;
}

void ExplainJob(const CompiledJob& job, absl::Time now, std::vector<Explanation>& explanations) {
  const std::vector<std::string> runs = NextRunsOf(*job.job, now);
  for (const CompiledAction& compiled : job.actions) {
    const Action& action = *compiled.task.action;
    Explanation& explanation =
        explanations.emplace_back(Explanation{{.pool = std::string(action.pool.text())}});
    explanation.id = std::string(action.id);
    explanation.line = LineOf(action.name.origin());
    explanation.layered = LayeredKeys(*job.job, action);
    explanation.has_pod = compiled.pod.has_value();
    explanation.overall = compiled.verdict();
    explanation.next_runs = runs;
    explanation.enabled = !job.job->enabled.is_false();
    explanation.time_zone = job.job->zone.name;
    if (!explanation.has_pod) continue;
    AddRequirements(compiled.task.placement, explanation);
    explanation.fit = compiled.pods.front().fit;
    explanation.containers = ExplainContainers(compiled.pods.front().admitted["spec"]);
    if (!IsAsPlanned(compiled)) FollowPod(compiled.pods.front(), explanation.requirements);
    AddOtherDemands(compiled, explanation.others);
    for (const JudgedPod& other : compiled.started_pods())
      explanation.other_pods.push_back(ExplainOtherPod(other));
  }
}

}  // namespace

void ListNeeds(const PodView& pod, PodExplanation& explanation) {
  for (const Need& need : pod.alternatives[0]) {
    if (need.kind == Need::Kind::kLabel || need.kind == Need::Kind::kName) {
      explanation.requirements.push_back(DescribeChoice({need}));
      explanation.requirements.back().source = "pod";
    } else if (need.kind == Need::Kind::kResource && need.key.text() != "pods") {
      explanation.others.push_back({need.ToString(), "resources", LineOf(need.origin)});
    }
  }
  if (pod.alternatives.size() > 1) {
    explanation.requirements.push_back({"or whatever another node affinity term requires", "pod",
                                        LineOf(pod.pod["spec"].KeyOrigin("affinity"))});
  }
}

absl::StatusOr<Explanations> Explain(const ProjectState& project, const ExplainOptions& options) {
  const absl::StatusOr<const Target*> target =
      options.target.empty() ? nullptr : ChooseTarget(options.target);
  if (!target.ok()) return target.status();
  const absl::Time now = TimeOrNow(options.now);
  const Overrides overrides(options.with);
  Pipeline pipeline(project, {.target = *target, .overrides = overrides.keys()});
  if (absl::Status status = pipeline.Select(options.selection, Clusters::kOne); !status.ok())
    return status;
  std::vector<std::vector<Explanation>> by_file(pipeline.files().size());
  pipeline.Run([&](size_t index, const Build& build) {
    for (const CompiledJob& job : build.jobs) ExplainJob(job, now, by_file[index]);
  });
  absl::StatusOr<Report> report = pipeline.Finish(/*strict=*/false);
  if (!report.ok()) return report.status();
  Explanations all{.report = *std::move(report), .context = pipeline.first_cluster().context};
  for (std::vector<Explanation>& file : by_file)
    std::ranges::move(file, std::back_inserter(all.actions));
  return all;
}

}  // namespace tronc
