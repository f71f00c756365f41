#include "compiler/targets/scheduled_pod.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "compiler/kube/process_rules.h"
#include "compiler/pod/patches.h"
#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/termination.h"
#include "compiler/targets/workload.h"
#include "schema/tron/schedule_traps.h"

namespace tronc {
namespace {

using Kind = CommandPart::Kind;
using Unit = DateFormat::Unit;

// The script's variables share a prefix, so that none overwrites one of the user's.
//
// The controller names each Job `<cronjob>-<scheduled time in minutes since 1970>`, and a person
// may choose any name. Only the years 2020 to 2099 count, because a date such as 20261224 would be
// a minute of 2008. The CronJob's own name has no say, since Kustomize may change it.
constexpr string_view kClockScript = R"sh(set -e
tronc_run=0
case $TRONC_JOB in *-[1-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]) tronc_run=${TRONC_JOB##*-} ;; esac
[ $((tronc_run >= 26297280 && tronc_run < 68374080)) = 1 ] || tronc_manual=true
[ -z "$tronc_manual" ] && tronc_at=$((tronc_run * 60)) || tronc_at=$(date +%s)
export TRON_RUN_NUM=$((tronc_at / 60))
)sh";

// When the clocks go back, the controller starts a second Job for the same time on them.
constexpr string_view kRepeatScript = R"sh(for tronc_back in 1800 3600 7200; do
  [ "$tronc_manual$(TZ=":$tronc_zone" date -d "@$((tronc_at - tronc_back))" +%R)" != "$(date -u -d "@$tronc_wall" +%R)" ] ||
    { echo "this time ran before the clocks went back"; exit 0; }
done
)sh";

// Replacing markers, and not expanding variables, works inside any quotes of the command.
constexpr string_view kFillScript = R"sh(tronc_command=$1
tronc_fill() {
  while [ "${tronc_command#*"$1"}" != "$tronc_command" ]; do
    tronc_command=${tronc_command%%"$1"*}$tronc_value${tronc_command#*"$1"}
  done
}
)sh";

bool VariesByRun(const CommandPart& part) {
  return part.date != nullptr || part.kind == Kind::kRunId || part.kind == Kind::kManual;
}

// `tronc_wall` is the wall clock read as if it were UTC, so that sums ignore clock changes as
// Tron's do. Without the zone's file, `date` would take UTC in silence.
std::string WallClockScript(const TimeZone& zone) {
  if (zone.current_name == "UTC" || zone.current_name == "Etc/UTC") return "tronc_wall=$tronc_at\n";
  return absl::StrFormat(
      R"sh(tronc_zone=${TZDIR:-/usr/share/zoneinfo}/%s
[ -f "$tronc_zone" ] || { echo "the image lacks $tronc_zone; install tzdata" >&2; exit 1; }
tronc_wall=$(TZ=":$tronc_zone" date -d "@$tronc_at" '+%%Y-%%m-%%d %%H:%%M:%%S')
tronc_wall=$(date -u -d "$tronc_wall" +%%s)
)sh",
      zone.current_name);
}

std::string MonthScript(const CommandPart& part) {
  const int64_t months = part.offset * (part.date->unit == Unit::kYear ? 12 : 1);
  const string_view format = part.date->strftime;
  // The 1 before the month keeps the shell from reading 08 as octal.
  return absl::StrFormat(
      R"sh(tronc_value=$(date -u -d "@$tronc_wall" '+%%Y * 12 + 1%%m - 101'); tronc_value=$(($tronc_value %+d))
tronc_value=$(date -u -d "$((tronc_value / 12))-$((tronc_value %% 12 + 1))-1 00:00:00" +%s))sh",
      months, format);
}

std::string DateScript(const CommandPart& part) {
  const Unit unit = part.date->unit;
  if (unit == Unit::kSecond) return absl::StrFormat("tronc_value=$((tronc_at %+d))", part.offset);
  if (part.date->strftime.empty()) {
    constexpr int64_t kDayOf1970 = 719'163;
    return absl::StrFormat("tronc_value=$((tronc_wall / 86400 + %d))", kDayOf1970 + part.offset);
  }
  if (part.offset != 0 && (unit == Unit::kMonth || unit == Unit::kYear)) return MonthScript(part);
  const int64_t seconds = part.offset * (unit == Unit::kMinute ? 60
                                         : unit == Unit::kHour ? 3600
                                                               : 86400);
  return absl::StrFormat(R"sh(tronc_value=$(date -u -d "@$((tronc_wall %+d))" +%s))sh", seconds,
                         part.date->strftime);
}

// Shell that sets `tronc_value`.
std::string ValueScript(const CommandPart& part) {
  if (part.date != nullptr) return DateScript(part);
  if (part.offset != 0) return absl::StrFormat("tronc_value=$((TRON_RUN_NUM %+d))", part.offset);
  return part.kind == Kind::kRunId ? "tronc_value=$TRON_RUN_NUM"
                                   : "tronc_value=${tronc_manual:-false}";
}

