// The expressions are in expr-lang, with Go's time package behind them. They quote with ', because
// a " does not survive Argo's templating.
#include "compiler/targets/argo_values.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "compiler/targets/cron_schedule.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// A Workflow that a person makes from the CronWorkflow's spec may have no scheduled time.
constexpr string_view kScheduledTime =
    "date(workflow.scheduledTime ?? workflow.creationTimestamp.RFC3339)";

// `argo submit --from` sets a scheduled time too. Only the controller puts it in the workflow's
// name (getChildWorkflowName).
std::string IsManual() {
  return absl::StrCat("workflow.name not endsWith '-' + string(", kScheduledTime, ".Unix())");
}

std::string InZone(string_view time, const Job& job) {
  return absl::StrCat(time, ".In(timezone('", job.zone.current_name, "'))");
}

std::string NameWithOffset(string_view name, int64_t offset) {
  return offset == 0 ? std::string(name)
                     : absl::StrCat(name, offset > 0 ? "-plus-" : "-", std::abs(offset));
}

// Tron counts on the wall clock, so the zone is dropped first.
std::string Shifted(const CommandPart& part, string_view local) {
  using Unit = DateFormat::Unit;
  const Unit unit = part.date->unit;
  if (unit == Unit::kMonth || unit == Unit::kYear) {
    // From the first of the month, because a month before 31 March would be 3 March.
    return absl::StrFormat("date(%s.Format('2006-01') + '-01').AddDate(0, %d, 0)", local,
                           part.offset * (unit == Unit::kYear ? 12 : 1));
  }
  // A duration holds fewer years than an offset can.
  const int64_t minutes = part.offset * (unit == Unit::kDay ? 1440 : unit == Unit::kHour ? 60 : 1);
  return absl::StrCat(
      "date(", local, ".Format('2006-01-02 15:04:05'))",
      minutes / 1440 == 0 ? "" : absl::StrFormat(".AddDate(0, 0, %d)", minutes / 1440),
      minutes % 1440 == 0 ? "" : absl::StrFormat(".Add(duration('%dm'))", minutes % 1440));
}

std::string DateExpression(const CommandPart& part, string_view time, const Job& job) {
  if (part.date->unit == DateFormat::Unit::kSecond)
    return absl::StrFormat("%s.Unix() + %d", time, part.offset);
  const std::string local = InZone(time, job);
  if (part.date->strftime.empty()) {
    constexpr int64_t kDayOf1970 = 719'163;
    return absl::StrCat("int(", Shifted(part, local), ".Unix() / 86400 + ", kDayOf1970, ")");
  }
  const std::string layout =
      absl::StrReplaceAll(part.date->strftime,
                          {{"%Y", "2006"}, {"%m", "01"}, {"%d", "02"}, {"%H", "15"}, {"%M", "04"}});
  return absl::StrCat(part.offset == 0 ? local : Shifted(part, local), ".Format('", layout, "')");
}

}  // namespace

std::string LastSuccessName(const Job& job) { return "last-success." + ToDnsLabel(job.id); }

std::string RunValues::Time() const {
  const int second = job_.times ? job_.times->second : 0;
  return absl::StrCat(kScheduledTime,
                      second == 0 ? "" : absl::StrFormat(".Add(duration('%ds'))", second));
}

std::string RunValues::Seconds() const {
  return scheduled() ? Time() + ".Unix()" : absl::StrCat(absl::ToUnixSeconds(run_->time));
}

std::string RunValues::LastSuccessSeconds() {
  reads_last_success_ = true;
  return "(workflow.parameters.last_success == '' ? 0 : "
         "date(workflow.parameters.last_success).Unix())";
}

std::string RunValues::Parameter(const std::string& name, std::string expression) {
  parameters_.emplace(name, std::move(expression));
  return "workflow.parameters." + name;
}

