// A Spark action's pod is its driver. These two steps are all that the pipeline knows of that.
#pragma once

#include "compiler/plan/task.h"

namespace tronc {

// Who takes the driver. Tron gets it as PaaSTA writes it, mistakes included.
enum class SparkReader : uint8_t { kChecks, kTron, kTronsPod, kKubernetes };

struct SparkContext : PlanContext {
  string_view kube_namespace;  // The driver's.
  SparkReader reader = SparkReader::kChecks;

  // Whether it keeps PaaSTA's time limit and credentials, whatever the action says.
  bool is_paastas() const {
    return system.spark.has_site_file && !system.plain() && reader != SparkReader::kKubernetes;
  }
  bool follows_paasta() const { return is_paastas() && reader != SparkReader::kTronsPod; }
  // For a fault that PaaSTA passes, and that stops the driver.
  Rule BrokenRule() const { return follows_paasta() ? Rule::kTronCannotRun : Rule::kCannotStart; }
};

// Gives each selected Spark action the size and the account of its driver, before it is planned.
void ResolveSparkDrivers(Service& service, const SystemConfig& system, Findings& findings);

// Turns the planned task of a Spark action into its driver.
void PlanSparkDriver(Task& task, const SparkContext& context);

}  // namespace tronc
