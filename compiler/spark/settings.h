#pragma once

#include <vector>

#include "compiler/spark/driver.h"

namespace tronc {

inline constexpr string_view kSparkCredentialsProvider =
    "com.amazonaws.auth.WebIdentityTokenCredentialsProvider";
inline constexpr string_view kProviderSetting = "spark.hadoop.fs.s3a.aws.credentials.provider";
inline constexpr string_view kSparkMetricsPath = "/metrics/prometheus";
inline constexpr string_view kDriverPodVariable = "SPARK_DRIVER_POD_NAME";

// What both the settings and the driver's pod are made from.
struct SparkApplication {
  Node base_name;
  Node cluster;  // Where the executors run.
  Node server;   // Has no value if the system config names none.
  Node image;
  Node executor_namespace;
  std::vector<HostVolume> volumes;  // The executors'.
  bool owns_executors = false;      // Kubernetes deletes them with the driver's pod.
};

SparkApplication DescribeApplication(const Task& task, const SparkContext& context);

// The value of Task::spark_settings.
Node PlanSparkSettings(const Task& task, const SparkApplication& application,
                       const SparkContext& context);

}  // namespace tronc
