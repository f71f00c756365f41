#include "compiler/graph/event_name.h"

#include <algorithm>

namespace tronc {
namespace {

absl::Duration LongestOf(DateFormat::Unit unit) {
  switch (unit) {
    case DateFormat::Unit::kSecond:
      return absl::Seconds(1);
    case DateFormat::Unit::kMinute:
      return absl::Minutes(1);
    case DateFormat::Unit::kHour:
      return absl::Hours(1);
    case DateFormat::Unit::kDay:
      return absl::Hours(25);
    case DateFormat::Unit::kMonth:
      return 31 * absl::Hours(24);
    default:
      return 366 * absl::Hours(24);
  }
}

// Runs are taken to be an hour apart.
DateFormat::Unit UnitOf(const CommandPart& part) {
  return part.date != nullptr ? part.date->unit : DateFormat::Unit::kHour;
}

}  // namespace

EventName::EventName(std::string prefix, const Node& written, const Service& service,
                     const Job& job, const Action& action)
    : prefix_(std::move(prefix)) {
  Findings told_already;
  const std::optional<CommandParts> parts =
      ParseEvent(written, service.master.context, told_already);
  if (!parts ||
      std::ranges::count(*parts, CommandPart::Kind::kLastSuccess, &CommandPart::kind) > 0) {
    renderable_ = false;
    absl::StrAppend(&prefix_, written.text());
    predictable_ = false;
    return;
  }
  for (const CommandPart& part : *parts) {
    if (part.kind == CommandPart::Kind::kRunId) predictable_ = false;
    if (part.kind == CommandPart::Kind::kDate || part.kind == CommandPart::Kind::kRunId) {
      dates_.push_back({{.kind = part.kind, .date = part.date, .offset = part.offset}});
    } else {
      (dates_.empty() ? prefix_ : dates_.back().after) +=
          RenderFixedPart(part, service, job, action);
    }
  }
}

std::string EventName::Pattern() const {
  std::string text = prefix_;
  for (const auto& [variable, after] : dates_)
    absl::StrAppend(&text, "{", variable.date != nullptr ? variable.date->name : "runid",
                    variable.offset, "}", after);
  return text;
}

absl::Duration EventName::Reach() const {
  absl::Duration reach;
  for (const auto& [variable, after] : dates_)
    reach = std::max(reach, LongestOf(UnitOf(variable)) * (std::abs(variable.offset) + 1));
  return reach;
}

bool EventName::IsNoEarlierThan(const EventName& published) const {
  const auto no_earlier = [](const Date& awaited, const Date& given) {
    return awaited.variable.date == given.variable.date && awaited.after == given.after &&
           awaited.variable.offset >= given.variable.offset;
  };
  return predictable_ && published.predictable_ && prefix_ == published.prefix_ &&
         std::ranges::equal(dates_, published.dates_, no_earlier);
}

std::optional<DateFormat::Unit> EventName::FinestUnit() const {
  std::optional<DateFormat::Unit> finest;
  for (const auto& [variable, after] : dates_)
    finest = std::min(finest.value_or(UnitOf(variable)), UnitOf(variable));
  return finest;
}

std::string EventName::Render(absl::Time due, absl::TimeZone zone) const {
  return Render([&](const CommandPart& date) {
    return date.date != nullptr ? RenderDate(date, due, zone) : "{runid}";
  });
}

std::string EventName::Render(absl::FunctionRef<std::string(const CommandPart&)> date) const {
  std::string text = prefix_;
  for (const auto& [variable, after] : dates_) absl::StrAppend(&text, date(variable), after);
  return text;
}

}  // namespace tronc
