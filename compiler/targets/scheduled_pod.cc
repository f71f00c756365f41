#include "compiler/targets/scheduled_pod.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "compiler/kube/process_rules.h"
#include "compiler/targets/cron_schedule.h"
#include "compiler/targets/termination.h"
#include "compiler/targets/workload.h"
#include "schema/io/writer.h"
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
constexpr string_view kFillScript = R"sh(tronc_fill() {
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

// The action's pod, with a marker such as `@[shortdate-1]` for each value of the run.
class MarkedPod {
 public:
  MarkedPod(const CompiledAction& action, const Run& run, Arena& arena)
      : task_(action.task), arena_(arena) {
    const std::string whole = CompactJson(action.pod);
    for (int n = 2; absl::StrContains(whole, start_); ++n) start_ = absl::StrCat("@", n, "[");
    pod_ = BuildOpenPod(
        task_, run, [this](const CommandPart& part) { return Mark(part); }, arena);
    main_ = MainContainer(pod_);
    has_shell_ = !HasPatchedCommand(main_, task_);
    // Kubernetes would fill this in from the pod's own variable, which is set too late for that.
    if (has_shell_)
      main_ = arena.With(main_, {{"args", arena.MapTexts(main_["args"], [this](const Node& text) {
                                    return MarkNumber(text);
                                  })}});
  }

  // A variable that no script can reach. Null if there is none.
  const CommandPart* Unreachable() const {
    const Node env = arena_.ListOf(main_["env"].items(), [](const Node& one) {
      return IsShellName(one["name"].text()) ? Node() : one;
    });
    const Node rest = arena_.With(main_, {{"command", {}}, {"args", {}}, {"env", env}});
    // Nobody knows what the image's entry point is.
    const std::string text =
        CompactJson(main_["command"].empty() ? pod_ : WithMainContainer(pod_, rest, arena_));
    for (const auto& [marker, part] : markers_) {
      if (absl::StrContains(text, marker)) return &part;
    }
    return nullptr;
  }

  Node Finish(Findings& findings) const {
    if (const CommandPart* part = Unreachable()) {
      findings
          .Report(Rule::kCannotEmit, part->origin, "a CronJob can fill in {", part->text,
                  "} only for a container that has a command, in that, its args or its env")
          .Help("set `command`, or use --emit argo, whose controller fills it in");
    } else if (!has_shell_ && HasMarker(main_)) {
      findings
          .Report(Rule::kInexactSetting, markers_.begin()->second.origin, "to fill in {",
                  markers_.begin()->second.text, "}, a CronJob needs /bin/sh and date in the image")
          .Help(
              "if it has them, ignore this rule; if not, use --emit argo, whose controller fills "
              "it in");
    } else if (!has_shell_ && task_.service->profile->paasta) {
      findings
          .Report(Rule::kInexactSetting, main_["command"].origin().Or(main_["args"].origin()),
                  "a CronJob's pod has no TRON_RUN_NUM when a patch sets its command")
          .Help("write it as the action's `command`");
    }
    return WithMainContainer(pod_, Container(), arena_);
  }

 private:
  static bool IsShellName(string_view name) {
    return !name.empty() && !absl::ascii_isdigit(name[0]) &&
           std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  }

  bool HasMarker(const Node& value) const {
    return !markers_.empty() && absl::StrContains(CompactJson(value), start_);
  }

  std::string Mark(const CommandPart& part) {
    if (!VariesByRun(part)) return RenderPart(part, task_, {});
    const bool is_run = part.kind == Kind::kRunId;
    const std::string marker =
        absl::StrCat(start_, is_run && part.offset == 0 ? "run" : part.text, "]");
    markers_.emplace(marker, part);
    return is_run ? absl::StrCat(task_.job->id, ".", marker) : marker;
  }

  Node MarkNumber(const Node& command) {
    const std::string marker = start_ + "run]";
    const Node text = arena_.Text(
        absl::StrReplaceAll(command.text(), {{"$$", "$$"}, {"$(TRON_RUN_NUM)", marker}}));
    if (absl::StrContains(text.text(), marker))
      markers_.emplace(marker, CommandPart{.kind = Kind::kRunId});
    return text;
  }

