#include <algorithm>

#include "compiler/fit/matcher.h"
#include "compiler/fit/obstacles.h"
#include "schema/base/flag_sources.h"
#include "schema/base/text.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

template <typename Range>
std::string AnyOf(const Range& words) {
  return JoinWords({words.begin(), words.end()}, "or", 5);
}

template <typename Range>
std::vector<std::string> QuoteRemaining(const Range& pools, std::span<const string_view> vacated) {
  std::vector<std::string> names;
  for (const string_view pool : pools) {
    if (std::ranges::count(vacated, pool) == 0) names.push_back(Quote(pool));
  }
  return names;
}

// Puts a Fit::Instead into words: what is wrong, then what to do.
struct WayOut {
  const Need& need;
  const Circumstances& circumstances;
  string_view key = need.key.text();

  std::string operator()(std::monostate /*nothing*/) const { return ""; }

  std::string operator()(const Fit::OtherValues& other) const {
    return absl::StrCat("the nodes that meet its other requirements have ", key, " = ",
                        AnyOf(other.values), "; allow ",
                        other.values.size() == 1 ? "that value" : "one of those");
  }

  std::string operator()(const Fit::OtherPools& other) const {
    if (!other.names.empty()) {
      const std::vector<std::string> names =
          QuoteRemaining(other.names, circumstances.closed_pools);
      return absl::StrCat("the cluster has no such pool; add it", names.empty() ? "" : ", or use ",
                          AnyOf(names));
    }
    return absl::StrCat("no node has the label that names a pool; run `kubectl label node NAME ",
                        key, "=", need.values.items()[0].text(),
                        "`, or set pool_label in the system config");
  }

  std::string operator()(Fit::Lacking lacking) const {
    return absl::StrCat(
        lacking.everywhere ? "no node has " : "no node that meets its other requirements has ",
        need.kind == Need::Kind::kResource ? "any allocatable " : "the label ", key,
        lacking.everywhere ? "; add nodes that do" : "; select nodes that do",
        ", or remove this requirement");
  }

  std::string operator()(const Fit::SmallerAmount& amount) const {
    // Rounding up would suggest an amount that does not fit.
    const Quantity shown =
        key == "cpu" || AcceleratorFor(key) != nullptr || amount.most < Quantity::Mebibytes(1)
            ? amount.most
            : Quantity::Mebibytes(static_cast<int64_t>(amount.most.ToDouble() / (1 << 20)));
    return absl::StrCat("the largest matching node has room for ", DescribeAmount(key, shown), " ",
                        key, "; ask for no more, or add larger nodes");
  }

  std::string operator()(const Fit::OtherCounts& counts) const {
    return absl::StrCat("no ", counts.family, " instance type can give a pod exactly ",
                        need.amount.ToString(), " devices; ask for ", counts.below, " or ",
                        counts.above);
  }

  std::string operator()(const Fit::Untolerated& untolerated) const {
    std::vector<std::string> taints;
    for (const Taint* taint : untolerated.taints) {
      if (taint->key == "node.kubernetes.io/unschedulable")
        return "the nodes that would fit are cordoned; run `kubectl uncordon` on one";
      taints.push_back(taint->ToString());
    }
    if (taints.empty()) return "";
    if (!circumstances.can_tolerate) {
      return "Tron gives its pods no tolerations, so use a pool without taints; if tronc launches "
             "these jobs, set `emit = pod` under [defaults] in .tronc.ini";
    }
    return absl::StrCat("tolerate ", JoinWords(taints), ", or declare ",
                        taints.size() == 1 ? "it" : "them", " among the pool's taints");
  }
};

std::string DescribeCulprit(const Need& need, string_view arch) {
  if (arch.empty()) return "needs " + need.ToString();
  const std::vector<string_view> names = TextsOf(need.values);
  return absl::StrCat(JoinWords({names.begin(), names.end()}, "and", 3),
                      names.size() == 1 ? " is " : " are ", arch);
}

