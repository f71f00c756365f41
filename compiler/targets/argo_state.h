// What Tron remembers between runs is kept in ConfigMaps: one for each event, and one for a job's
// last success. Steps of Argo's kind `resource` read and write them, and need no image.
#pragma once

#include <vector>

#include "compiler/graph/event_name.h"
#include "compiler/targets/argo_values.h"

namespace tronc {

// The tasks of one workflow that touch the state, and the templates behind them.
class StateSteps {
 public:
  StateSteps(const CompiledJob& job, RunValues& values, const Emission& emission)
      : job_(job), values_(values), emission_(emission) {}

  // Each is a task of a DAG, without its name and what it depends on. Absent if there is nothing to
  // do. They are apart from the action, so that waiting holds none of its resources, and a failure
  // to publish never repeats it.
  Node Await(const Task& task);
  Node Publish(const Task& task);
  Node RecordSuccess();

  // For the tasks that were asked for. Each `podSpecPatch` is still a map.
  std::vector<Node> Templates() const;
  // The objects that they need beside the workflow.
  void EmitSupport() const;

 private:
  Node EventTask(string_view step, std::span<const EventName> events, const Node& written,
                 const Node& timeout);

  const CompiledJob& job_;
  RunValues& values_;
  const Emission& emission_;
  bool awaits_ = false;
  bool publishes_ = false;
  bool records_ = false;
};

// The ConfigMap that says when the job last succeeded, if it asks that and the run says so.
void EmitLastSuccess(const CompiledJob& job, const Emission& emission);

}  // namespace tronc
