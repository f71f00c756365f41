// Tron's three grammars for a schedule. Each parser reports why it returns nothing.
#pragma once

#include <array>
#include <span>

#include "absl/strings/str_split.h"
#include "schema/tron/schedule.h"

namespace tronc {

inline constexpr std::array<string_view, 7> kWeekdayNames = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
inline constexpr std::array<string_view, 12> kMonthNames = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};

// The string that is being parsed, so that a finding can point into it.
struct ScheduleText {
  const Node& whole;
  Findings& findings;

  template <typename... Pieces>
  Finding& Report(Rule rule, string_view part, const Pieces&... message) const {
    return findings.Report(rule, whole.origin().Narrow(whole.text(), part), message...);
  }
  template <typename... Pieces>
  Finding& Refuse(string_view part, const Pieces&... message) const {
    return Report(Rule::kInvalidSchedule, part, "invalid schedule: ", message...);
  }
};

inline std::vector<string_view> SplitWords(string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

// "*/15 4 * * mon-fri"
std::optional<Schedule> ParseCron(string_view text, const ScheduleText& source);
// "04:00 MWF"
std::optional<Schedule> ParseDaily(string_view text, const ScheduleText& source);
bool ParseDays(std::span<const string_view> words, const ScheduleText& source, Schedule& schedule);
// "1st,3rd monday of jan at 04:00"
std::optional<Schedule> ParseGroc(string_view text, const ScheduleText& source);

}  // namespace tronc
