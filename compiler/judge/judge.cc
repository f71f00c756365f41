#include "compiler/judge/judge.h"

#include <algorithm>

#include "compiler/admission/admission.h"
#include "compiler/admission/kueue.h"
#include "compiler/admission/security_standards.h"
#include "compiler/fit/obstacles.h"
#include "compiler/judge/bound_pods.h"
#include "compiler/judge/clouds.h"
#include "compiler/judge/device_claims.h"
#include "compiler/judge/provisioning.h"
#include "compiler/kube/process_rules.h"
#include "compiler/kube/run_traps.h"
#include "compiler/kube/versions.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

using State = PodRequest::State;

// How a sentence about the subject goes on, to be about these pods.
std::string WhichPods(const JudgedPod& pod) {
  return pod.role.empty() ? "" : absl::StrCat("has ", pod.role, " that ");
}

// `pod_security` in the system config stands for a label on the jobs' namespace.
void CheckDeclaredSecurity(const JudgedPod& pod, const SystemConfig& system, int64_t minor,
                           Findings& findings) {
  const Node& level = system.pod_security;
  const bool elsewhere = !pod.is_compiled && pod.kube_namespace.origin() &&
                         system.kube_namespace.has_value() &&
                         pod.kube_namespace != system.kube_namespace;
  if (!level.has_value() || elsewhere) return;
  // A template can add what `restricted` asks for, but not take away what `baseline` forbids.
  const string_view proven =
      pod.unseen_template.has_value() && system.restricted() ? "baseline" : level.text();
  ReportSecurityBreaches(
      Rule::kPodSecurity, "pod_security asks for", level,
      FindSecurityBreaches(pod.written["metadata"], pod.written["spec"], proven, minor), findings);
}

// Kueue comes first, since the Job makes no pod until it is admitted. `undecided` is as in
// Queueing.
Admission AdmitPod(JudgedPod& pod, const JudgeContext& context, Node& undecided,
                   Findings& findings) {
  if (pod.state == State::kAdmitted)
    return Revisit(pod.written, pod.kube_namespace, context.objects, context.arena, findings);
  const Queueing queueing = AdmitToQueue(pod.written, pod.job, pod.kube_namespace.text(),
                                         context.objects, context.arena, findings);
  undecided = queueing.undecided;
  pod.queue = queueing.queue;
  Admission admission = Admit(queueing.pod, pod.kube_namespace, context.objects, context.arena,
                              findings, pod.creator);
  admission.can_be_placed = admission.can_be_placed && queueing.admitted;
  return admission;
}

std::shared_ptr<const Fit> InDoubt(const Fit& fit, Reason doubt) {
  Fit unsure = fit.verdict == Verdict::kImpossible
                   ? Fit{.nodes = fit.nodes, .rejections = fit.rejections}
                   : fit;
  unsure.verdict = Verdict::kUnknown;
  unsure.doubts.insert(std::move(doubt));
  return std::make_shared<const Fit>(std::move(unsure));
}

// An unseen template may tolerate any taint, so only another obstacle is proof.
std::shared_ptr<const Fit> MatchPod(const JudgedPod& pod, const Matcher& matcher) {
  std::shared_ptr<const Fit> bare = matcher.Match(pod.view);
  if (bare->verdict != Verdict::kImpossible) return bare;
  if (const std::optional<Reason> pool = FindPoolAtZero(pod.view, matcher.snapshot()))
    return InDoubt(*bare, *pool);
  if (!pod.unseen_template.has_value()) return bare;
  PodView view = pod.view;
  view.tolerations.emplace_back();
  std::shared_ptr<const Fit> tolerant = matcher.Match(view);
  if (tolerant->verdict == Verdict::kImpossible) return tolerant;
  return InDoubt(*bare, {.kind = Reason::Kind::kUnseenTemplate,
                         .what = std::string(pod.unseen_template.text())});
}

void CheckMixedArch(const JudgedPod& pod, const ImageCatalog& catalog, Findings& findings) {
  const std::set<std::string>& architectures = pod.fit->architectures;
  // To list both is to say that the image has both.
  const auto lists_them = [](const Need& need) {
    return need.key.text() == kArchLabel && need.op == Operator::kIn;
  };
  if (architectures.size() <= 1 || AreKnown(pod.images, catalog) ||
      std::ranges::any_of(pod.view.alternatives[0], lists_them))
    return;
  findings
      .Report(Rule::kMixedArch,
              pod.pool.origin().file == pod.circumstances.own_file ? pod.pool.origin() : Origin(),
              WhichPods(pod), "can land on both ",
              JoinWords({architectures.begin(), architectures.end()}), " nodes")
      .AboutSubject()
      .Help("unless its image is built for both, ",
            pod.is_compiled ? "declare the pool's arch, or " : "", "select ", kArchLabel);
}