std::string RunValues::DateTag(const CommandPart& part) {
  const std::string name = NameWithOffset(part.date->name, part.offset);
  if (part.kind != CommandPart::Kind::kLastSuccess)
    return Parameter(name, DateExpression(part, Time(), job_));
  reads_last_success_ = true;
  // As in Tron, the present stands in for a success that there has not been.
  constexpr string_view kLastSuccess =
      "date(workflow.parameters.last_success == '' ? workflow.creationTimestamp.RFC3339 : "
      "workflow.parameters.last_success)";
  // No parameter, because Argo fixes those when the run is created, and it may then wait its turn.
  return "=" + DateExpression(part, kLastSuccess, job_);
}

// Argo leaves an expression that fails as it is, and would run the step with that. This one needs
// the zone as the dates do, and goes into a label, so the API server then refuses the pod.
std::string RunValues::NumberParameter(int64_t offset) {
  return Parameter(NameWithOffset("run", offset),
                   absl::StrCat("int(", InZone(kScheduledTime, job_), ".Unix() / 60)",
                                offset == 0 ? "" : absl::StrCat(" + ", offset)));
}

std::string RunValues::Render(const CommandPart& part, const Task& task) {
  using Kind = CommandPart::Kind;
  const auto tag = [](string_view inside) {
    return absl::StrCat(
        kTagStart, absl::StrReplaceAll(inside, {{"(", kTagOpening}, {")", kTagClosing}}), kTagEnd);
  };
  if (part.kind == Kind::kCleanupStatus && task.cleanup)
    return tag("=workflow.status == 'Succeeded' ? 'SUCCESS' : 'FAILURE'");
  if (!scheduled()) return RenderPart(part, task, *run_);
  if (part.date != nullptr) return tag(DateTag(part));
  if (part.kind == Kind::kRunId)
    return absl::StrCat(job_.id, ".", tag(NumberParameter(part.offset)));
  return part.kind == Kind::kManual ? tag(Parameter("manual", IsManual()))
                                    : RenderPart(part, task, {});
}

std::string RunValues::InEvent(const CommandPart& part) {
  if (part.date != nullptr) {
    return scheduled() ? absl::StrCat("{{", DateTag(part), "}}")
                       : RenderDate(part, run_->time, job_.zone.rules);
  }
  const std::optional<int64_t> gap = LongestGap(job_);
  if (part.offset == 0 || !gap) return absl::StrCat(job_.id, ".", Number());
  if (scheduled()) {
    const std::string previous = absl::StrCat("let t = ", InZone(kScheduledTime, job_),
                                              "; int(t.Unix() / 60) - ", MinutesSinceLastDue(job_));
    return absl::StrCat(job_.id, ".{{", Parameter("previous-run", previous), "}}");
  }
  const std::vector<absl::Time> earlier =
      job_.times->RunsBetween(run_->time - absl::Minutes(*gap), run_->time, job_.zone.rules);
  return absl::StrCat(job_.id, ".", earlier.empty() ? 0 : RunNumberAt(earlier.back()));
}

std::string RunValues::Number() {
  return scheduled() ? absl::StrCat("{{", NumberParameter(0), "}}") : absl::StrCat(run_->number);
}

std::string RunValues::IsDue(string_view guard) {
  const std::string due =
      absl::StrCat("let t = ", InZone(kScheduledTime, job_), "; ", guard, " || ", IsManual());
  return absl::StrCat("{{", Parameter("due", due), "}}");
}

Node RunValues::Arguments(Arena& arena) const {
  std::vector<Node> parameters;
  if (reads_last_success_) {
    // The controller reads it anew whenever it looks at the workflow, so a queued run is not stale.
    const Node source = arena.Map({{"name", arena.Text(LastSuccessName(job_))}, {"key", "time"}});
    parameters.push_back(
        arena.Map({{"name", "last_success"},
                   {"valueFrom", arena.Map({{"configMapKeyRef", source}, {"default", ""}})}}));
  }
  for (const auto& [name, expression] : parameters_)
    parameters.push_back(
        arena.Map({{"name", arena.Text(name)}, {"value", arena.Text("{{=", expression, "}}")}}));
  return parameters.empty() ? Node() : arena.Map({{"parameters", arena.List(parameters)}});
}

}  // namespace tronc