  bool NeedsClock() const {
    return HasMarker(main_) ||
           (has_shell_ && (task_.service->profile->paasta ||
                           absl::StrContains(task_.command.text(), "TRON_RUN_NUM")));
  }

  // Leaves the arguments and the variables with their values in place of the markers.
  std::string FillScript() const {
    if (markers_.empty()) return "";
    std::string script(kFillScript);
    if (const Job& job = *task_.job; ReadsWallClock(task_)) {
      const bool repeats = job.times && FindClockEffects(*job.times, job.zone.rules).repeats;
      absl::StrAppend(&script, WallClockScript(job.zone), repeats ? kRepeatScript : "");
    }
    script += "tronc_fill_all() {\ntronc_command=$1\n";
    for (const auto& [marker, part] : markers_)
      absl::StrAppend(&script, ValueScript(part), "\ntronc_fill '", marker, "'\n");
    script +=
        "}\nfor tronc_word; do tronc_fill_all \"$tronc_word\"; shift; set -- \"$@\" "
        "\"$tronc_command\"; done\n";
    for (const Node& variable :
         HasMarker(main_["env"]) ? main_["env"].items() : std::span<const Node>()) {
      const string_view name = variable["name"].text();
      const string_view value = variable["value"].text();
      if (IsShellName(name) && (absl::StrContains(value, start_) || absl::StrContains(value, "$(")))
        absl::StrAppend(&script, "tronc_fill_all \"$", name, "\"; export ", name,
                        "=\"$tronc_command\"\n");
    }
    return script;
  }

  Node Container() const {
    const bool clock = NeedsClock();
    const Node field =
        arena_.Map({{"fieldPath", "metadata.labels['batch.kubernetes.io/job-name']"}});
    std::vector<Node> env;
    if (clock)
      env.push_back(
          arena_.Map({{"name", "TRONC_JOB"}, {"valueFrom", arena_.Map({{"fieldRef", field}})}}));
    std::ranges::copy_if(main_["env"].items(), std::back_inserter(env), [](const Node& variable) {
      return variable["name"].text() != "TRON_RUN_NUM";
    });
    const Node container = arena_.With(main_, {{"env", arena_.List(env)}});
    const std::string script = clock ? absl::StrCat(kClockScript, FillScript(), "set +e\n") : "";
    if (has_shell_)
      return WithScript(container, script + ForwardTermScript(task_, "\"$1\""), arena_);
    if (!clock) return container;
    std::vector<Node> words(main_["command"].items().begin(), main_["command"].items().end());
    words.insert(words.end(), main_["args"].items().begin(), main_["args"].items().end());
    return arena_.With(WithScript(container, script + "exec \"$@\"\n", arena_),
                       {{"args", arena_.List(words)}});
  }

  const Task& task_;
  Arena& arena_;
  std::string start_ = "@[";  // Of a marker. The rest of the pod does not have it.
  std::map<std::string, CommandPart> markers_;
  Node pod_;
  Node main_;
  bool has_shell_ = false;
};

}  // namespace

bool CronJobCanFill(const CompiledAction& action) {
  if (!action.pod.has_value() || !action.task.has_texts_to_fill) return true;
  Arena arena;
  return MarkedPod(action, {}, arena).Unreachable() == nullptr;
}

Node BuildScheduledPod(const CompiledAction& action, const Emission& emission) {
  const Task& task = action.task;
  const Findings::Scope scope(emission.findings, *task.subject,
                              task.command.origin().Or(task.name.origin()));
  const Node pod = MarkedPod(action, emission.run, emission.arena).Finish(emission.findings);
  // The script and the markers may be too long even though the finished command is not.
  CheckProcesses(pod["spec"], emission.findings);
  const Profile::Labels& keys = task.service->profile->labels;
  return PodTemplate(pod, {{keys.run_number, {}}, {keys.attempt_number, {}}}, emission.arena);
}

}  // namespace tronc
