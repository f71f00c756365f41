#include "compiler/forecast/given_time.h"

#include "absl/strings/str_cat.h"

namespace tronc {
namespace {

std::optional<absl::Time> ParseAs(const char* format, string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  const absl::civil_year_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  return year >= 1970 && year <= 8999 ? std::optional(time) : std::nullopt;
}

}  // namespace

std::optional<GivenTime> GivenTime::Parse(string_view text) {
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M%Ez"}) {
    if (const auto time = ParseAs(format, text)) return GivenTime(*time);
  }
  for (const char* format :
       {"%Y-%m-%d", "%Y-%m-%d%ET%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d%ET%H:%M:%S"}) {
    if (const auto time = ParseAs(format, text))
      return GivenTime(absl::ToCivilSecond(*time, absl::UTCTimeZone()));
  }
  if (const auto time = ParseAs("%H:%M", text)) return GivenTime(*time - absl::UnixEpoch());
  return std::nullopt;
}

absl::Time GivenTime::Resolve(absl::Time base, absl::TimeZone zone) const {
  if (const auto* time = std::get_if<absl::Time>(&value_)) return *time;
  if (const auto* clock = std::get_if<absl::CivilSecond>(&value_)) return zone.At(*clock).pre;
  const int64_t seconds = absl::ToInt64Seconds(std::get<absl::Duration>(value_));
  const absl::CivilSecond today = absl::CivilSecond(absl::ToCivilDay(base, zone)) + seconds;
  return zone.At(today).pre >= base ? zone.At(today).pre : zone.At(today + 86400).pre;
}

std::string DescribeMoment(int64_t unix_seconds, absl::TimeZone zone, bool with_year) {
  const absl::Time time = absl::FromUnixSeconds(unix_seconds);
  const bool repeated =
      zone.At(absl::ToCivilSecond(time, zone)).kind == absl::TimeZone::TimeInfo::REPEATED;
  return absl::StrCat(absl::FormatTime("%a ", time, zone), absl::ToCivilDay(time, zone).day(),
                      absl::FormatTime(with_year ? " %b %Y" : " %b", time, zone),
                      absl::FormatTime(repeated ? " %H:%M (%Z)" : " %H:%M", time, zone));
}

std::string DescribeSeconds(int64_t seconds) {
  return absl::FormatDuration(absl::Seconds(seconds));
}

}  // namespace tronc