// The start of a marker, which the rest of the command does not contain.
std::string MarkerStart(const Task& task, const CommandParts& parts) {
  std::string fixed;
  for (const CommandPart& part : parts) {
    if (!VariesByRun(part)) fixed += RenderPart(part, task, {});
  }
  std::string start = "@[";
  for (int n = 2; absl::StrContains(fixed, start); ++n) start = absl::StrCat("@", n, "[");
  return start;
}

struct LateCommand {
  std::string script;
  std::string text;
};

LateCommand DeferCommand(const Task& task, const CommandParts& parts) {
  const std::string start = MarkerStart(task, parts);
  LateCommand late{std::string(kClockScript)};
  std::map<std::string, const CommandPart*> markers;

  for (const CommandPart& part : parts) {
    if (!VariesByRun(part)) {
      late.text += RenderPart(part, task, {});
      continue;
    }
    const bool is_run = part.kind == Kind::kRunId;
    const std::string marker =
        absl::StrCat(start, is_run && part.offset == 0 ? "run" : part.text, "]");
    absl::StrAppend(&late.text, is_run ? absl::StrCat(task.job->id, ".") : "", marker);
    markers.emplace(marker, &part);
  }
  // Kubernetes would fill this in from the pod's own variable, which is now set too late for that.
  const CommandPart run{.kind = Kind::kRunId};
  const std::string run_marker = start + "run]";
  absl::StrReplaceAll({{"$$", "$$"}, {"$(TRON_RUN_NUM)", run_marker}}, &late.text);
  if (absl::StrContains(late.text, run_marker)) markers.emplace(run_marker, &run);
  if (!markers.empty()) absl::StrAppend(&late.script, kFillScript);
  if (const Job& job = *task.job; ReadsWallClock(task)) {
    const bool repeats = job.times && FindClockEffects(*job.times, job.zone.rules).repeats;
    absl::StrAppend(&late.script, WallClockScript(job.zone), repeats ? kRepeatScript : "");
  }
  for (const auto& [marker, part] : markers) {
    absl::StrAppend(&late.script, ValueScript(*part), "\ntronc_fill '", marker, "'\n");
  }
  absl::StrAppend(&late.script, "set +e\n",
                  ForwardTermScript(task, markers.empty() ? "\"$1\"" : "\"$tronc_command\""));
  return late;
}

// The script runs in place of the container's own command, so it cannot go with a patched one.
void ReportPatchedCommand(const Node& container, const Task& task, Findings& findings) {
  const Origin patch = container["command"].origin().Or(container["args"].origin());
  findings
      .Report(Rule::kInexactSetting, patch,
              "a CronJob's pod has no TRON_RUN_NUM when a patch sets its command")
      .Help("write it as the action's `command`");
  if (task.parsed_command == nullptr || IsFromPatch(container["args"], task)) return;
  for (const CommandPart& part : *task.parsed_command) {
    if (!VariesByRun(part)) continue;
    findings
        .Report(Rule::kCannotEmit, part.origin, "nothing can fill in {", part.text,
                "} when a patch sets the container's command")
        .Related(patch, "the patch")
        .Help(
            "leave `command` out of the patch, and start the action's command with `exec PROGRAM`");
  }
}

Node ScheduledContainer(const Node& container, const Task& task, const Emission& emission) {
  Arena& arena = emission.arena;
  const Node field = arena.Map({{"fieldPath", "metadata.labels['batch.kubernetes.io/job-name']"}});
  std::vector<Node> env = {
      arena.Map({{"name", "TRONC_JOB"}, {"valueFrom", arena.Map({{"fieldRef", field}})}})};
  for (const Node& variable : container["env"].items()) {
    if (variable["name"].text() != "TRON_RUN_NUM") env.push_back(variable);
  }
  if (HasPatchedCommand(container, task)) {
    ReportPatchedCommand(container, task, emission.findings);
    return arena.With(container, {{"env", arena.List(env)}});
  }
  const LateCommand late =
      DeferCommand(task, task.parsed_command != nullptr ? *task.parsed_command : CommandParts());
  return arena.With(WithScript(container, late.script, arena),
                    {{"args", arena.List({arena.Text(late.text).At(task.command.origin())})},
                     {"env", arena.List(env)}});
}

}  // namespace

Node BuildScheduledPod(const CompiledAction& action, const Emission& emission) {
  Arena& arena = emission.arena;
  const Task& task = action.task;
  const Findings::Scope scope(emission.findings, *task.subject, task.command.origin());
  const Node pod = WithMainContainer(
      action.pod, ScheduledContainer(MainContainer(action.pod), task, emission), arena);
  // The script and the markers may be too long even though the finished command is not.
  CheckProcesses(pod["spec"], emission.findings);
  const Profile::Labels& keys = task.service->profile->labels;
  return PodTemplate(pod, {{keys.run_number, {}}, {keys.attempt_number, {}}}, arena);
}

}  // namespace tronc
