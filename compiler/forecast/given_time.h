#pragma once

#include <optional>
#include <string>
#include <variant>

#include "absl/time/time.h"
#include "schema/base/source.h"

namespace tronc {

// A time as a user gives it, which may need a zone, or a day too.
class GivenTime {
 public:
  // RFC 3339, "2026-03-01", "2026-03-01T04:00" or "04:00".
  static std::optional<GivenTime> Parse(string_view text);

  // A time of day is its first occurrence from `base` on.
  absl::Time Resolve(absl::Time base, absl::TimeZone zone) const;

 private:
  using Value = std::variant<absl::Time, absl::CivilSecond, absl::Duration>;

  explicit GivenTime(Value value) : value_(value) {}

  Value value_;
};

// "Mon 2 Mar 04:00", or "Sun 1 Nov 01:30 (EDT)" for a time that a clock change repeats.
std::string DescribeMoment(int64_t unix_seconds, absl::TimeZone zone, bool with_year = false);
// "1h30m", "45s".
std::string DescribeSeconds(int64_t seconds);

}  // namespace tronc
