// The parts of a forecast's page, a file each.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/render/forecasts.h"
#include "tools/render/html.h"

namespace tronc {

// The bars name actions by number, since thousands may run in each of hundreds of bars.
class ActionNumbers {
 public:
  size_t Of(size_t action) {
    const auto [found, is_new] = numbers_.try_emplace(action, actions_.size());
    if (is_new) actions_.push_back(action);
    return found->second;
  }
  const std::vector<size_t>& actions() const { return actions_; }

 private:
  absl::flat_hash_map<size_t, size_t> numbers_;
  std::vector<size_t> actions_;
};

// The chart of a demand that has a peak, and who makes that peak.
std::string ForecastHtmlChart(const Demand& demand, const Forecast& forecast,
                              ActionNumbers& numbers);
// Ticks at round times on the zone's clock.
std::string ForecastHtmlAxis(Interval window, absl::TimeZone zone);

}  // namespace tronc
