#include "compiler/spark/settings.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/plan/names.h"
#include "compiler/spark/sizing.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

// PaaSTA takes these out of `spark_args`.
constexpr auto kReservedSettings = std::to_array<string_view>({
    "spark.master",
    "spark.app.id",
    "spark.ui.port",
    "spark.mesos.principal",
    "spark.mesos.secret",
    "spark.mesos.executor.docker.image",
    "spark.mesos.executor.docker.parameters",
    "spark.executorEnv.PAASTA_SERVICE",
    "spark.executorEnv.PAASTA_INSTANCE",
    "spark.executorEnv.PAASTA_CLUSTER",
    "spark.executorEnv.SPARK_EXECUTOR_DIRS",
    "spark.executorEnv.AWS_ACCESS_KEY_ID",
    "spark.executorEnv.AWS_SECRET_ACCESS_KEY",
    "spark.executorEnv.AWS_SESSION_TOKEN",
    "spark.executorEnv.AWS_DEFAULT_REGION",
    "spark.kubernetes.pyspark.pythonVersion",
    "spark.kubernetes.container.image",
    "spark.kubernetes.container.image.pullPolicy",
    "spark.kubernetes.namespace",
    "spark.kubernetes.authenticate.caCertFile",
    "spark.kubernetes.authenticate.clientKeyFile",
    "spark.kubernetes.authenticate.clientCertFile",
    "spark.kubernetes.executor.label.yelp.com/paasta_service",
    "spark.kubernetes.executor.label.yelp.com/paasta_instance",
    "spark.kubernetes.executor.label.yelp.com/paasta_cluster",
    "spark.kubernetes.executor.label.paasta.yelp.com/service",
    "spark.kubernetes.executor.label.paasta.yelp.com/instance",
    "spark.kubernetes.executor.label.paasta.yelp.com/cluster",
    "spark.kubernetes.executor.label.spark.yelp.com/user",
});

class SettingsPlanner {
 public:
  SettingsPlanner(const Task& task, const SparkApplication& application,
                  const SparkContext& context)
      : task_(task),
        action_(*task.action),
        application_(application),
        context_(context),
        spark_(context.system.spark),
        arena_(context.arena),
        settings_(context.arena, context.findings) {}

  Node Plan() {
    AddOwnSettings();
    AddName();
    SizeExecutors(task_, context_, settings_);
    AddCluster();
    profile_.paasta ? AddPaastaLabels() : AddLabels();
    AddVolumes();
    AddDynamicAllocation();
    AddMonitoring();
    AddPartitions();
    for (const auto& [name, value] : spark_.mandatory_defaults.entries())
      settings_.Offer(name.text(), value);
    if (absl::StrContains(application_.base_name.text(), "jupyterhub"))
      settings_.Offer("spark.ui.showConsoleProgress", "true");
    AddDriver();
    return settings_.ToNode();
  }

 private:
  static constexpr string_view kInstances = "spark.executor.instances";
  static constexpr string_view kMostExecutors = "spark.dynamicAllocation.maxExecutors";

  Node Short(const Node& name) const {
    return arena_.Text(CutBase32(name.text(), 63)).At(name.origin());
  }
  void PutUnder(string_view prefix, string_view name, const Node& value) {
    settings_.Put(arena_.Text(prefix, name).text(), value);
  }
  void PutLabel(string_view name, const Node& value) {
    PutUnder("spark.kubernetes.executor.label.", name, value);
  }

  void AddOwnSettings() {
    if (!action_.spark_args.intact() || !task_.executor_pool.intact() || !spark_.intact)
      settings_.MarkFaulty();
    for (const auto& [name, value] : action_.spark_args.entries()) {
      if (!value.invalid() && std::ranges::count(kReservedSettings, name.text()) == 0)
        settings_.Put(SparkText(name, arena_).text(), SparkText(value, arena_));
    }
  }

  void AddName() {
    const Node own = settings_["spark.app.name"].UnlessEmpty();
    settings_.Put(
        "spark.app.name",
        Short(own.Or(arena_.Text(application_.base_name.text(), "_", task_.name.text()))));
    settings_.Put("spark.ui.port", spark_.ui_port);
  }

