// The daily and groc grammars, which both name days and one time of day.
#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "schema/base/text.h"
#include "schema/tron/schedule_grammars.h"

namespace tronc {
namespace {

constexpr string_view kDayLetters = "UMTWRFS";
constexpr string_view kGrocHelp =
    R"(write "cron */5 * * * *", "daily 04:00 MWF" or "every monday at 04:00")";

Schedule AtMidnight() { return {.minutes = 1, .hours = 1}; }

bool ParseClock(string_view text, const ScheduleText& source, Schedule& schedule) {
  const std::vector<string_view> parts = absl::StrSplit(text, ':');
  std::array<int64_t, 3> numbers{};
  bool good = parts.size() == 2 || parts.size() == 3;
  for (size_t i = 0; good && i < parts.size(); ++i) {
    numbers[i] = ParseDigits(parts[i]).value_or(60);
    good = parts[i].size() <= 2 && numbers[i] < (i == 0 ? 24 : 60);
  }
  if (!good) {
    source.Refuse(text, Quote(text), " is not a time of day").Help("use 00:00 to 23:59");
    return false;
  }
  schedule.hours.reset().set(numbers[0]);
  schedule.minutes.reset().set(numbers[1]);
  schedule.second = static_cast<int>(numbers[2]);
  return true;
}

std::optional<size_t> FindName(string_view word, std::span<const string_view> names,
                               size_t shortest) {
  for (size_t i = 0; i < names.size(); ++i) {
    const bool right_length =
        word.size() == names[i].size() || (word.size() >= shortest && word.size() <= 3);
    if (right_length && absl::StartsWithIgnoreCase(names[i], word)) return i;
  }
  return std::nullopt;
}

std::optional<size_t> GrocWeekday(string_view word) {
  if (word.size() != 1) return FindName(word, kWeekdayNames, 2);
  const size_t day = kDayLetters.find(absl::ascii_toupper(word[0]));
  return day != string_view::npos ? std::optional(day) : std::nullopt;
}

std::optional<size_t> GrocMonth(string_view word) {
  const std::optional<size_t> index = FindName(word, kMonthNames, 3);
  return index ? std::optional(*index + 1) : std::nullopt;
}

std::optional<size_t> GrocOrdinal(string_view word) {
  for (const string_view suffix : {"st", "nd", "rd", "th"}) {
    if (!absl::EndsWithIgnoreCase(word, suffix)) continue;
    const int64_t number = ParseDigits(word.substr(0, word.size() - 2)).value_or(0);
    if (number >= 1 && number <= 31) return static_cast<size_t>(number);
  }
  return std::nullopt;
}

using GrocItem = std::optional<size_t> (*)(string_view);

std::optional<Schedule::Set> GrocList(string_view word, GrocItem parse) {
  Schedule::Set set;
  for (const string_view item : absl::StrSplit(word, ',')) {
    const std::optional<size_t> value = parse(item);
    if (!value) return std::nullopt;
    set.set(*value);
  }
  return set;
}

// The parts of a schedule, in their order.
enum class GrocPart : uint8_t { kWhich, kDays, kOf, kMonths, kAt, kClock };

std::optional<GrocPart> ClassifyGrocWord(string_view word) {
  const auto is = [&](string_view keyword) { return absl::EqualsIgnoreCase(word, keyword); };
  if (is("every") || GrocList(word, GrocOrdinal)) return GrocPart::kWhich;
  if (is("day") || GrocList(word, GrocWeekday)) return GrocPart::kDays;
  if (is("in") || is("of")) return GrocPart::kOf;
  if (is("month") || GrocList(word, GrocMonth)) return GrocPart::kMonths;
  if (is("at")) return GrocPart::kAt;
  return word.size() == 5 && word[2] == ':' ? std::optional(GrocPart::kClock) : std::nullopt;
}

// Tron needs a space only after in, of and at, so "everyday" is two words. Empty if `text` is not
// made of parts that follow `previous` in order.
std::vector<string_view> SplitRunTogether(string_view text, std::optional<GrocPart> previous) {
  for (size_t size = text.size(); size > 0; --size) {
    const std::optional<GrocPart> part = ClassifyGrocWord(text.substr(0, size));
    if (!part || part <= previous) continue;
    if (size == text.size()) return {text};
    if (part == GrocPart::kOf || part == GrocPart::kAt) continue;
    std::vector<string_view> words = SplitRunTogether(text.substr(size), part);
    if (words.empty()) continue;
    words.insert(words.begin(), text.substr(0, size));
    return words;
  }
  return {};
}

class GrocWords {
 public:
  explicit GrocWords(string_view text) {
    // Enough for every day of the month and of the week. The search is too slow for a huge word.
    constexpr size_t kLongestRun = 256;
    constexpr size_t kMostWords = 6;
    for (const string_view word : SplitWords(text)) {
      const bool searched = word.size() <= kLongestRun && words_.size() < kMostWords;
      const auto parts = SplitRunTogether(searched ? word : "", std::nullopt);
      words_.insert(words_.end(), parts.begin(), parts.end());
      if (parts.empty()) words_.push_back(word);
    }
  }

