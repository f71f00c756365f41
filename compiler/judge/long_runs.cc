#include "compiler/judge/long_runs.h"

#include <algorithm>

#include "absl/time/time.h"
#include "compiler/cluster/node_pool.h"
#include "compiler/kube/workload_rules.h"
#include "compiler/plan/task.h"
#include "schema/tron/duration.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

// A shorter run costs too little to repeat for a warning to be worth it.
constexpr absl::Duration kCheapToRepeat = absl::Hours(1);

struct LimitedRun {
  absl::Duration length;
  Origin origin;
  string_view where_to_annotate;
  bool is_protected = false;  // By kDoNotDisrupt, for all its length.
};

absl::Duration DurationOr(const Node& text, absl::Duration otherwise) {
  absl::Duration duration;
  return absl::ParseDuration(text.text(), &duration) ? duration : otherwise;
}

absl::Duration DurationOrNever(const Node& text) {
  return DurationOr(text, absl::InfiniteDuration());
}

std::string AnnotationAdvice(const LimitedRun& run) {
  return absl::StrCat("add `", kDoNotDisrupt, ": \"true\"` to ", run.where_to_annotate);
}

// A node that has expired is drained at once. It waits for a protected pod, up to its grace period.
void CheckExpiry(const LimitedRun& run, const Fit::Source& source, Findings& findings) {
  const NodePool& pool = *source.node_pool;
  const absl::Duration life = DurationOrNever(pool.disruption.expire_after);
  const absl::Duration grace = DurationOrNever(pool.disruption.grace_period);
  if (run.length <= (run.is_protected ? life + grace : life)) return;
  const std::string length = absl::FormatDuration(run.length);
  Finding& finding =
      findings
          .Report(Rule::kNodeExpires, run.origin, "may run for ", length, ", but the nodes of ",
                  source.name, " expire after ", absl::FormatDuration(life))
          .AboutSubject();
  const Origin written = pool.disruption.expire_after.origin();
  finding.Related(written.Or(pool.name.origin()),
                  written ? "expireAfter counts from when a node starts"
                          : "this NodePool has the default expireAfter");
  if (!run.is_protected) finding.Help(AnnotationAdvice(run));
  if (grace >= run.length) return;
  finding.Help(run.is_protected ? "" : "also ", "set `terminationGracePeriod: ", length,
               "` in the NodePool's spec.template.spec: an expired node waits only ",
               absl::FormatDuration(grace), " for such a pod");
}

void CheckConsolidation(const LimitedRun& run, const Fit::Source& source, Findings& findings) {
  const NodePool& pool = *source.node_pool;
  if (run.is_protected ||
      run.length <= std::max(kCheapToRepeat, DurationOrNever(pool.disruption.consolidate_after)))
    return;
  findings
      .Report(Rule::kConsolidatedRun, run.origin, "may use its devices for ",
              absl::FormatDuration(run.length), ", and ", source.name,
              " may evict it to consolidate nodes")
      .AboutSubject()
      .Related(
          pool.object["spec"]["disruption"]["consolidationPolicy"].origin().Or(pool.name.origin()),
          "this NodePool consolidates nodes that are in use")
      .Help(AnnotationAdvice(run))
      .Help("or set `consolidationPolicy: WhenEmpty` in the NodePool's spec.disruption");
}

// Each limit is in seconds, and none if it is zero.
void CheckRun(std::initializer_list<std::pair<int64_t, Origin>> limits, const Node& pod,
              string_view where_to_annotate, const PodView& view, const Fit& fit,
              Findings& findings) {
  LimitedRun run{.length = absl::InfiniteDuration(), .where_to_annotate = where_to_annotate};
  for (const auto& [seconds, origin] : limits) {
    if (seconds <= 0 || absl::Seconds(seconds) >= run.length) continue;
    run.length = absl::Seconds(seconds);
    run.origin = origin;
  }
  if (run.length == absl::InfiniteDuration()) return;
  const Node& annotation = pod["metadata"]["annotations"][kDoNotDisrupt];
  run.is_protected =
      annotation.text() == "true" || DurationOr(annotation, absl::ZeroDuration()) >= run.length;
  const bool has_devices = std::ranges::any_of(view.alternatives[0], [](const Need& need) {
    return need.kind == Need::Kind::kResource && AcceleratorFor(need.key.text()) != nullptr;
  });
  for (const Fit::Source& source : fit.sources) {
    // A NodePool that is not known to serve the pod may never hold it.
    if (source.node_pool == nullptr || source.verdict < fit.verdict) continue;
    CheckExpiry(run, source, findings);
    if (has_devices) CheckConsolidation(run, source, findings);
  }
}

std::pair<int64_t, Origin> ActiveDeadline(const Node& spec) {
  const Node& seconds = spec["activeDeadlineSeconds"];
  return {seconds.is_int() ? seconds.integer() : 0, seconds.origin()};
}

std::pair<int64_t, Origin> MaxRuntime(const Node& text) {
  return {ParseDuration(text.text()).value_or(0), text.origin()};
}

}  // namespace

void CheckLongRun(const Task& task, const Node& pod, const PodView& view, const Fit& fit,
                  Findings& findings) {
  CheckRun({MaxRuntime(task.job->max_runtime), MaxRuntime(task.max_runtime),
            ActiveDeadline(pod["spec"])},
           pod, "its pool's pod_annotations, or its own pod.metadata.annotations", view, fit,
           findings);
}

void CheckLongRun(const Node& workload, const PodView& view, const Fit& fit, Findings& findings) {
  const Node& pod = PodTemplateOf(workload);
  const Node& spec = workload["spec"];
  CheckRun({ActiveDeadline(spec), ActiveDeadline(spec["jobTemplate"]["spec"]),
            ActiveDeadline(pod["spec"])},
           pod, "the pod's metadata.annotations", view, fit, findings);
}

}  // namespace tronc
