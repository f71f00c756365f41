// The formats of `tronc schedule`, a file each.
#pragma once

#include <string>
#include <vector>

#include "compiler/forecast/forecast.h"
#include "tools/host/console.h"

namespace tronc {

std::string ForecastText(const Forecast& forecast, const Paint& paint);
void PrintForecastJson(const Forecast& forecast);
std::string ForecastHtml(const Forecast& forecast);

// The pools and quotas that something draws on, the fullest first.
std::vector<std::span<const Demand>> BusyOwners(const Forecast& forecast);
// "Mon 2 Mar 00:00 to Mon 9 Mar 00:00 UTC: 70 runs of 10 actions."
std::string ForecastHeadline(const Forecast& forecast, bool with_year = false);
// "6Gi of 42.3Gi", or only the amount if the limit is unknown.
std::string DescribeUse(const Demand& demand, Amount amount);
// A sentence for each thing that was assumed, or that does not run.
std::vector<std::string> ForecastCaveats(const Forecast& forecast);
// "pool batch", "quota compute".
std::string OwnerTitle(const Supply& supply);

}  // namespace tronc
