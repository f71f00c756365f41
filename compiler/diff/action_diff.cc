#include "compiler/diff/action_diff.h"

#include <algorithm>

#include "compiler/diff/repeats.h"

namespace tronc {
namespace {

std::string TscEffect(const ActionSummary& before, const ActionSummary& after) {
  if (!before.has_pod || !before.spread.empty() || after.spread.empty()) return "";
  const bool lost =
      after.side.verdict == Verdict::kImpossible && before.side.verdict != Verdict::kImpossible;
  return lost ? "become unschedulable" : after.spread;
}

void JudgeMove(const ActionSummary& before, const ActionSummary& after, const Diff& whole,
               ActionDiff& diff) {
  const auto moves = [&](const std::string& pool) {
    return std::ranges::count(whole.moves, pool, &PoolMove::from) > 0;
  };
  const bool others_move = moves(before.side.other_pool);
  const bool in_pool = !after.side.pool.empty() || !after.side.other_pool.empty();
  if (!in_pool || !(moves(before.side.pool) || others_move)) return;
  diff.images_unchecked = !after.knows_architectures;
  if (const auto& faults = diff.blocking_faults(); !faults.empty()) {
    const Diagnostic& fault = whole.faults[faults[0]];
    diff.readiness = Readiness::kBlocked;
    const auto misfit = std::ranges::find(diff.misfits, fault.rule, &Cause::rule);
    diff.cause = fault.location.label;
    if (diff.cause.empty())
      diff.cause = misfit != diff.misfits.end() ? misfit->DetailOrText() : fault.rule;
    return;
  }
  diff.doubts = after.doubts;
  if (others_move && after.side.other_pool == before.side.other_pool) {
    diff.doubts.insert(diff.doubts.begin(), Cause{{Reason::Kind::kExecutorsStay}});
  }
  diff.readiness = diff.doubts.empty() ? Readiness::kReady : Readiness::kUnknown;
  if (diff.doubts.empty()) return;
  diff.cause = diff.doubts[0].DetailOrText();
  diff.place = after.place;
}

std::string OnlyZoneLeft(const ActionDiff::Side& before, const ActionDiff::Side& after) {
  const bool narrowed = after.zones.size() == 1 && after.zones != before.zones;
  return narrowed && after.zones[0] != kAnyZone && after.verdict != Verdict::kImpossible
             ? after.zones[0]
             : "";
}

ActionDiff::Status JudgeStatus(const ActionDiff& diff) {
  using enum ActionDiff::Status;
  if (!diff.before && diff.after) return kAdded;
  // An action that a broken file hides has not been removed.
  if (diff.before && !diff.after && diff.new_faults.empty()) return kRemoved;
  const bool same = diff.changes.empty() && diff.new_faults.empty() && diff.new_warnings.empty() &&
                    diff.fixed_faults.empty();
  return same ? kUnchanged : kChanged;
}

}  // namespace

ActionDiff CompareAction(const Subject& subject, const ActionSummary* before,
                         const ActionSummary* after, FaultMatcher& matcher, const Diff& whole) {
  ActionDiff diff{.id = subject.Id(), .service = subject.service, .job = subject.job};
  matcher.Match(subject, before != nullptr && before->matched,
                before == nullptr && after != nullptr, diff);
  if (before != nullptr) diff.before = before->side;
  if (after != nullptr) {
    diff.after = after->side;
    diff.misfits = after->misfits;
  }
  if (const ActionSummary* latest = after != nullptr ? after : before) diff.team = latest->team;
  if (before != nullptr && after != nullptr) {
    diff.changes = FindChanges(*before, *after);
    if (!diff.changes.empty()) MarkRepeats(whole.faults, diff);
    diff.tsc_effect = TscEffect(*before, *after);
    if (!diff.tsc_effect.empty()) diff.only_zone = OnlyZoneLeft(before->side, after->side);
  }
  diff.status = JudgeStatus(diff);
  if (diff.status == ActionDiff::Status::kRemoved) diff.new_warnings.clear();
  diff.regression = !diff.new_faults.empty() || (whole.strict && !diff.new_warnings.empty());
  if (before != nullptr && after != nullptr) JudgeMove(*before, *after, whole, diff);
  return diff;
}

}  // namespace tronc
