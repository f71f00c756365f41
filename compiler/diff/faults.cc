#include "compiler/diff/faults.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace tronc {
namespace {

bool BreaksRule(const Diagnostic& fault, Rule rule) { return fault.rule == Describe(rule).id; }

// Being unschedulable counts even where the settings make it a warning.
bool IsGrave(const Diagnostic& fault) {
  return fault.severity == Severity::kError || BreaksRule(fault, Rule::kUnschedulable);
}

bool AtSameKey(const Diagnostic& before, const Diagnostic& after) {
  return before.key_path == after.key_path;
}

// A value that moves into or out of a template keeps its own key, unless it is the whole template.
// An action is unschedulable, and a file is broken, wherever the blame now falls.
bool HasMoved(const Diagnostic& before, const Diagnostic& after) {
  const auto is_template = [](const Diagnostic& fault) {
    return fault.key_path.starts_with('_') && !absl::StrContains(fault.key_path, '.');
  };
  return LastKey(before) == LastKey(after) || is_template(before) || is_template(after) ||
         BreaksRule(after, Rule::kUnschedulable) || BreaksRule(after, Rule::kSyntax);
}

}  // namespace

string_view LastKey(const Diagnostic& fault) {
  return string_view(fault.key_path).substr(fault.key_path.rfind('.') + 1);
}

FaultMatcher::FaultMatcher(const std::vector<Diagnostic>& faults, size_t old_count)
    : faults_(faults) {
  Sides everywhere;
  for (size_t i = 0; i < faults.size(); ++i) {
    const auto side = i < old_count ? &Sides::before : &Sides::after;
    if (faults[i].subjects.empty()) (everywhere.*side).push_back(i);
    for (const Subject& subject : faults[i].subjects) (by_subject_[subject].*side).push_back(i);
  }
  TakeTwins(everywhere);
  new_everywhere_ = std::move(everywhere.after);
}

std::vector<size_t> FaultMatcher::TakeTwins(Sides& sides) const {
  std::vector<size_t> twins;
  for (const auto same : {AtSameKey, HasMoved}) {
    std::vector<size_t> unpaired;
    for (const size_t index : sides.after) {
      const Diagnostic& fault = faults_[index];
      const auto twin = std::ranges::find_if(sides.before, [&](size_t old) {
        return faults_[old].rule == fault.rule && (IsGrave(faults_[old]) || !IsGrave(fault)) &&
               same(faults_[old], fault);
      });
      (twin != sides.before.end() ? twins : unpaired).push_back(index);
      if (twin != sides.before.end()) sides.before.erase(twin);
    }
    sides.after = std::move(unpaired);
  }
  return twins;
}

void FaultMatcher::Match(const Subject& subject, bool was_matched, bool is_new, ActionDiff& diff) {
  const auto first = by_subject_.lower_bound({subject.service});
  if (new_everywhere_.empty() &&
      (first == by_subject_.end() || first->first.service != subject.service))
    return;
  Sides all;
  for (const Subject& scope :
       std::set<Subject>{{subject.service}, {subject.service, subject.job}, subject}) {
    const auto found = by_subject_.find(scope);
    if (found == by_subject_.end()) continue;
    OwnSides& sides = found->second;
    sides.claimed = true;
    all.before.insert(all.before.end(), sides.before.begin(), sides.before.end());
    all.after.insert(all.after.end(), sides.after.begin(), sides.after.end());
  }
  const auto grave = [&](size_t index) { return IsGrave(faults_[index]); };
  const bool may_have_hidden = !was_matched && std::ranges::any_of(all.before, grave);
  std::ranges::copy_if(TakeTwins(all), std::back_inserter(diff.old_faults), grave);
  std::ranges::copy_if(all.before, std::back_inserter(diff.fixed_faults), grave);
  all.after.insert(all.after.end(), new_everywhere_.begin(), new_everywhere_.end());
  for (const size_t index : all.after) {
    const bool was_hidden = may_have_hidden && BreaksRule(faults_[index], Rule::kUnschedulable);
    // An action that ran, and now waits in vain, is as broken as one that has an error.
    const bool starves = !is_new && FindRule(faults_[index].rule)->stage == Stage::kGraph;
    (was_hidden                ? diff.old_faults
     : grave(index) || starves ? diff.new_faults
                               : diff.new_warnings)
        .push_back(index);
  }
}

std::vector<Subject> FaultMatcher::Unclaimed() const {
  std::vector<Subject> subjects;
  for (const auto& [subject, sides] : by_subject_) {
    if (!sides.claimed) subjects.push_back(subject);
  }
  return subjects;
}

}  // namespace tronc
