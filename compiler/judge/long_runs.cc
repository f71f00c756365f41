#include "compiler/judge/long_runs.h"

#include <algorithm>

#include "absl/time/time.h"
#include "compiler/cluster/node_pool.h"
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

}  // namespace

void CheckLongRun(TimeLimit of_workload, const Node& pod, const PodView& view, const Fit& fit,
                  Findings& findings, string_view where_to_annotate) {
  const TimeLimit limit = of_workload.OrShorter(TimeLimit::Of(pod["spec"]));
  if (limit.seconds <= 0) return;
  LimitedRun run{absl::Seconds(limit.seconds), limit.origin, where_to_annotate};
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

}  // namespace tronc
