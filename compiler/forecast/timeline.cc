#include "compiler/forecast/timeline.h"

#include <algorithm>

namespace tronc {

void Timeline::Builder::Add(const Timeline& timeline) {
  Amount before = 0;
  for (const Step& step : timeline.steps_)
    changes_[step.at] += step.amount - std::exchange(before, step.amount);
}

Timeline Timeline::Builder::Build() const {
  Timeline timeline;
  for (const auto& [at, change] : changes_) {
    if (change != 0) timeline.steps_.push_back({at, change});
  }
  std::ranges::sort(timeline.steps_, {}, &Step::at);
  Amount sum = 0;
  for (Step& step : timeline.steps_) step.amount = sum += step.amount;
  return timeline;
}

Timeline::Step Timeline::Peak(Interval time) const {
  auto step = std::ranges::upper_bound(steps_, time.from, {}, &Step::at);
  Step peak{time.from, step == steps_.begin() ? 0 : std::prev(step)->amount};
  for (; step != steps_.end() && step->at < time.to; ++step) {
    if (step->amount > peak.amount) peak = *step;
  }
  return peak;
}

std::vector<Timeline::Step> Timeline::Peaks(Interval time, int64_t count) const {
  const auto edge = [&](int64_t i) { return time.from + (time.to - time.from) * i / count; };
  std::vector<Step> peaks(count);
  for (int64_t i = 0; i < count; ++i) peaks[i] = Peak({edge(i), edge(i + 1)});
  return peaks;
}

}  // namespace tronc