void ReportFit(const JudgedPod& pod, const JudgeContext& context, Findings& findings) {
  const Fit& fit = *pod.fit;
  if (fit.verdict == Verdict::kImpossible) {
    ReportUnschedulable(pod.view, fit, pod.circumstances, findings)
        .Echoes(pod.suspect)
        .message.insert(0, WhichPods(pod));
    return;
  }
  ReportNoRoom(pod.view, fit, findings, WhichPods(pod));
  CheckBoundPod(pod.admitted, fit, context.matcher, findings);
  CheckMixedArch(pod, context.images, findings);
  CheckNewNodes(pod.admitted["spec"], pod.view, fit, context.matcher.snapshot(), findings);
  CheckLongRun(pod.time_limit, pod.admitted, pod.view, fit, findings,
               pod.is_compiled ? "its pool's pod_annotations, or its own pod.metadata.annotations"
                               : "the pod's metadata.annotations");
}

void ReportUnknown(const JudgedPod& pod, Findings& findings) {
  Finding& finding = findings
                         .Report(Rule::kPlacementUnknown, {}, WhichPods(pod),
                                 pod.role.empty() ? "is" : "are", " not known to fit any node")
                         .AboutSubject();
  if (pod.fit == nullptr) {
    finding.Help("fix the fault in its config or its pool");
    return;
  }
  for (const Reason& doubt : pod.fit->doubts) finding.Help(Describe(doubt));
  finding.Help("to settle it, describe the pool in node_pools, or pass its Nodes with --state");
}

void CheckWritten(const JudgedPod& pod, const JudgeContext& context, Refusals& refusals) {
  Findings& findings = refusals.findings();
  const Node& spec = pod.written["spec"];
  const std::optional<int64_t> minor = context.objects.minor();
  if (pod.state == State::kWritten) {
    if (!pod.role.empty()) refusals.TurnTo(pod.role);
    context.sound_specs->Check(pod.written, refusals);
    CheckProcesses(spec, findings);
  }
  if (pod.state == State::kWritten && pod.is_patched) {
    CheckStartTraps(spec, findings, /*only_warn=*/false);
    if (pod.job.has_value()) CheckSidecarsEnd(spec, findings);
  }
  if (pod.is_patched || !pod.is_compiled) {
    for (const Node& object : {pod.written, pod.job}) CheckFieldVersions(object, minor, findings);
  }
  CheckDeclaredSecurity(pod, context.matcher.system(), minor.value_or(kOldestMinor), findings);
}

// Leaves the pod's view and fit.
void PlacePod(JudgedPod& pod, const JudgeContext& context, Findings& findings) {
  const Matcher& matcher = context.matcher;
  std::optional<std::vector<DeviceRequest>> devices =
      FindDeviceRequests(pod.admitted, context.objects, findings);
  pod.fit = devices ? MatchPod(pod, matcher) : std::make_shared<const Fit>();
  if (!devices) return;
  // A Node that lists the resource itself is served by its device plugin.
  if (pod.verdict() == Verdict::kImpossible && context.objects.Lists("DeviceClass")) {
    TakeBackedResources(pod.view, context.objects, *devices);
    pod.fit = MatchPod(pod, matcher);
  }
  if (pod.verdict() != Verdict::kImpossible && !devices->empty()) {
    pod.fit =
        std::make_shared<const Fit>(WithDevices(*pod.fit, *devices, matcher.snapshot(), findings));
    if (pod.verdict() == Verdict::kImpossible) return;
  }
  // A DaemonSet that matches no node makes no pod, so nothing is left Pending.
  if (!pod.daemon) ReportFit(pod, context, findings);
}

}  // namespace

JudgedPod JudgePod(PodRequest request, const JudgeContext& context, Refusals& refusals) {
  Findings& findings = refusals.findings();
  JudgedPod pod{std::move(request)};
  if (pod.state != State::kAdmitted) CheckWritten(pod, context, refusals);

  Node undecided;
  const bool readable = !refusals.any() || HasValidNeeds(pod.written["spec"]);
  const Admission admission =
      readable ? AdmitPod(pod, context, undecided, findings) : Admission{pod.written};
  pod.admitted = admission.pod;
  pod.refused = !admission.admitted;
  pod.stuck = pod.refused || !admission.can_be_placed;
  // The snapshot may hold a DaemonSet's own pods, which must not count against it.
  pod.view = pod.daemon ? PodView::FromSpec(pod.admitted["spec"], pod.daemon)
                        : PodView::FromPod(pod.admitted);

  AddGkeToleration(pod.view, context.matcher.snapshot());

  if (pod.stuck) {
    pod.fit = std::make_shared<const Fit>();
  } else if (readable && pod.intact) {
    PlacePod(pod, context, findings);
    if (undecided.has_value() && pod.verdict() == Verdict::kPossible)
      pod.fit = InDoubt(
          *pod.fit, {.kind = Reason::Kind::kQueueUndecided, .what = std::string(undecided.text())});
  } else {
    findings.Skip(Rule::kUnschedulable, "a setting that it needs has a fault");
  }
  CheckPodImages(pod.images, pod.fit.get(), context.images, findings, pod.role);
  if (context.reports_unknown && !pod.daemon && pod.verdict() == Verdict::kUnknown)
    ReportUnknown(pod, findings);
  return pod;
}

}  // namespace tronc