  void AddCluster() {
    // With `dnsPolicy: Default`, the API server's name does not resolve.
    const Node server = spark_.in_cluster
                            ? "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT"
                            : application_.server.Or("None");
    settings_.Put("spark.master", arena_.Text("k8s://", server.text()).At(server.origin()));
    if (profile_.paasta) {
      settings_.Put("spark.executorEnv.PAASTA_SERVICE", action_.service);
      settings_.Put("spark.executorEnv.PAASTA_INSTANCE", task_.instance);
      settings_.Put("spark.executorEnv.PAASTA_CLUSTER", application_.cluster);
      settings_.Put("spark.executorEnv.PAASTA_INSTANCE_TYPE", "spark");
    }
    settings_.Put("spark.executorEnv.SPARK_EXECUTOR_DIRS", "/tmp");
    settings_.Put("spark.kubernetes.pyspark.pythonVersion", "3");
    settings_.Put("spark.kubernetes.container.image", application_.image);
    settings_.Put("spark.kubernetes.namespace", application_.executor_namespace);
  }

  void SelectPool() {
    PutUnder("spark.kubernetes.node.selector.", context_.system.pool_label.text(),
             task_.executor_pool);
  }

  void AddLabels() {
    PutLabel(profile_.labels.service, Short(action_.service));
    PutLabel(profile_.labels.instance, task_.labels[profile_.labels.instance]);
    PutLabel(profile_.labels.cluster, Short(application_.cluster));
    if (task_.executor_pool.absent()) return;
    SelectPool();
    PutLabel(profile_.labels.pool, task_.executor_pool);
  }

  void AddPaastaLabels() {
    for (const string_view prefix : {"yelp.com/paasta_", "paasta.yelp.com/"}) {
      PutLabel(absl::StrCat(prefix, "service"), Short(action_.service));
      PutLabel(absl::StrCat(prefix, "instance"), Short(task_.instance));
      PutLabel(absl::StrCat(prefix, "cluster"), Short(application_.cluster));
    }
    settings_.Put("spark.kubernetes.executor.annotation.paasta.yelp.com/service", action_.service);
    settings_.Put("spark.kubernetes.executor.annotation.paasta.yelp.com/instance", task_.instance);
    PutLabel("spark.yelp.com/user", "TRON");
    PutLabel("spark.yelp.com/driver_ui_port", spark_.ui_port);
    SelectPool();
    PutLabel("yelp.com/pool", task_.executor_pool);
    PutLabel("paasta.yelp.com/pool", task_.executor_pool);
    if (spark_.yelp_extras) PutLabel("yelp.com/owner", "core_ml");
  }

  void AddVolumes() {
    absl::flat_hash_set<string_view> host_paths;
    for (const HostVolume& volume : application_.volumes) {
      if (!host_paths.insert(volume.host_path.text()).second) continue;
      const std::string prefix =
          absl::StrCat("spark.kubernetes.executor.volumes.hostPath.", host_paths.size() - 1);
      PutUnder(prefix, ".mount.path", volume.container_path);
      PutUnder(prefix, ".options.path", volume.host_path);
      PutUnder(prefix, ".mount.readOnly", volume.mode.text() == "RO" ? "true" : "false");
    }
  }

  // A notebook keeps its cached executors longer.
  Node IdleTimeout(const Node& usual) const {
    const std::optional<int64_t> seconds = ParseDigits(absl::StripSuffix(usual.text(), "s"));
    const bool notebook =
        absl::StrContains(FirstCharacters(application_.base_name.text(), 58), "jupyterhub");
    return notebook && seconds ? arena_.Text(*seconds + 900, "s").At(usual.origin()) : usual;
  }

  void AddDynamicAllocation() {
    constexpr string_view kEnabled = "spark.dynamicAllocation.enabled";
    constexpr string_view kRatio = "spark.dynamicAllocation.executorAllocationRatio";
    constexpr string_view kTimeout = "spark.dynamicAllocation.cachedExecutorIdleTimeout";
    if (settings_[kEnabled].Or("true").text() != "true") return;
    settings_.Offer(kEnabled, "true");
    settings_.Offer("spark.dynamicAllocation.shuffleTracking.enabled", "true");
    settings_.Offer(kRatio, spark_.defaults[kRatio]);
    settings_.Offer(kTimeout, IdleTimeout(spark_.defaults[kTimeout]));
    const int64_t least = settings_.Integer("spark.dynamicAllocation.minExecutors").value_or(0);
    const int64_t initial =
        settings_.Integer("spark.dynamicAllocation.initialExecutors").value_or(least);
    const int64_t instances = settings_.Integer(kInstances).value_or(0);
    settings_.Offer(kMostExecutors,
                    Node(std::max(instances, initial)).At(settings_[kInstances].origin()));
    settings_.Put(kInstances, initial);
    most_executors_ = settings_.Integer(kMostExecutors).value_or(0);
  }

