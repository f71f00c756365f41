#include "absl/time/clock.h"
#include "schema/base/text.h"
#include "schema/tron/duration.h"
#include "tools/cli/common_flags.h"
#include "tools/render/diagnostics.h"
#include "tools/render/forecasts.h"

namespace tronc {
namespace {

struct ScheduleFlags {
  CommonFlags common;
  std::string target;
  std::string from;
  std::string to;
  std::string at;
  std::string assumed = "10m";
  std::string format = "text";
  bool strict = false;
};

absl::Status ReadMoment(string_view flag, const std::string& text,
                        std::optional<GivenTime>& moment) {
  if (text.empty() || (moment = GivenTime::Parse(text))) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " must be a time such as 04:00, 2026-03-01 or 2026-03-01T09:30:00Z, not ",
                   Quote(text)));
}

absl::StatusOr<ForecastOptions> ReadForecastOptions(const ScheduleFlags& flags) {
  constexpr int64_t kMostAssumed = 366 * kDay;
  ForecastOptions options{.selection = flags.common.selection,
                          .target = GivenTarget(flags.target),
                          .now = absl::Now(),
                          .strict = flags.strict};
  absl::Status status = ReadMoment("--from", flags.from, options.from);
  status.Update(ReadMoment("--to", flags.to, options.to));
  status.Update(ReadMoment("--at", flags.at, options.at));
  if (!status.ok()) return status;
  options.assumed_seconds = ParseDuration(flags.assumed).value_or(0);
  if (options.assumed_seconds > 0 && options.assumed_seconds <= kMostAssumed) return options;
  return absl::InvalidArgumentError(
      "--assume-runtime must be a duration such as 10m or 2h, of at most a year, not " +
      Quote(flags.assumed));
}

Exit RunSchedule(const ScheduleFlags& flags) {
  const absl::StatusOr<ForecastOptions> options = ReadForecastOptions(flags);
  if (!options.ok()) return Trouble(options.status());
  const ProjectState project(flags.common.Resolve());
  const absl::StatusOr<Forecast> forecast = MakeForecast(project, *options);
  if (!forecast.ok()) return Trouble(forecast.status());
  if (flags.format == "json") {
    PrintForecastJson(*forecast);
  } else if (flags.format == "html") {
    if (!forecast->report.passed()) PrintAside(forecast->report.diagnostics);
    Print(ForecastHtml(*forecast));
  } else {
    // First, so that the forecast is what stays on the screen.
    const Paint paint(Stream::kOutput);
    for (const Diagnostic& diagnostic : forecast->report.diagnostics)
      Print(DiagnosticText(diagnostic, paint) + "\n");
    Print(ForecastText(*forecast, paint));
  }
  return ExitFor(forecast->report.passed());
}

}  // namespace

Command ScheduleCommand() {
  const auto flags = std::make_shared<ScheduleFlags>();
  const std::vector<Flag> own = {
      {"--from", &flags->from, "TIME", "The start of the window (default: now)"},
      Flag{"--to", &flags->to, "TIME", "The end of the window (default: 7 days after its start)"}
          .NoEffect([flags] { return flags->at.empty() ? "" : "--at names one moment"; }),
      {"--at", &flags->at, "TIME", "List what is running at one moment, such as 04:00"},
      {"--assume-runtime", &flags->assumed, "DURATION",
       "The run time of actions without expected_runtime (default: 10m)"},
      {"--format", &flags->format, "", "The format (default: text)", {"text", "json", "html"}},
      EmitFlag(flags->target),
      {"--strict", &flags->strict, "", "Fail on warnings too"},
  };
  return {.name = "schedule",
          .summary = "Forecast what runs when, and whether the pools have room",
          .example = "tronc schedule --state cluster.json\ntronc schedule --at 04:00",
          .flags = flags->common.TreeFlags() + own,
          .run = [flags] { return RunSchedule(*flags); }};
}

}  // namespace tronc
