#include "schema/tron/command.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "schema/base/suggest.h"

namespace tronc {
namespace {

using Kind = CommandPart::Kind;
using Unit = DateFormat::Unit;

constexpr std::array<DateFormat, 11> kDateFormats = {{
    {"shortdate", Unit::kDay, "%Y-%m-%d"},
    {"ymd", Unit::kDay, "%Y-%m-%d"},
    {"year", Unit::kYear, "%Y"},
    {"month", Unit::kMonth, "%m"},
    {"day", Unit::kDay, "%d"},
    {"hour", Unit::kHour, "%H"},
    {"ym", Unit::kMonth, "%Y-%m"},
    {"ymdh", Unit::kHour, "%Y-%m-%dT%H"},
    {"ymdhm", Unit::kMinute, "%Y-%m-%dT%H:%M"},
    {"unixtime", Unit::kSecond, "%s"},
    {"daynumber", Unit::kDay, ""},
}};

constexpr std::array<std::pair<string_view, Kind>, 6> kRunVariables = {{
    {"actionname", Kind::kActionName},
    {"node", Kind::kNode},
    {"runid", Kind::kRunId},
    {"name", Kind::kJobName},
    {"manual", Kind::kManual},
    {"cleanup_job_status", Kind::kCleanupStatus},
}};

// A thousand years in each unit, which keeps every date within the years that Python has.
constexpr std::array<int64_t, 6> kLargestOffset = {31'557'600'000, 525'960'000, 8'766'000,
                                                   365'250,        12'000,      1'000};

// What a format string is for. Tron checks only commands when it loads a config.
enum class Usage : uint8_t { kCommand, kEvent };

// Takes +N or -N from the front. Zero if there is none, and nothing if it is beyond `largest`.
std::optional<int64_t> ConsumeOffset(string_view& text, int64_t largest) {
  if (text.size() < 2 || !absl::StrContains("+-", text[0]) || !absl::ascii_isdigit(text[1]))
    return 0;
  const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
  const std::optional<int64_t> count = ParseDigits(text.substr(1, end - 1));
  const int sign = text[0] == '-' ? -1 : 1;
  text.remove_prefix(end);
  return count && *count <= largest ? std::optional(sign * *count) : std::nullopt;
}

// Tron looks only at the start of a name, so to it {year-end} is the year.
struct LeadingDate {
  CommandPart part;
  bool whole = false;
  bool in_range = false;
};

std::optional<LeadingDate> FindLeadingDate(string_view name) {
  string_view written = name;
  const bool last_success = absl::ConsumePrefix(&written, "last_success#");
  std::string unspaced(written);
  std::erase(unspaced, ' ');
  string_view text = unspaced;
  const auto in_word = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c >= 0x80;
  };
  const size_t length = std::ranges::find_if_not(text, in_word) - text.begin();
  const auto* format = std::ranges::find(kDateFormats, text.substr(0, length), &DateFormat::name);
  if (format == kDateFormats.end()) return std::nullopt;
  text.remove_prefix(length);
  const std::optional<int64_t> offset =
      ConsumeOffset(text, kLargestOffset[static_cast<size_t>(format->unit)]);
  return LeadingDate{.part = {.kind = last_success ? Kind::kLastSuccess : Kind::kDate,
                              .text = name,
                              .date = format,
                              .offset = offset.value_or(0)},
                     .whole = text.empty(),
                     .in_range = offset.has_value()};
}

// Python has only the years 1 to 9999. A number of seconds or days can be any.
bool LeavesCalendar(string_view name) {
  const std::optional<LeadingDate> date = FindLeadingDate(name);
  if (!date || date->in_range || date->part.date->strftime.size() < 2 ||
      date->part.date->unit == Unit::kSecond)
    return false;
  std::string offset(name.substr(name.find_first_of("+-")));
  std::erase(offset, ' ');
  const double years =
      std::strtod(offset.c_str(), nullptr) * 1000 /
      static_cast<double>(kLargestOffset[static_cast<size_t>(date->part.date->unit)]);
  const double year =
      years + static_cast<double>(absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year());
  return year < 1 || year >= 10'000;
}

// Tron can fill these in, but its check of a command knows them only as keys of command_context.
std::optional<CommandPart> FindUncheckedVariable(string_view name) {
  if (name == "namespace") return CommandPart{.kind = Kind::kNamespace, .text = name};
  string_view rest = name;
  if (!absl::ConsumePrefix(&rest, "runid")) return std::nullopt;
  const std::optional<int64_t> offset = ConsumeOffset(rest, 1'000'000'000);
  if (!offset || !rest.empty()) return std::nullopt;
  return CommandPart{.kind = Kind::kRunId, .text = name, .offset = *offset};
}

// Where Python ends a variable's name: at an attribute, an index, a conversion or a format spec.
constexpr string_view kNameEnds = ".[!:";

// Every built-in variable beats a key of command_context.
std::optional<CommandPart> FindVariable(string_view name, const Node& context, Usage usage) {
  for (const auto& [known, kind] : kRunVariables) {
    if (known == name) return CommandPart{.kind = kind, .text = name};
  }
  if (name.find_first_of(kNameEnds) != string_view::npos) return std::nullopt;
  const bool in_context = context.Find(name) != nullptr;
  if (const std::optional<LeadingDate> date = FindLeadingDate(name)) {
    return date->in_range && (date->whole || in_context) ? std::optional(date->part) : std::nullopt;
  }
  if (!in_context && usage == Usage::kCommand) return std::nullopt;
  if (const std::optional<CommandPart> part = FindUncheckedVariable(name)) return part;
  return in_context ? std::optional(CommandPart{.kind = Kind::kContext, .text = name})
                    : std::nullopt;
}

// `visit` gets the places of the innermost braces, and whether there is another pair around them.
template <typename Visit>
void VisitBracedVariables(string_view text, Variables variables, const Node& context, Visit visit) {
  for (size_t open = text.find('{'); open != string_view::npos; open = text.find('{', open + 1)) {
    const size_t close = text.find_first_of("{}", open + 1);
    if (close == string_view::npos) return;
    const string_view name = text.substr(open + 1, close - open - 1);
    std::optional<CommandPart> part =
        text[close] == '}' ? FindVariable(name, context, Usage::kCommand) : std::nullopt;
    if (!part || (variables == Variables::kDates && part->date == nullptr)) continue;
    const char before = open > 0 ? text[open - 1] : ' ';
    part->text = name;
    if (before != '$') visit(open, close, before == '{' && text.substr(close + 1, 1) == "}", *part);
  }
}

std::optional<std::string> SuggestVariable(string_view name, const Node& context) {
  Speller speller(name.substr(0, name.find_first_of("+-")));
  for (const DateFormat& format : kDateFormats) speller.Consider(format.name);
  for (const auto& [known, kind] : kRunVariables) speller.Consider(known);
  for (const auto& [key, value] : context.entries()) speller.Consider(key.text());
  return speller.Suggestion();
}

bool IsNumber(const CommandPart& part, const Node& context) {
  if (part.date != nullptr) return part.date->unit == Unit::kSecond || part.date->strftime.empty();
  return part.kind == Kind::kContext && context[part.text].is_number();
}

bool MayBeFormatSpec(string_view spec, bool of_number) {
  if (spec.find_first_of("<>^=") == 1) spec.remove_prefix(1);  // The character to fill with.
  if (!spec.empty() && absl::StrContains(of_number ? "bcdeEfFgGnoxX%" : "s", spec.back()))
    spec.remove_suffix(1);
  return spec.find_first_not_of(of_number ? "<>^=+- #0123456789,_." : "<>^0123456789.") ==
         string_view::npos;
}

// Python's format specs and indexing, and text after a date, which Tron takes by accident.
bool TronMayAccept(string_view field, const Node& context, Usage usage) {
  const string_view name = field.substr(0, field.find_first_of(kNameEnds));
  const std::optional<LeadingDate> date = FindLeadingDate(name);
  const std::optional<CommandPart> base = date ? date->part : FindVariable(name, context, usage);
  if (!base || absl::StrContains(name, '{')) return false;
  if (name == field) return true;
  const string_view rest = field.substr(name.size() + 1);
  switch (field[name.size()]) {
    case ':':
      return MayBeFormatSpec(rest, IsNumber(*base, context));
    case '!':
      return !rest.empty() && absl::StrContains("rsa", rest[0]);
    default:
      return field[name.size()] == '[';
  }
}

string_view Noun(Usage usage) { return usage == Usage::kCommand ? "command" : "trigger"; }

void ReportUnrenderable(string_view name, Origin origin, Findings& findings) {
  findings
      .Report(Rule::kInvalidCommand, origin, "tronc cannot render the command variable {", name,
              "}")
      .Help("use a plain variable, or a date with an offset: {shortdate-1}")
      .unproven = true;
}

void ReportUnknownVariable(string_view name, bool after_dollar, Origin origin, const Node& context,
                           Usage usage, Findings& findings) {
  Finding& finding = findings.Report(Rule::kInvalidCommand, origin, "unknown ", Noun(usage),
                                     " variable {", name, "}");
  if (after_dollar) {
    finding.Help("the braces are read before the shell sees them; write ${{", name, "}}");
    return;
  }
  if (FindLeadingDate(name) && absl::StrContains(name, '.')) {
    finding.Help("an offset is a whole number; for part of a day, count hours: {ymdh-36}");
    return;
  }
  finding.Suggest(SuggestVariable(name, context), "for literal braces, double them: {{ and }}");
  const bool could_be_key = !name.empty() && (absl::ascii_isalpha(name[0]) || name[0] == '_') &&
                            name.find_first_of(" $\"'") == string_view::npos;
  if (context.invalid() && could_be_key) {
    finding.Help("if MASTER.yaml defines it under command_context, add that file to the tree");
    finding.unproven = true;
  }
}

// The shell would get $2026, and read that as $2 and 026.
void ReportShellVariable(string_view name, Origin origin, Findings& findings) {
  findings
      .Report(Rule::kInvalidCommand, origin, "${", name, "} is a $ and then the value of {", name,
              "}, and not the shell's variable")
      .Help("for the shell's variable, write ${{", name, "}}; for the value alone, remove the $");
}

void ReportBadVariable(string_view name, bool after_dollar, Origin origin, const Node& context,
                       Usage usage, Findings& findings) {
  if (LeavesCalendar(name)) {
    findings.Report(Rule::kInvalidCommand, origin, "{", name, "} is outside the years 1 to 9999")
        .Help("use a smaller offset");
  } else if (after_dollar || !TronMayAccept(name, context, usage)) {
    ReportUnknownVariable(name, after_dollar, origin, context, usage, findings);
  } else if (usage == Usage::kCommand) {
    ReportUnrenderable(name, origin, findings);
  }
}

// Only the directives of kDateFormats. absl::FormatTime would go by way of a time zone, which is
// slow.
std::string FormatClock(string_view format, absl::CivilSecond clock) {
  std::string text;
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      text += format[i];
    } else if (format[++i] == 'Y') {
      absl::StrAppend(&text, clock.year());
    } else {
      const std::array fields = {clock.month(), clock.day(), clock.hour(), clock.minute()};
      absl::StrAppend(&text,
                      absl::Dec(fields[string_view("mdHM").find(format[i])], absl::kZeroPad2));
    }
  }
  return text;
}

absl::CivilSecond AddMonths(absl::CivilSecond time, int64_t months) {
  const absl::CivilMonth month = absl::CivilMonth(time) + months;
  const int last_day = (absl::CivilDay(month + 1) - 1).day();
  return absl::CivilSecond(month.year(), month.month(), std::min(time.day(), last_day), time.hour(),
                           time.minute(), time.second());
}

std::optional<CommandParts> ParseFormat(const Node& written, const Node& context, Usage usage,
                                        Findings& findings) {
  if (!written.is_string()) return std::nullopt;
  // Finding a place takes a search, which a huge command must not repeat for every variable.
  int searches = 0;
  const auto locate = [&](string_view part) {
    constexpr int kMostSearches = 100;
    return ++searches <= kMostSearches ? written.origin().Narrow(written.text(), part)
                                       : written.origin();
  };
  CommandParts command;
  bool sound = true;
  for (string_view rest = written.text(); !rest.empty();) {
    const size_t brace = std::min(rest.find('{'), rest.find('}'));
    const bool doubled = brace < rest.size() - 1 && rest[brace + 1] == rest[brace];
    const string_view text = rest.substr(0, doubled ? brace + 1 : brace);
    if (!text.empty()) command.push_back({.text = text});
    rest.remove_prefix(text.size() + (doubled ? 1 : 0));
    if (doubled || rest.empty()) continue;

    const size_t end = rest.find('}');
    if (rest[0] == '}' || end == string_view::npos) {
      const string_view lone = rest.substr(0, 1);
      findings
          .Report(Rule::kInvalidCommand, locate(lone), "the ", Noun(usage), " has a lone ", lone)
          .Help("for a literal brace, write ", lone, lone);
      return std::nullopt;
    }
    const string_view name = rest.substr(1, end - 1);
    const Origin origin = locate(rest.substr(0, end + 1));
    const bool after_dollar = usage == Usage::kCommand && absl::EndsWith(text, "$");
    if (const std::optional<CommandPart> part = FindVariable(name, context, usage)) {
      command.emplace_back(*part).origin = origin;
      if (after_dollar) ReportShellVariable(name, origin, findings);
    } else {
      ReportBadVariable(name, after_dollar, origin, context, usage, findings);
      // With braces inside braces, there is no telling where the next variable starts.
      if (absl::StrContains(name, '{')) return std::nullopt;
      sound = false;
    }
    rest.remove_prefix(end + 1);
  }
  return sound ? std::optional(std::move(command)) : std::nullopt;
}

}  // namespace

