// An action's command, which is a Python format string.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "schema/base/finding.h"
#include "schema/base/node.h"

namespace tronc {

struct DateFormat {
  enum class Unit : uint8_t { kSecond, kMinute, kHour, kDay, kMonth, kYear };

  string_view name;
  Unit unit;             // What +N and -N count.
  string_view strftime;  // Empty for the day number.
};

struct CommandPart {
  enum class Kind : uint8_t {
    kText,
    kActionName,
    kNode,
    kRunId,
    kJobName,
    kNamespace,
    kManual,
    kCleanupStatus,
    kDate,
    kLastSuccess,  // A date of the last successful run.
    kContext,      // A key of MASTER's command_context.
  };

  Kind kind = Kind::kText;
  string_view text;  // Of a variable, without its braces.
  Origin origin;
  const DateFormat* date = nullptr;
  int64_t offset = 0;
};

using CommandParts = std::vector<CommandPart>;

// `context` is MASTER's command_context, or invalid if there is no telling what that holds.
std::optional<CommandParts> ParseCommand(const Node& written, const Node& context,
                                         Findings& findings);

// Tron fills in the name of an event as it does a command, but not until the job runs.
std::optional<CommandParts> ParseEvent(const Node& written, const Node& context,
                                       Findings& findings);

// Which variables count in a text where other braces are plain text.
enum class Variables : uint8_t { kDates, kAll };

// For a word of a list, a variable's value or a patch. `${name}` is the shell's, and further braces
// around a variable's name make it text, less one pair.
CommandParts ParseText(const Node& written, Variables variables, const Node& context);
// What ParseText reads as just this text.
std::string EscapeText(string_view text, Variables variables);

// The value of a date variable for a run at `time`. The arithmetic is on the zone's wall clock.
std::string RenderDate(const CommandPart& part, absl::Time time, absl::TimeZone zone);

// Whether Tron gives the name a meaning of its own, which beats one in command_context.
bool IsBuiltInVariable(string_view name);

// RFC 3339, in the years for which every date variable has a value.
std::optional<absl::Time> ParseRunTime(string_view text);

}  // namespace tronc
