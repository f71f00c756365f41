#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/forecast/load.h"
#include "compiler/forecast/simulation.h"

namespace tronc {

// An amount that changes in steps over time, and is 0 before the first.
class Timeline {
 public:
  struct Step {
    int64_t at = 0;
    Amount amount = 0;
  };

  class Builder {
   public:
    void Add(Interval time, Amount amount) {
      changes_[time.from] += amount;
      changes_[time.to] -= amount;
    }
    void Add(const Timeline& timeline);
    Timeline Build() const;

   private:
    absl::flat_hash_map<int64_t, Amount> changes_;
  };

  // The largest amount in the interval, and when it is first reached.
  Step Peak(Interval time) const;
  // The peak of each of `count` equal parts of the interval.
  std::vector<Step> Peaks(Interval time, int64_t count) const;
  std::span<const Step> steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
};

}  // namespace tronc
