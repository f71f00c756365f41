#include <array>

#include "absl/strings/str_format.h"
#include "tools/render/forecast_html.h"

namespace tronc {
namespace {

constexpr int64_t kTickMinute = 60;
constexpr int64_t kTickHour = 3600;
constexpr int64_t kTickMonth = 30 * kDay;

// A phone has room for seven labels. A week may be an hour longer, when the clocks change.
int64_t TickStep(Interval window) {
  constexpr std::array kSteps = {
      kTickMinute,   5 * kTickMinute, 15 * kTickMinute, 30 * kTickMinute, kTickHour,
      2 * kTickHour, 4 * kTickHour,   6 * kTickHour,    12 * kTickHour,   kDay,
      2 * kDay,      7 * kDay,        14 * kDay,        kTickMonth};
  for (const int64_t step : kSteps) {
    if (window.to - window.from <= 7 * step + step / 10) return step;
  }
  return 2 * kTickMonth;
}

absl::CivilSecond FirstTick(absl::CivilSecond start, int64_t step) {
  const absl::CivilDay day(start);
  if (step >= kTickMonth) return absl::CivilMonth(start);
  return step >= 7 * kDay ? absl::PrevWeekday(day + 1, absl::Weekday::monday) : day;
}

absl::CivilSecond NextTick(absl::CivilSecond tick, int64_t step) {
  if (step < kTickMonth) return tick + step;
  return absl::CivilMonth(tick) + step / kTickMonth;
}

// A line for each part. The day and the year are said when they differ from the last tick's.
std::string TickLabel(absl::CivilSecond tick, absl::CivilSecond last, int64_t step) {
  const auto part = [&](const char* format) {
    return absl::FormatTime(format, absl::FromCivil(tick, absl::UTCTimeZone()),
                            absl::UTCTimeZone());
  };
  std::string label = step >= kTickMonth ? "" : part(step < kDay ? "%H:%M<br>" : "%a<br>");
  if (absl::CivilDay(tick) != absl::CivilDay(last))
    absl::StrAppend(&label, tick.day(), part(" %b<br>"));
  if (tick.year() != last.year()) absl::StrAppend(&label, tick.year());
  return label;
}

}  // namespace

std::string ForecastHtmlAxis(Interval window, absl::TimeZone zone) {
  constexpr double kLastLabel = 90;  // Percent. A later one would leave a phone's screen.
  const int64_t step = TickStep(window);
  const absl::CivilSecond start = absl::ToCivilSecond(absl::FromUnixSeconds(window.from), zone);
  absl::CivilSecond last(start.year() - 1);
  std::string ticks;
  for (absl::CivilSecond tick = FirstTick(start, step);; tick = NextTick(tick, step)) {
    const int64_t at = absl::ToUnixSeconds(absl::FromCivil(tick, zone));
    if (at >= window.to) break;
    const bool skipped = step < kDay && zone.At(tick).kind == absl::TimeZone::TimeInfo::SKIPPED;
    if (at < window.from || skipped) continue;
    const double left =
        100 * static_cast<double>(at - window.from) / static_cast<double>(window.to - window.from);
    absl::StrAppendFormat(&ticks, "<span style=\"margin-left:%.2f%%\">%s</span>", left,
                          left > kLastLabel ? "" : TickLabel(tick, last, step));
    last = tick;
  }
  return HtmlTag("div", "axis", ticks);
}

}  // namespace tronc
