#include "compiler/spark/driver.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "compiler/spark/command.h"
#include "compiler/spark/executor_template.h"
#include "compiler/spark/setting_checks.h"
#include "compiler/spark/setting_map.h"
#include "compiler/spark/settings.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

Node PlanDriverPorts(const Node& settings, const SparkContext& context) {
  std::vector<Node> ports;
  absl::flat_hash_set<int64_t> seen;
  for (const auto& [name, value] : settings.entries()) {
    if (!absl::EndsWith(name.text(), ".port")) continue;
    int64_t port = 0;
    const bool loads = absl::SimpleAtoi(value.text(), &port) && port >= 0;
    if (!loads || !IsPort(port)) {
      // Tron loads such a number, and refuses it only at the launch.
      const bool passes = loads && context.reader == SparkReader::kTron;
      context.findings
          .Report(passes ? Rule::kTronCannotRun : Rule::kInvalidValue, value.origin(), name.text(),
                  " becomes a port of the driver's pod, so it cannot be ", Quote(value.text()))
          .Help("write an integer from 1 to 65535");
    }
    if (loads && seen.insert(port).second) ports.push_back(Node(port).At(value.origin()));
  }
  return context.arena.List(ports);
}

// The request that Yelp's configuration service would turn into settings.
Node ConfigurationRequest(const Task& task, const SparkApplication& application,
                          const SparkContext& context) {
  Arena& arena = context.arena;
  const Action& action = *task.action;
  std::vector<Entry> own;
  for (const auto& [name, value] : action.spark_args.entries())
    own.push_back({SparkText(name, arena), SparkText(value, arena)});
  const Node volumes = arena.ListOf(application.volumes, [&](const HostVolume& volume) {
    return arena.Map({{"containerPath", volume.container_path},
                      {"hostPath", volume.host_path},
                      {"mode", volume.mode}});
  });
  return arena.Text(CompactJson(arena.Map({
      {"cluster_manager", "kubernetes"},
      {"spark_app_base_name", application.base_name},
      {"docker_image", application.image},
      {"user_spark_opts", arena.Map(own)},
      {"paasta_cluster", application.cluster},
      {"paasta_pool", task.executor_pool},
      {"paasta_service", action.service},
      {"paasta_instance", task.instance},
      {"extra_volumes", task.host_volumes.empty() ? Node::List({}) : volumes},
      {"force_spark_resource_configs", action.force_spark_resource_configs},
      {"k8s_server_address", application.server.Or(Node::Null())},
      {"jira_ticket", Node::Null()},
      {"service_account_name", Node::Null()},
      {"ui_port", context.system.spark.ui_port},
      {"user", "TRON"},
      {"aws_account_id", Node::Null()},
  })));
}

std::vector<Entry> DriverVariables(const Task& task, const SparkApplication& application,
                                   const SparkContext& context) {
  const SystemConfig& system = context.system;
  const Profile& profile = system.conventions();
  std::vector<Entry> variables = {{"PAASTA_INSTANCE_TYPE", profile.IfPaasta("spark")},
                                  {"SPARK_USER", "root"},
                                  {"SPARK_DRIVER_TYPE", "tron"},
                                  {"SERVICE_ACCOUNT_NAME", task.service_account.Or("")}};
  if (task.iam_role.has_value()) {
    variables.push_back({"AWS_DEFAULT_REGION", profile.IfPaasta("us-west-2")});
    variables.push_back({"AWS_CREDENTIALS_PROVIDER", task.spark_settings[kProviderSetting]});
  }
  SetEntries(variables, system.spark_driver_env.entries());
  if (!system.spark.in_cluster) SetEntry(variables, {"KUBECONFIG", system.spark_kubeconfig});
  if (system.spark.yelp_extras)
    SetEntry(variables, {"SCS_CONF_STR", ConfigurationRequest(task, application, context)});
  return variables;
}

void PlanDriverEnvironment(Task& task, const SparkApplication& application,
                           const SparkContext& context) {
  for (const Entry& variable : DriverVariables(task, application, context)) {
    if (variable.value.absent()) continue;
    const Entry* own = task.action->env.Find(variable.key.text());
    if (std::ranges::count(task.secret_env, variable.key, &SecretVariable::name) > 0) continue;
    if (own != nullptr && !context.is_paastas()) continue;
    if (own != nullptr && own->value != variable.value) {
      context.findings
          .Report(Rule::kIgnoredKey, own->key.origin(), own->key.text(),
                  " has no effect: a Spark driver gets ", Quote(variable.value.text()))
          .Help("remove it, or export it in the command");
    }
    SetEntry(task.env, variable);
  }
  const auto from_field = [&](string_view name, const char* path) {
    const auto same = [&](const Entry& one) { return one.key.text() == name; };
    std::erase_if(task.env, same);
    SetEntry(task.field_env, {name, path});
  };
  from_field(context.system.conventions().pod_ip_variable, "status.podIP");
  if (application.owns_executors) from_field(kDriverPodVariable, "metadata.name");
}

void PlanDriverMetadata(Task& task, const SparkContext& context) {
  const SparkConfig& spark = context.system.spark;
  const Profile& profile = context.system.conventions();
  const Node port = context.arena.Text(spark.ui_port.integer());
  task.labels = context.arena.With(
      task.labels, {{"paasta.yelp.com/prometheus_shard", spark.yelp_extras ? "ml-compute" : Node()},
                    {"spark.yelp.com/user", profile.IfPaasta("TRON")},
                    {"spark.yelp.com/driver_ui_port", profile.IfPaasta(port)}});
  task.annotations = context.arena.With(task.annotations,
                                        {{"paasta.yelp.com/routable_ip", profile.IfPaasta("true")},
                                         {"prometheus.io/port", port},
                                         {"prometheus.io/path", kSparkMetricsPath}});
}

}  // namespace

void PlanSparkDriver(Task& task, const SparkContext& context) {
  const SystemConfig& system = context.system;
  if (!system.spark.has_site_file) {
    context.findings
        .Report(Rule::kSparkNoSiteFile, system.spark.origin,
                "PaaSTA's Spark site file was not found, so Spark drivers are built for plain "
                "Kubernetes")
        .Help(
            "under PaaSTA, name its spark.yaml with --spark-config; otherwise set `profile: "
            "kubernetes`, or turn this rule off in .tronc.ini");
  }
  task.executor_pool = task.action->executor_pool;
  const SparkApplication application = DescribeApplication(task, context);
  task.spark_settings =
      WithPoolSettings(PlanSparkSettings(task, application, context), system, context.arena);
  CheckSparkSettings(task, application, context);
  PlanSparkCommand(task, context);
  task.ports = PlanDriverPorts(task.spark_settings, context);
  PlanDriverMetadata(task, context);
  PlanDriverEnvironment(task, application, context);
  if (!system.spark.in_cluster)
    task.host_volumes.push_back({system.spark_kubeconfig, system.spark_kubeconfig, "RO"});
}

}  // namespace tronc
