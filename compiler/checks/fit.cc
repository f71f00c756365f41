#include <algorithm>

#include "compiler/checks/checks.h"
#include "compiler/fit/matcher.h"
#include "compiler/fit/obstacles.h"
#include "compiler/judge/long_runs.h"
#include "compiler/judge/provisioning.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// A type that real nodes have needs no table.
void CheckSelectedTypes(const Need& need, const SystemConfig& system, const Fit& fit,
                        Findings& findings) {
  if (need.key.text() != kInstanceTypeLabel || need.op != Operator::kIn || fit.node_count > 0)
    return;
  for (const Node& name : need.values.items()) system.instance_types.ReportUnknown(name, findings);
}

void CheckProvisioning(const Need& need, const Fit& fit, Findings& findings) {
  if (!fit.unprovided_labels.contains(std::string(need.key.text()))) return;
  findings
      .Report(Rule::kLabelAfterBoot, need.origin, "no NodePool sets the label ", need.key.text(),
              ", so Karpenter will not start a node for this selector")
      .Help("select on karpenter.k8s.aws/instance-* labels, or add the label to the NodePool");
}

// How a sentence about an action goes on, to be about its own pod or about others.
std::string WhichPods(string_view others) {
  return others.empty() ? "" : absl::StrCat("has ", others, " that ");
}

void WarnOfMixedArch(const Fit& fit, Origin origin, string_view others, string_view remedy,
                     Findings& findings) {
  if (fit.architectures.size() <= 1) return;
  findings
      .Report(Rule::kMixedArch, origin, WhichPods(others), "can land on both ",
              JoinWords({fit.architectures.begin(), fit.architectures.end()}), " nodes")
      .AboutSubject()
      .Help("unless its image is built for both, ", remedy, kArchLabel);
}

void ReportFit(const Task& task, string_view others, const PodView& view, const Fit& fit,
               const SystemConfig& system, bool images_known, Findings& findings) {
  if (fit.verdict == Verdict::kImpossible) {
    ReportUnschedulable(view, fit, task.service->name.origin().file, findings,
                        task.action->vacated_pools)
        .Echoes(others.empty() ? task.placement.misplaced_device : Origin())
        .message.insert(0, WhichPods(others));
    return;
  }
  ReportNoRoom(view, fit, findings, WhichPods(others));
  for (const Need& need : view.alternatives[0]) {
    CheckSelectedTypes(need, system, fit, findings);
    if (!fit.unprovided_labels.empty()) CheckProvisioning(need, fit, findings);
  }
  if (images_known) return;
  WarnOfMixedArch(fit, task.action->written["pool"].origin(), others,
                  "declare the pool's arch, or select ", findings);
}

// The template may tolerate any taint, so only another obstacle is proof.
std::shared_ptr<const Fit> MatchWithTemplate(PodView view, string_view path,
                                             const Matcher& matcher) {
  std::shared_ptr<const Fit> bare = matcher.Match(view);
  if (bare->verdict != Verdict::kImpossible) return bare;
  view.tolerations.emplace_back();
  std::shared_ptr<const Fit> tolerant = matcher.Match(view);
  if (tolerant->verdict == Verdict::kImpossible) return tolerant;
  return std::make_shared<const Fit>(
      Fit{.verdict = Verdict::kUnknown,
          .nodes = bare->nodes,
          .rejections = bare->rejections,
          .doubts = {absl::StrCat("the nodes that would fit are tainted, and tronc cannot see what "
                                  "the pod template ",
                                  path, " tolerates")}});
}

}  // namespace

void AdviseOnFit(const PodView& view, const Fit& fit, bool images_known, Findings& findings) {
  if (fit.verdict == Verdict::kImpossible) return;
  bool names_arch = false;
  for (const Need& need : view.alternatives[0]) {
    CheckProvisioning(need, fit, findings);
    names_arch = names_arch || (need.key.text() == kArchLabel && need.op == Operator::kIn);
  }
  // To list both is to say that the image has both.
  if (!names_arch && !images_known) WarnOfMixedArch(fit, {}, "", "select ", findings);
}

void ReportUnknownPlacement(const Fit* fit, Findings& findings, string_view others) {
  if (VerdictOf(fit) != Verdict::kUnknown) return;
  const std::string what = others.empty() ? "is" : WhichPods(others) + "are";
  Finding& finding =
      findings.Report(Rule::kPlacementUnknown, {}, what, " not known to fit any node")
          .AboutSubject();
  if (fit == nullptr) {
    finding.Help("fix the fault in its config or its pool");
    return;
  }
  for (const std::string& doubt : fit->doubts) finding.Help(doubt);
  finding.Help("to settle it, describe the pool in node_pools, or pass its Nodes with --nodes");
}

std::shared_ptr<const Fit> CheckFit(const Task& task, const Node& pod, const Matcher& matcher,
                                    bool images_known, Findings& findings) {
  const PodView view = PodView::FromPod(pod);
  std::shared_ptr<const Fit> fit = matcher.Match(view);
  CheckNewNodes(pod["spec"], view, *fit, matcher.snapshot(), findings);
  CheckLongRun(task, pod, view, *fit, findings);
  ReportFit(task, "", view, *fit, matcher.system(), images_known, findings);
  return fit;
}

std::shared_ptr<const Fit> CheckFit(const Task& task, const OtherPod& other, const Matcher& matcher,
                                    bool images_known, Findings& findings) {
  const PodView view = PodView::FromPod(other.pod);
  std::shared_ptr<const Fit> fit =
      other.unseen_template.has_value()
          ? MatchWithTemplate(view, other.unseen_template.text(), matcher)
          : matcher.Match(view);
  ReportFit(task, other.name, view, *fit, matcher.system(), images_known, findings);
  return fit;
}

}  // namespace tronc