std::optional<CommandParts> ParseCommand(const Node& written, const Node& context,
                                         Findings& findings) {
  return ParseFormat(written, context, Usage::kCommand, findings);
}

std::optional<CommandParts> ParseEvent(const Node& written, const Node& context,
                                       Findings& findings) {
  return ParseFormat(written, context, Usage::kEvent, findings);
}

CommandParts ParseText(const Node& written, Variables variables, const Node& context) {
  const string_view text = written.text();
  CommandParts parts;
  size_t done = 0;
  const auto add_text = [&](size_t end) {
    parts.push_back({.text = text.substr(done, end - done)});
  };
  VisitBracedVariables(
      text, variables, context, [&](size_t open, size_t close, bool escaped, CommandPart part) {
        add_text(open);
        part.origin = written.origin().Narrow(text, text.substr(open, close + 1 - open));
        parts.push_back(escaped ? CommandPart{.text = part.text} : part);
        done = close + 1;
      });
  add_text(text.size());
  return parts;
}

std::string EscapeText(string_view text, Variables variables) {
  std::string escaped;
  size_t done = 0;
  VisitBracedVariables(
      text, variables, {}, [&](size_t open, size_t close, bool, const CommandPart& part) {
        absl::StrAppend(&escaped, text.substr(done, open - done), "{{", part.text, "}}");
        done = close + 1;
      });
  return absl::StrCat(escaped, text.substr(done));
}

