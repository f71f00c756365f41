#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/fit/obstacles.h"
#include "schema/base/text.h"
#include "tools/host/console.h"
#include "tools/render/diagnostics.h"
#include "tools/render/explanations.h"
#include "tools/render/table.h"

namespace tronc {
namespace {

// However large the cluster, an explanation stays on one screen.
constexpr size_t kMostRows = 6;

std::string LineText(const Explanation::Line& line) {
  if (line.file.empty()) return "by default";
  return line.file.starts_with("--set ") ? line.file : absl::StrCat(line.file, ":", line.number);
}

void AppendSection(string_view title, std::vector<Row> rows, size_t most, const Paint& paint,
                   std::string& out) {
  if (rows.empty()) return;
  if (const size_t size = rows.size(); size > most + 1) {
    rows.resize(most);
    rows.push_back({absl::StrCat("and ", size - most, " more")});
  }
  absl::StrAppend(&out, "  ", paint.Bold(title), "\n", AlignColumns(rows, "    "));
}

std::string TypeList(std::span<const string_view> types) {
  constexpr size_t kMostTypes = 4;
  if (types.size() > kMostTypes + 1)
    return absl::StrCat(Count(types.size(), "type"), " such as ", types[0]);
  return JoinWords({types.begin(), types.end()});
}

std::vector<Row> FitRows(const Fit& fit, const ClusterSnapshot& snapshot) {
  std::vector<Row> rows;
  if (fit.node_count > 0) {
    std::vector<std::string> zones;
    for (const auto& [zone, count] : fit.zones) {
      if (count > 0) zones.push_back(absl::StrCat(count, " in ", zone));
    }
    rows.push_back({absl::StrCat(fit.node_count, " of ", Count(snapshot.nodes.size(), "node")),
                    JoinWords(zones)});
  }
  for (const Fit::Source& source : fit.sources) {
    const std::string zones =
        source.zones.empty() ? "in any zone" : "in " + JoinWords(source.zones);
    rows.push_back({source.name + (source.verdict == Verdict::kUnknown ? " (not certain)" : ""),
                    source.types.empty() ? zones : TypeList(source.types) + ", " + zones});
  }
  return rows;
}

std::vector<Row> DoubtRows(const Fit& fit) {
  std::vector<Row> rows;
  rows.reserve(fit.doubts.size());
  for (const Reason& doubt : fit.doubts) rows.push_back({Describe(doubt)});
  return rows;
}

std::vector<Row> RejectionRows(const Fit& fit) {
  std::vector<Row> rows;
  for (const Fit::Rejection& rejection : fit.rejections) {
    std::vector<std::string> who = rejection.sources;
    if (!rejection.types.empty()) who.insert(who.begin(), TypeList(rejection.types));
    if (rejection.nodes > 0) who.insert(who.begin(), Count(rejection.nodes, "node"));
    rows.push_back({Describe(rejection.reason), JoinWords(who, "and", 3)});
  }
  return rows;
}

std::string PaintVerdict(Verdict verdict, const Paint& paint) {
  const string_view name = VerdictName(verdict);
  return verdict == Verdict::kPossible     ? paint.Green(name)
         : verdict == Verdict::kImpossible ? paint.Red(name)
                                           : paint.Yellow(name);
}

std::vector<Row> OneColumn(const auto& lines) {
  std::vector<Row> rows;
  rows.reserve(lines.size());
  for (const std::string& line : lines) rows.push_back({line});
  return rows;
}

void AppendFit(const Fit& fit, const ClusterSnapshot& snapshot, const Paint& paint,
               std::string& out) {
  AppendSection("Fits", FitRows(fit, snapshot), kMostRows, paint, out);
  AppendSection("Does not fit", RejectionRows(fit), kMostRows, paint, out);
}

void AppendCrowding(const Fit& fit, string_view own_namespace, const Paint& paint,
                    std::string& out) {
  const bool everywhere = std::ranges::count(fit.nodes_now, true) == 0;
  AppendSection(everywhere ? "No room now" : "No room now on some nodes",
                OneColumn(DescribeCrowding(fit.crowding_now, own_namespace)), kMostRows, paint,
                out);
}

std::string PodText(const PodExplanation& pod, const ClusterSnapshot& snapshot,
                    const Paint& paint) {
  std::string out = absl::StrCat(
      PaintVerdict(pod.verdict(), paint),
      pod.pool.empty() ? ", with no pool" : ", in the pool " + Printable(Quote(pod.pool)), "\n");
  std::vector<Row> needs;
  for (const auto* demands : {&pod.requirements, &pod.others}) {
    for (const Explanation::Demand& demand : *demands) {
      needs.push_back({demand.text, std::string(demand.source), LineText(demand.line)});
    }
  }
  AppendSection("Needs", needs, needs.size(), paint, out);
  std::vector<Row> rows;
  for (const Explanation::Demand& step : pod.skipped)
    rows.push_back({step.text, LineText(step.line)});
  AppendSection("Skipped", rows, kMostRows, paint, out);
  rows.clear();
  for (const Explanation::Demand& key : pod.layered) rows.push_back({key.text, LineText(key.line)});
  AppendSection("Set at", rows, rows.size(), paint, out);
  if (pod.fit != nullptr) {
    AppendFit(*pod.fit, snapshot, paint, out);
    AppendCrowding(*pod.fit, "", paint, out);
  }
  rows = pod.fit != nullptr ? DoubtRows(*pod.fit) : std::vector<Row>{{"its config has a fault"}};
  AppendSection("Unknown, because", rows, kMostRows, paint, out);
  return out;
}

std::string OtherPodTitle(const OtherPodExplanation& other) {
  const std::string more = !other.max                ? " or more"
                           : *other.max == other.min ? ""
                                                     : absl::StrCat(" to ", *other.max);
  return absl::StrCat("Its ", other.name, " (", other.min, more, ")");
}

std::string PodsText(const Explanation& action, const ClusterSnapshot& snapshot,
                     const Paint& paint) {
  if (!action.has_pod) return "tronc builds no pod for its executor\n";
  if (action.other_pods.empty()) return PodText(action, snapshot, paint);
  std::string pods = paint.Bold("Its driver") + ": " + PodText(action, snapshot, paint);
  for (const OtherPodExplanation& other : action.other_pods)
    absl::StrAppend(&pods, paint.Bold(OtherPodTitle(other)), ": ", PodText(other, snapshot, paint));
  std::string out = PaintVerdict(action.overall, paint) + "\n";
  for (const string_view line : absl::StrSplit(pods, '\n', absl::SkipEmpty()))
    absl::StrAppend(&out, "  ", line, "\n");
  return out;
}

std::string ExplanationText(const Explanation& action, const ClusterSnapshot& snapshot,
                            const Paint& paint) {
  std::string out = paint.Bold(Printable(action.id)) + ": " + PodsText(action, snapshot, paint);
  const std::string runs = !action.enabled            ? "none: the job is disabled"
                           : action.next_runs.empty() ? "none"
                                                      : absl::StrJoin(action.next_runs, ", ");
  AppendSection(absl::StrCat("Next runs (", action.time_zone, ")"), {{runs}}, 1, paint, out);
  return out;
}

std::string WorkloadAnswer(const WorkloadExplanation& workload, const ClusterSnapshot& snapshot) {
  using State = WorkloadExplanation::State;
  const std::string who = workload.kind == "Pod" ? "it"
                          : workload.pod.empty() ? "its next pod"
                                                 : "its pod " + workload.pod;
  const std::string phase = workload.phase.empty() ? "" : " (" + workload.phase + ")";
  const std::vector<string_view> free = snapshot.NamesOf(workload.fit->nodes_now);
  switch (workload.state) {
    case State::kFinished:
      return "it has finished" + phase;
    case State::kBound:
      return who + " already has the node " + workload.node + phase;
    case State::kRefused:
      return "the cluster refuses its pods";
    case State::kUnschedulable:
      return who + " can run on no node, even when the cluster is idle";
    case State::kSuspended:
      return workload.kind == "Job" && !workload.queue.empty()
                 ? "it is suspended until Kueue admits it to the ClusterQueue " +
                       Quote(workload.queue) +
                       ", whose quota is enough when other Jobs leave it free"
                 : "it is suspended, so it starts no pod";
    case State::kGated:
      return who + " is held back by the scheduling gate " + JoinWords(workload.gates);
    case State::kOverQuota:
      return who + " is refused until its quota has room";
    case State::kHasRoom:
      return who + " has room now on " + JoinWords({free.begin(), free.end()}, "and", 3);
    case State::kNeedsNode:
      return who + " has to wait for a new node";
    case State::kNoRoom:
      return who + " has to wait for room";
    case State::kUnknown:
      break;
  }
  return snapshot.given
             ? who + " fits no node that is there now, and may or may not fit a new one"
             : "the snapshot lists no Node; add nodes to the kinds that `kubectl get` lists";
}

// What the cluster itself has recorded.
void AppendStatus(const WorkloadExplanation& workload, const Paint& paint, std::string& out) {
  std::vector<Row> rows;
  for (const auto& [name, reason] : workload.waiting) rows.push_back({name, reason});
  AppendSection("Waiting containers", std::exchange(rows, {}), kMostRows, paint, out);
  for (const auto& [name, node] : workload.live_pods)
    rows.push_back({"pod/" + name, node.empty() ? "has no node" : "on " + node});
  AppendSection("Its pods", std::exchange(rows, {}), kMostRows, paint, out);
  if (!workload.scheduler_message.empty()) {
    rows.push_back({"said: " + workload.scheduler_message});
  } else if (!workload.pod.empty() && workload.state == WorkloadExplanation::State::kHasRoom) {
    rows.push_back({"has not tried it yet; if that lasts, see whether it is running"});
  }
  AppendSection("The scheduler" +
                    (workload.scheduler.empty() ? "" : " " + Printable(Quote(workload.scheduler))),
                rows, 1, paint, out);
}

std::string WorkloadText(const WorkloadExplanation& workload, const ClusterSnapshot& snapshot,
                         const Paint& paint) {
  using State = WorkloadExplanation::State;
  const bool settled = workload.state == State::kFinished || workload.state == State::kBound;
  std::string out = absl::StrCat(
      paint.Bold(Printable(absl::StrCat(workload.kind, "/", workload.name))), " in ",
      Printable(workload.kube_namespace + ": " + WorkloadAnswer(workload, snapshot)), "\n");
  if (!workload.action.empty())
    AppendSection("From the action", {{workload.action}}, 1, paint, out);
  if (!settled) {
    AppendCrowding(*workload.fit, workload.kube_namespace, paint, out);
    std::vector<Row> needs;
    for (const auto* demands : {&workload.requirements, &workload.others}) {
      for (const Explanation::Demand& demand : *demands) needs.push_back({demand.text});
    }
    AppendSection("Needs", needs, needs.size(), paint, out);
    AppendFit(*workload.fit, snapshot, paint, out);
    if (snapshot.given)
      AppendSection("Unknown, because", DoubtRows(*workload.fit), kMostRows, paint, out);
  }
  AppendStatus(workload, paint, out);
  for (const Diagnostic& diagnostic : workload.diagnostics)
    absl::StrAppend(&out, "\n", DiagnosticText(diagnostic, paint));
  return out;
}

}  // namespace

void PrintWorkloadsText(std::span<const WorkloadExplanation> workloads,
                        const ClusterSnapshot& snapshot) {
  const Paint paint(Stream::kOutput);
  for (const WorkloadExplanation& workload : workloads) {
    if (&workload != workloads.data()) Print("\n");
    Print(WorkloadText(workload, snapshot, paint));
  }
}

void PrintExplanationsText(std::span<const Explanation> actions, const ClusterSnapshot& snapshot) {
  const Paint paint(Stream::kOutput);
  for (const Explanation& action : actions) {
    if (&action != actions.data()) Print("\n");
    Print(ExplanationText(action, snapshot, paint));
  }
}

}  // namespace tronc
