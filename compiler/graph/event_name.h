#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/soa/service.h"

namespace tronc {

// The name of an event that an action publishes or awaits, with its dates left open.
class EventName {
 public:
  // `written` follows `prefix`, and has the variables of a command.
  EventName(std::string prefix, const Node& written, const Service& service, const Job& job,
            const Action& action);

  bool dated() const { return !dates_.empty(); }
  // Equal for names that are the same in every run.
  std::string Pattern() const;

  // The text before the first date.
  const std::string& prefix() const { return prefix_; }
  // False if it depends on more than the time of the run, as {runid} does.
  bool predictable() const { return predictable_; }
  // Whether it is all known but its dates and `{runid}`, which Render leaves to its caller.
  bool renderable() const { return renderable_; }
  // How long before a run its dates may lie.
  absl::Duration Reach() const;
  // Whether a run that awaits this needs `published` from a run of its own date, or a later one.
  bool IsNoEarlierThan(const EventName& published) const;

  // That of its finest date. Nothing if it has none.
  std::optional<DateFormat::Unit> FinestUnit() const;

  std::string Render(absl::Time due, absl::TimeZone zone) const;
  std::string Render(absl::FunctionRef<std::string(const CommandPart&)> date) const;

 private:
  struct Date {
    CommandPart variable;  // Or `{runid}`, which has no `date`.
    std::string after;
  };

  std::string prefix_;
  std::vector<Date> dates_;
  bool predictable_ = true;
  bool renderable_ = true;
};

std::vector<EventName> EventsPublishedBy(const Service& service, const Job& job,
                                         const Action& action);

}  // namespace tronc