bool IsBuiltInVariable(string_view name) {
  return FindVariable(name, kAbsent, Usage::kEvent).has_value();
}

std::optional<absl::Time> ParseRunTime(string_view text) {
  absl::Time time;
  const bool parsed = absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
  const absl::civil_year_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  return parsed && year >= 1970 && year <= 8999 ? std::optional(time) : std::nullopt;
}

std::string RenderDate(const CommandPart& part, absl::Time time, absl::TimeZone zone) {
  absl::CivilSecond clock = absl::ToCivilSecond(time, zone);
  switch (part.date->unit) {
    case Unit::kSecond:
      return absl::StrCat(absl::ToUnixSeconds(time) + part.offset);
    case Unit::kMinute:
      clock += part.offset * 60;
      break;
    case Unit::kHour:
      clock += part.offset * 3600;
      break;
    case Unit::kDay:
      clock += part.offset * 86400;
      break;
    case Unit::kMonth:
      clock = AddMonths(clock, part.offset);
      break;
    case Unit::kYear:
      clock = AddMonths(clock, part.offset * 12);
      break;
  }
  if (part.date->strftime.empty()) {
    return absl::StrCat(absl::CivilDay(clock) - absl::CivilDay(1, 1, 1) + 1);
  }
  return FormatClock(part.date->strftime, clock);
}

}  // namespace tronc
