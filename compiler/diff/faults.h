#pragma once

#include <atomic>
#include <map>
#include <set>
#include <vector>

#include "compiler/diff/diff.h"

namespace tronc {

// The key whose value is at fault.
string_view LastKey(const Diagnostic& fault);

// Tells which of each subject's faults are new, old and fixed.
class FaultMatcher {
 public:
  // The first `old_count` are those of the side "before".
  FaultMatcher(const std::vector<Diagnostic>& faults, size_t old_count);

  // Takes the faults of the subject and of what contains it. A fault may have hidden that an action
  // was unschedulable, unless it `was_matched` against nodes. For any threads.
  void Match(const Subject& subject, bool was_matched, bool is_new, ActionDiff& diff);
  // The subjects with faults that no call of Match has taken.
  std::vector<Subject> Unclaimed() const;

 private:
  struct Sides {
    std::vector<size_t> before;
    std::vector<size_t> after;
  };
  struct OwnSides : Sides {
    std::atomic<bool> claimed = false;
  };

  // Takes the pairs out of both lists, and returns their later halves.
  std::vector<size_t> TakeTwins(Sides& sides) const;

  const std::vector<Diagnostic>& faults_;
  std::map<Subject, OwnSides> by_subject_;
  std::vector<size_t> new_everywhere_;  // In the system config, for instance.
};

}  // namespace tronc