void ShowObstacles(const Fit& fit, Finding& finding) {
  for (const Fit::Culprit& culprit : fit.conflict) {
    const auto* untolerated = std::get_if<Fit::Untolerated>(&culprit.instead);
    if (untolerated == nullptr) continue;
    for (const Taint* taint : untolerated->taints)
      finding.Related(taint->origin, "this taint is not tolerated");
  }
  for (const Fit::Remark& remark : fit.remarks) {
    if (remark.origin) {
      finding.Related(remark.origin, Describe(remark.reason));
    } else {
      finding.Help(Describe(remark.reason));
    }
  }
  for (const Fit::Limit& limit : fit.limits) {
    finding.Related(limit.origin, limit.source,
                    limit.values.empty() ? " requires this" : " has only " + AnyOf(limit.values));
  }
}

void SuggestOtherNodes(const Fit& fit, std::span<const string_view> vacated_pools,
                       Finding& finding) {
  std::vector<std::string> families;
  for (const auto& [name, pool] : fit.other_families) {
    if (std::ranges::count(vacated_pools, pool) == 0)
      families.push_back(absl::StrCat(name, pool.empty() ? "" : " in the pool " + Quote(pool)));
  }
  if (!families.empty()) finding.Help("another instance family would fit: ", AnyOf(families));
  const std::vector<std::string> pools = QuoteRemaining(fit.other_pools, vacated_pools);
  if (!pools.empty()) finding.Help("it would fit the pool ", AnyOf(pools));
}

Finding& ReportCrowdedOut(const PodView& pod, const Fit& fit, const SourceFile* own_file,
                          Findings& findings) {
  Origin origin;
  for (const Need& need : pod.alternatives[0]) {
    if (need.key.text() == fit.crowding_idle[0].what &&
        (need.origin.file == own_file || IsFromWith(need.origin)))
      origin = need.origin;
  }
  Finding& finding =
      findings.Report(Rule::kUnschedulable, origin, "can run on no node").AboutSubject();
  for (const std::string& line : DescribeCrowding(fit.crowding_idle, NamespaceOf(pod.pod)))
    finding.Help("it ", line);
  return finding.Help(
      "that is so even when only DaemonSets are running; ask for less, or add a node");
}

}  // namespace

Finding& ReportUnschedulable(const PodView& pod, const Fit& fit, const Circumstances& circumstances,
                             Findings& findings) {
  const SourceFile* const own_file = circumstances.own_file;
  if (!fit.crowding_idle.empty()) return ReportCrowdedOut(pod, fit, own_file, findings);
  const auto need = [&](const Fit::Culprit& culprit) -> const Need& {
    return pod.alternatives[0][culprit.need];
  };
  const auto label = [&](const Fit::Culprit& culprit) {
    return DescribeCulprit(need(culprit), culprit.arch);
  };
  const Fit::Culprit* main = nullptr;
  for (const Fit::Culprit& culprit : fit.conflict) {
    if (need(culprit).origin && need(culprit).origin.file == own_file) main = &culprit;
  }
  for (const Fit::Culprit& culprit : fit.conflict) {
    if (IsFromWith(need(culprit).origin)) main = &culprit;
  }
  Finding& finding =
      findings
          .Report(Rule::kUnschedulable, main != nullptr ? need(*main).origin : Origin(),
                  "can run on no node")
          .AboutSubject();
  if (main != nullptr) finding.Label(label(*main));
  for (const Fit::Culprit& culprit : fit.conflict) {
    const Origin origin = need(culprit).origin;
    if (&culprit != main) finding.Related(origin, label(culprit));
    if (!origin && need(culprit).kind != Need::Kind::kTaints)
      finding.Help("by default it ", label(culprit));
    if (&culprit == main || main == nullptr || need(culprit).kind != Need::Kind::kLabel)
      finding.Help(std::visit(WayOut{need(culprit), circumstances}, culprit.instead));
  }
  ShowObstacles(fit, finding);
  if (fit.conflict.empty() && fit.remarks.empty())
    finding.Help("the snapshot has no node; pass the cluster's Nodes or NodePools with --state");
  if (pod.alternatives.size() > 1)
    finding.Help("this shows the first node affinity term; the others match no node either");
  for (const std::string& key : fit.unprovided_labels)
    finding.Help("no NodePool sets the label ", key);
  SuggestOtherNodes(fit, circumstances.closed_pools, finding);
  if (finding.help.empty())
    finding.Help("no node can meet all of these requirements; loosen or remove one");
  return finding;
}

}  // namespace tronc