  string_view next() const { return at_ < words_.size() ? words_[at_] : ""; }

  bool Take(string_view word) {
    const bool found = absl::EqualsIgnoreCase(next(), word);
    at_ += found ? 1 : 0;
    return found;
  }

  std::optional<Schedule::Set> TakeList(GrocItem parse) {
    const std::optional<Schedule::Set> set = GrocList(next(), parse);
    at_ += set ? 1 : 0;
    return set;
  }

 private:
  std::vector<string_view> words_;
  size_t at_ = 0;
};

std::nullopt_t Unexpected(const GrocWords& words, const ScheduleText& source) {
  const bool bare_cron =
      SplitWords(source.whole.text()).size() == 5 && absl::StrContains(source.whole.text(), '*');
  source
      .Refuse(words.next(),
              words.next().empty() ? "it ends too soon" : "unexpected " + Quote(words.next()))
      .Help(bare_cron ? "put the word cron in front of a cron expression" : kGrocHelp);
  return std::nullopt;
}

}  // namespace

bool ParseDays(std::span<const string_view> words, const ScheduleText& source, Schedule& schedule) {
  if (words.empty()) return true;
  if (words.size() > 1) {
    source.Report(Rule::kScheduleSurprise, words[1], "the schedule is ignored from here on")
        .Help("write the days as one word, such as MWF")
        .Loses();
  }
  const string_view letters = words[0];
  schedule.weekdays.reset();
  for (const char letter : letters) {
    const size_t day = kDayLetters.find(absl::ascii_toupper(letter));
    if (day == string_view::npos) {
      source.Refuse(letters, Quote(letters), " is not a list of days")
          .Help("use the letters U M T W R F S for Sunday to Saturday, with no spaces: MWF");
      return false;
    }
    schedule.weekdays.set(day);
  }
  return true;
}

std::optional<Schedule> ParseDaily(string_view text, const ScheduleText& source) {
  const std::vector<string_view> words = SplitWords(text);
  Schedule schedule = AtMidnight();
  if (!words.empty() && !ParseClock(words[0], source, schedule)) return std::nullopt;
  if (!words.empty() && !ParseDays(std::span(words).subspan(1), source, schedule))
    return std::nullopt;
  return schedule;
}

std::optional<Schedule> ParseGroc(string_view text, const ScheduleText& source) {
  GrocWords words(text);
  Schedule schedule = AtMidnight();
  const string_view which = words.next();
  std::optional<Schedule::Set> ordinals;
  if (!words.Take("every") && !(ordinals = words.TakeList(GrocOrdinal))) {
    return Unexpected(words, source);
  }
  if (const auto weekdays = words.Take("day") ? std::nullopt : words.TakeList(GrocWeekday)) {
    schedule.weekdays = *weekdays;
    schedule.weeks = ordinals.value_or(schedule.weeks);
  } else {
    schedule.days = ordinals.value_or(schedule.days);
  }
  if ((schedule.weeks & ~Schedule::Range(1, 5)).any()) {
    source.Refuse(which, "a weekday occurs at most 5 times in a month").Help("use 1st to 5th");
    return std::nullopt;
  }
  if ((words.Take("in") || words.Take("of")) && !words.Take("month")) {
    const std::optional<Schedule::Set> months = words.TakeList(GrocMonth);
    if (!months) return Unexpected(words, source);
    schedule.months = *months;
  }
  if (words.Take("at") || !words.next().empty()) {
    const string_view time = words.next();
    if (time.size() != 5 || time[2] != ':') return Unexpected(words, source);
    if (!ParseClock(time, source, schedule)) return std::nullopt;
    words.Take(time);
  }
  if (!words.next().empty()) return Unexpected(words, source);
  return schedule;
}

}  // namespace tronc
