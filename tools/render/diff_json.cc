#include "schema/io/writer.h"
#include "tools/render/diff_reports.h"
#include "tools/render/json_values.h"

namespace tronc {
namespace {

Node FaultsJson(const std::vector<size_t>& indexes, const Diff& diff, Arena& arena) {
  const auto place = [&](const Location& at) {
    return arena.Map({{"file", at.file}, {"line", at.line}, {"label", at.label}});
  };
  return arena.ListOf(indexes, [&](size_t index) {
    const Diagnostic& fault = diff.faults[index];
    return arena.Map({{"rule", fault.rule},
                      {"message", fault.message},
                      {"file", fault.location.file},
                      {"line", fault.location.line},
                      {"column", fault.location.column},
                      {"related", arena.ListOf(fault.related, place)}});
  });
}

Node ActionJson(const ActionDiff& action, const Diff& diff, Arena& arena) {
  const auto change = [&](const Change& one) {
    return arena.Map({{"path", one.path},
                      {"before", one.before.Or(Node::Null())},
                      {"after", one.after.Or(Node::Null())},
                      {"repeats", one.repeats ? Node(true) : Node()}});
  };
  return arena.Map({
      {"id", action.id},
      {"cluster", Node(action.cluster).UnlessEmpty()},
      {"status", StatusName(action.status)},
      {"regression", action.regression},
      {"team", action.team},
      {"tsc_effect", Node(action.tsc_effect).UnlessEmpty()},
      {"only_zone", Node(action.only_zone).UnlessEmpty()},
      {"readiness", action.readiness ? Node(ReadinessName(*action.readiness)) : Node()},
      {"cause", Node(action.cause).UnlessEmpty()},
      {"place", Node(action.place).UnlessEmpty()},
      {"images_checked",
       !action.readiness || diff.new_target != nullptr ? Node() : Node(!action.images_unchecked)},
      {"new_faults", FaultsJson(action.new_faults, diff, arena)},
      {"old_faults", FaultsJson(action.old_faults, diff, arena)},
      {"fixed_faults", FaultsJson(action.fixed_faults, diff, arena)},
      {"new_warnings", FaultsJson(action.new_warnings, diff, arena)},
      {"changes", arena.ListOf(action.changes, change)},
  });
}

Node ActionIdJson(const ActionDiff& action, Arena& arena) {
  return arena.Map({{"id", action.id}, {"cluster", Node(action.cluster).UnlessEmpty()}});
}

Node CauseJson(const DiffCause& cause, Arena& arena) {
  const auto team = [&](const TeamCount& one) {
    return arena.Map({{"team", one.team}, {"count", CountNode(one.actions)}});
  };
  const auto id = [&](const ActionDiff* action) { return ActionIdJson(*action, arena); };
  return arena.Map({{"kind", CauseKindName(cause.kind)},
                    {"rule", Node(cause.rule).UnlessEmpty()},
                    {"cause", cause.text},
                    {"count", CountNode(cause.actions.size())},
                    {"teams", arena.ListOf(CountTeams(cause.actions), team)},
                    {"repair", cause.repair},
                    {"actions", arena.ListOf(cause.actions, id)}});
}

}  // namespace

std::string DiffJson(const DiffReport& report) {
  const DiffSummary& summary = report.summary;
  Arena arena;
  const auto if_moved = [&](size_t count) {
    return report.diff.moves.empty() ? Node() : CountNode(count);
  };
  std::vector<Entry> jobs;
  for (const Readiness readiness : ReadinessesOf(report.diff))
    jobs.push_back({ReadinessName(readiness), CountNode(summary.CountMoved(readiness))});
  const Node counts =
      arena.Map({{"added", CountNode(summary.added.size())},
                 {"removed", CountNode(summary.removed.size())},
                 {"changed", CountNode(summary.changed)},
                 {"unchanged", CountNode(summary.unchanged)},
                 {"regressions", CountNode(summary.regressions)},
                 {"ready", if_moved(summary.CountMoved(Readiness::kReady))},
                 {"blocked", if_moved(summary.CountMoved(Readiness::kBlocked))},
                 {"unknown", if_moved(summary.CountMoved(Readiness::kUnknown))},
                 {"images_not_checked", if_moved(summary.unchecked_images)},
                 {"jobs", report.diff.new_target != nullptr ? arena.Map(jobs) : Node()}});
  const Node causes =
      arena.ListOf(summary.causes, [&](const DiffCause& cause) { return CauseJson(cause, arena); });
  const Node one_zone = arena.ListOf(summary.left_with_one_zone, [&](const ActionDiff* action) {
    return arena.With(ActionIdJson(*action, arena), {{"zone", action->only_zone}});
  });
  const Node actions = arena.ListOf(report.diff.actions, [&](const ActionDiff& action) {
    const bool shown =
        report.verbose || action.status != ActionDiff::Status::kUnchanged || action.readiness;
    return shown ? ActionJson(action, report.diff, arena) : Node();
  });
  std::string out;
  AppendJson(arena.Map({{"summary", counts},
                        {"causes", causes},
                        {"left_with_one_zone", summary.tsc_effects.empty() ? Node() : one_zone},
                        {"selectors", arena.Strings(report.selectors).UnlessEmpty()},
                        {"clusters", arena.Strings(report.diff.clusters).UnlessEmpty()},
                        {"left_out_clusters", arena.Strings(report.diff.left_out).UnlessEmpty()},
                        {"unread_files", arena.Strings(report.diff.unread).UnlessEmpty()},
                        {"actions", actions}}),
             out);
  return out + "\n";
}

}  // namespace tronc
