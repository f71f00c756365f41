// Cron as Tron reads it, which is not quite as anything else does.
#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "schema/base/text.h"
#include "schema/tron/schedule_grammars.h"
#include "schema/tron/schedule_traps.h"

namespace tronc {
namespace {

struct CronField {
  string_view name;
  int first;
  int last;
  Schedule::Set Schedule::*set;
  std::span<const string_view> names;
};

constexpr std::array<CronField, 5> kCronFields = {{
    {"minute", 0, 59, &Schedule::minutes},
    {"hour", 0, 23, &Schedule::hours},
    {"day of month", 1, 31, &Schedule::days},
    {"month", 1, 12, &Schedule::months, kMonthNames},
    {"weekday", 0, 6, &Schedule::weekdays, kWeekdayNames},
}};

constexpr std::array<std::pair<string_view, string_view>, 7> kMacros = {{
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
    {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"},
}};

// One item of a field's comma list: `*`, `N` or `N-M`, with an optional `/step`.
class CronItem {
 public:
  CronItem(string_view text, const CronField& field, const ScheduleText& source)
      : text_(text), field_(field), source_(source) {}

  std::optional<Schedule::Set> Parse() const {
    const size_t slash = text_.find('/');
    const string_view range = text_.substr(0, slash);
    const size_t dash = range.find('-');
    const string_view from = range.substr(0, dash);
    const bool all = from == "*" || (from == "?" && is_weekday());

    const std::optional<int> first = all ? field_.first : Value(from);
    if (!first) return std::nullopt;
    std::optional<int> last = dash == string_view::npos ? first : Value(range.substr(dash + 1));
    if (!last) return std::nullopt;
    const std::optional<int> step = slash == string_view::npos ? 1 : Step(text_.substr(slash + 1));
    if (!step) return std::nullopt;

    if (all) {
      last = field_.last;
      if (range != "*") PaastaRefuses("write *");
    } else if (dash == string_view::npos && slash != string_view::npos) {
      Surprise(absl::StrCat("the ", field_.name, " ", from, " only"),
               absl::StrCat(from, "-", field_.last, text_.substr(slash)));
    } else if (is_weekday() && range == "0-7") {
      Surprise("Sunday only", "*");
    } else if (is_weekday() && ParseDigits(from) == 7 && *last != 0) {
      PaastaRefuses("start the range at 0, which is Sunday too");
    }
    return Expand(*first, *last, *step);
  }

 private:
  bool is_weekday() const { return field_.set == &Schedule::weekdays; }

  std::optional<int> Value(string_view word) const {
    for (size_t i = 0; i < field_.names.size(); ++i) {
      if (absl::EqualsIgnoreCase(word, field_.names[i].substr(0, 3))) {
        return field_.first + static_cast<int>(i);
      }
    }
    const std::optional<int64_t> number =
        is_weekday() ? ParseDigits(absl::StrReplaceAll(word, {{"7", "0"}})) : ParseDigits(word);
    if (number && *number >= field_.first && *number <= field_.last) {
      return static_cast<int>(*number);
    }
    source_.Refuse(word.empty() ? text_ : word, Quote(word), " is not a valid ", field_.name)
        .Help("use ", field_.first, " to ", field_.last, ", as in 1,5 or 1-5 or */5");
    return std::nullopt;
  }

  std::optional<int> Step(string_view word) const {
    const int64_t step = ParseDigits(word).value_or(0);
    if (step >= 1 && step <= field_.last) return static_cast<int>(step);
    source_
        .Refuse(word.empty() ? text_ : word, Quote(word), " is not a valid step for the ",
                field_.name)
        .Help("use a step of 1 to ", field_.last);
    return std::nullopt;
  }

  // Tron wraps a range as if every field started at 0, so a day or month can land on 0.
  std::optional<Schedule::Set> Expand(int first, int last, int step) const {
    const bool wraps = last < first;
    const int length = last - first + 1 + (wraps ? field_.last + 1 - field_.first : 0);
    Schedule::Set set;
    for (int i = 0; i < length; i += step) set.set((first + i) % (field_.last + 1));
    if (field_.first == 1 && set[0]) {
      source_.Refuse(text_, "a range of the ", field_.name, " must go from low to high")
          .Help("write ", first, "-", field_.last, ",1-", last);
      return std::nullopt;
    }
    if (wraps && !(is_weekday() && last == 0)) {
      PaastaRefuses(absl::StrCat("write the range in two parts, as in ", first, "-", field_.last,
                                 ",", field_.first, "-", last));
    }
    return set;
  }

  void Surprise(string_view meaning, string_view better) const {
    source_.Report(Rule::kScheduleSurprise, text_, text_, " is read as ", meaning)
        .Help("to get cron's usual meaning, write ", better);
  }

  void PaastaRefuses(string_view help) const {
    source_
        .Report(Rule::kPaastaRefuses, text_, "`paasta validate` refuses ", text_,
                " in a schedule, though Tron runs it")
        .Help(help);
  }

  string_view text_;
  const CronField& field_;
  const ScheduleText& source_;
};

bool ParseCronField(string_view text, const CronField& field, const ScheduleText& source,
                    Schedule& schedule) {
  if (text == "*") return true;
  (schedule.*field.set).reset();
  for (const string_view spaced : absl::StrSplit(text, ',')) {
    const string_view item = absl::StripAsciiWhitespace(spaced);
    if (item == "L" && field.set == &Schedule::days) {
      schedule.last_day = true;
    } else if (const auto values = CronItem(item, field, source).Parse()) {
      schedule.*field.set |= *values;
    } else {
      return false;
    }
  }
  return true;
}

// The last field is the rest of the line to Tron, so it may have spaces around its commas.
std::vector<string_view> SplitCronFields(string_view text) {
  std::vector<string_view> fields;
  for (const string_view word : SplitWords(text)) {
    if (fields.size() == kCronFields.size() && (fields.back().back() == ',' || word[0] == ',')) {
      fields.back() = {fields.back().data(),
                       static_cast<size_t>(word.end() - fields.back().begin())};
    } else {
      fields.push_back(word);
    }
  }
  return fields;
}

}  // namespace

std::optional<Schedule> ParseCron(string_view text, const ScheduleText& source) {
  for (const auto& [macro, meaning] : kMacros) {
    if (text == macro) return ParseCron(meaning, source);
  }
  const std::vector<string_view> words = SplitCronFields(text);
  if (words.size() != kCronFields.size()) {
    source
        .Refuse(words.size() > kCronFields.size() ? words[kCronFields.size()] : text,
                "cron has 5 fields, not ", words.size())
        .Help("the fields are minute, hour, day of month, month and weekday: 30 4 * * mon");
    return std::nullopt;
  }
  Schedule schedule;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!ParseCronField(words[i], kCronFields[i], source, schedule)) return std::nullopt;
  }
  if (words[2] != "*" && words[4] != "*") {
    source.Refuse(words[4], "this form takes a day of the month or a weekday, not both")
        .Help("make one of them *; for the first Monday, write \"1st monday at 04:00\"");
    return std::nullopt;
  }
  if (SplitWords(words[4]).size() > 1) {
    source
        .Report(Rule::kPaastaRefuses, words[4],
                "`paasta validate` refuses spaces in a list of weekdays, though Tron runs it")
        .Help("remove the spaces");
  }
  WarnOfEveryMinute(schedule, source.whole, words[0], source.findings);
  return schedule;
}

}  // namespace tronc