  void AddMonitoring() {
    constexpr string_view kEventLog = "spark.eventLog.enabled";
    settings_.Put("spark.ui.prometheus.enabled", "true");
    settings_.Put("spark.metrics.conf.*.sink.prometheusServlet.class",
                  "org.apache.spark.metrics.sink.PrometheusServlet");
    settings_.Put("spark.metrics.conf.*.sink.prometheusServlet.path", kSparkMetricsPath);
    settings_.Offer(kEventLog, "true");
    if (!absl::EqualsIgnoreCase(settings_[kEventLog].text(), "true") ||
        settings_.Has("spark.eventLog.dir")) {
      return;
    }
    settings_.Put(kEventLog, spark_.event_log_dir.has_value() ? "true" : "false");
    if (spark_.event_log_dir.has_value()) settings_.Put("spark.eventLog.dir", spark_.event_log_dir);
  }

  Node UsualPartitions() {
    if (!settings_.intact()) return 0;
    const int64_t cores = settings_.Integer("spark.executor.cores").value_or(0);
    const int64_t instances = settings_.Integer(kInstances).value_or(0);
    const int64_t all = settings_.Integer("spark.cores.max").value_or(instances * cores);
    const int64_t count = 3 * std::max(all, most_executors_ * cores);
    return count != 0 ? count : spark_.defaults["spark.sql.shuffle.partitions"];
  }

  void AddPartitions() {
    const Node own = settings_["spark.sql.shuffle.partitions"];
    const Node count = own.absent() ? UsualPartitions() : own;
    settings_.Offer("spark.sql.shuffle.partitions", count);
    settings_.Offer("spark.sql.files.minPartitionNum", count);
    settings_.Offer("spark.default.parallelism", count);
  }

  void AddDriver() {
    if (spark_.executor_pod_template.has_value())
      settings_.Offer("spark.kubernetes.executor.podTemplateFile", spark_.executor_pod_template);
    if (task_.iam_role.has_value() && (context_.is_paastas() || !settings_.Has(kProviderSetting)))
      settings_.Put(kProviderSetting, kSparkCredentialsProvider);
    settings_.Put("spark.driver.host", arena_.Text("$", profile_.pod_ip_variable));
    settings_.Put("spark.kubernetes.authenticate.executor.serviceAccountName",
                  task_.service_account.Or(""));
    if (application_.owns_executors)
      settings_.Put("spark.kubernetes.driver.pod.name", arena_.Text("$", kDriverPodVariable));
  }

  const Task& task_;
  const Action& action_;
  const SparkApplication& application_;
  const SparkContext& context_;
  const SparkConfig& spark_;
  const Profile& profile_ = context_.system.conventions();
  Arena& arena_;
  SparkSettingMap settings_;
  int64_t most_executors_ = 0;  // With dynamic allocation.
};

Node ExecutorImage(const Task& task, const SparkContext& context) {
  const Action& action = *task.action;
  const bool own_url = action.docker_url.has_value() && !context.system.spark.has_site_file;
  if (!context.image.empty() || own_url || action.image.has_value() || context.system.plain())
    return task.image;
  const Node registry = action.deployment.registry.Or(context.system.docker_registry);
  return context.arena.Text(registry.text(), registry.empty() ? "" : "/", "$PAASTA_DOCKER_IMAGE");
}

}  // namespace

SparkApplication DescribeApplication(const Task& task, const SparkContext& context) {
  const SystemConfig& system = context.system;
  const Action& action = *task.action;
  const string_view compute_cluster = task.service->compute_cluster;
  SparkApplication application{
      .base_name = action.spark_args["spark.app.name"].UnlessEmpty().Or(
          context.arena.Text("tron_spark_", action.service.text(), "_", task.instance.text())),
      .cluster = system.spark_cluster_aliases[compute_cluster].Or(compute_cluster),
      .image = ExecutorImage(task, context),
      .executor_namespace = system.spark.executor_namespace.Or(context.kube_namespace),
      .volumes = task.host_volumes,
  };
  application.server = system.kube_clusters[application.cluster.text()]["server"];
  application.owns_executors =
      system.spark.in_cluster && application.executor_namespace.text() == context.kube_namespace;
  if (system.spark.yelp_extras) {
    for (const Node path : {"/etc/passwd", "/etc/group"})
      application.volumes.push_back({path, path, "RO"});
  }
  return application;
}

Node PlanSparkSettings(const Task& task, const SparkApplication& application,
                       const SparkContext& context) {
  return SettingsPlanner(task, application, context).Plan();
}

}  // namespace tronc
