#include <cmath>

#include "absl/strings/numbers.h"
#include "compiler/spark/driver.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

class DriverSizer {
 public:
  DriverSizer(const Action& action, const SparkConfig& spark, Findings& findings)
      : action_(action), spark_(spark), findings_(findings) {}

  Node Cores() const {
    const Node cores = Setting("spark.driver.cores");
    if (cores.absent()) return action_.cpus;
    const std::optional<double> number = Number("spark.driver.cores", cores);
    return number ? Node(*number).At(cores.origin()) : Node::Invalid(cores.origin());
  }

  Node Memory() const {
    const Node heap = Setting("spark.driver.memory");
    const std::optional<double> size = Mebibytes("spark.driver.memory", heap, 1.0 / (1 << 20));
    const std::optional<double> overhead = size ? Overhead(*size) : std::nullopt;
    if (!size || !overhead) return Node::Invalid(heap.origin());
    return Node(static_cast<int64_t>(std::min(Rounded(*size) + Rounded(*overhead), 1e18)))
        .At(heap.origin());
  }

 private:
  static double Rounded(double mebibytes) { return std::round(mebibytes * 1e5) / 1e5; }

  Node Setting(string_view name) const {
    const Node& own = action_.spark_args[name];
    return own.absent() ? spark_.mandatory_defaults[name] : own;
  }

  static std::optional<double> Parse(string_view text) {
    double number = 0;
    if (absl::SimpleAtod(text, &number) && std::isfinite(number) && number >= 0) return number;
    return std::nullopt;
  }

  std::optional<double> Number(string_view name, const Node& value) const {
    if (value.invalid()) return std::nullopt;
    const std::string text = PythonText(value);
    const std::optional<double> number = Parse(text);
    if (!number) {
      findings_
          .Report(Rule::kInvalidValue, value.origin(), name, " must be a number, not ", Quote(text))
          .Help("write 0 or more, with no unit");
    }
    return number;
  }

  // `bare` is the size of one, where there is no unit.
  std::optional<double> Mebibytes(string_view name, const Node& value, double bare) const {
    if (value.invalid()) return std::nullopt;
    const std::string text = PythonText(value);
    if (const std::optional<double> number = Parse(text)) return *number * bare;
    const size_t unit = text.empty() ? string_view::npos : string_view("kmgt").find(text.back());
    const std::optional<double> count = Parse(text.substr(0, text.size() - 1));
    if (count && unit != string_view::npos)
      return *count * std::pow(1024.0, static_cast<double>(unit) - 1);
    findings_
        .Report(Rule::kInvalidValue, value.origin(), name, " must be a size, not ", Quote(text))
        .Help("write a number and one of k, m, g and t, such as 2g");
    return std::nullopt;
  }

  std::optional<double> Overhead(double heap) const {
    constexpr string_view kOverhead = "spark.driver.memoryOverhead";
    constexpr string_view kFactor = "spark.driver.memoryOverheadFactor";
    if (const Node size = Setting(kOverhead); !size.absent()) return Mebibytes(kOverhead, size, 1);
    const Node written = Setting(kFactor);
    const std::optional<double> factor = written.absent() ? 0.1 : Number(kFactor, written);
    return factor ? std::optional(Rounded(heap) * *factor) : std::nullopt;
  }

  const Action& action_;
  const SparkConfig& spark_;
  Findings& findings_;
};

void ResolveDriverSize(Action& action, const SparkConfig& spark, Findings& findings) {
  for (const auto& [key, setting] :
       {std::pair("cpus", "spark.driver.cores"), std::pair("mem", "spark.driver.memory")}) {
    if (action.written[key].absent()) continue;
    findings
        .Report(Rule::kSparkDriverSize, action.written.KeyOrigin(key), "a Spark action cannot set ",
                key)
        .Help("set ", setting, " under spark_args");
  }
  const DriverSizer sizer(action, spark, findings);
  action.cpus = sizer.Cores();
  action.mem = sizer.Memory();
  if (action.written["disk"].absent() && !action.disk.absent()) action.disk = 5120;
}

void ResolveDriverAccount(Action& action, const SystemConfig& system, Findings& findings) {
  action.iam_role =
      action.iam_role.Or(system.spark_run_config["default_spark_driver_iam_role"].UnlessEmpty());
  if (action.iam_role.absent() && !system.spark.service_account.absent()) {
    action.service_account_name = action.service_account_name.Or(system.spark.service_account);
    return;
  }
  if (action.iam_role.absent()) {
    findings.Report(Rule::kMissingKey, action.name.origin(), "a Spark action needs an iam_role")
        .Help("set it here, or set spark_run_config.default_spark_driver_iam_role or ",
              "spark.service_account in the system config")
        .Echoes(FindMisspelling(action.written, "iam_role"));
  } else if (action.service_account_name.has_value()) {
    findings
        .Report(Rule::kIgnoredKey, action.written.KeyOrigin("service_account_name"),
                "service_account_name has no effect on a Spark driver that has an IAM role")
        .Related(action.iam_role.origin(), "the role decides the account")
        .Help("remove it");
  }
  action.service_account_name = {};
}

}  // namespace

void ResolveSparkDrivers(Service& service, const SystemConfig& system, Findings& findings) {
  for (Job& job : service.jobs) {
    for (Action& action : job.actions) {
      if (!action.selected || action.runs_on != Executor::kSpark) continue;
      const Findings::Scope scope(findings, action.subject, action.name.origin());
      ResolveDriverSize(action, system.spark, findings);
      ResolveDriverAccount(action, system, findings);
    }
  }
}

}  // namespace tronc
