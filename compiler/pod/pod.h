// The Pod that Tron would launch for a task. The other Kubernetes targets are built around it.
#pragma once

#include <optional>
#include <string>

#include "compiler/plan/task.h"

namespace tronc {

// One run of a job: all that can make two compilations of one config differ.
struct Run {
  int64_t number = 0;
  absl::Time time;
  std::string suffix;
  std::string kube_namespace;
  std::string stamp;  // If it was chosen by date: its time on the job's clock, as 20260301-0430.
  std::optional<absl::Time> last_success;
  string_view job_status = "UNKNOWN";  // What the cleanup action is told.
};

// The minutes since 1970, as in the name of a CronJob's Job.
inline int64_t RunNumberAt(absl::Time time) { return absl::ToUnixSeconds(time) / 60; }

// A DNS label for a run that has a stamp. Only the id is cut, so no two runs of it share a name.
std::string StampedName(string_view id, const Run& run, size_t longest);

// With its patches.
Node BuildPod(const Task& task, const Run& run, Arena& arena, Findings& findings);
// The same with what `fill` gives for each variable, for a controller to fill in later.
Node BuildOpenPod(const Task& task, const Run& run, Fill fill, Arena& arena);
// The container that is `main` here has its own name in what is written.
Node WithContainerName(const Node& pod, const Task& task, Arena& arena);

inline bool IsMainContainer(const Node& container) { return container["name"].text() == "main"; }
// A patch may put other containers before it. Absent if there is none.
inline const Node& MainContainer(const Node& pod) {
  for (const Node& container : pod["spec"]["containers"].items()) {
    if (IsMainContainer(container)) return container;
  }
  return kAbsent;
}

// The pod, with that in place of its main container.
Node WithMainContainer(const Node& pod, const Node& container, Arena& arena);

// The text of one piece of a command.
std::string RenderPart(const CommandPart& part, const Task& task, const Run& run);

// The parts of BuildPod that have files of their own.
struct PodVolumes {
  Node mounts;
  Node volumes;
};
PodVolumes BuildVolumes(const Task& task, Arena& arena, Findings& findings);
Node BuildNodeSelector(const Placement& placement, Arena& arena);
Node BuildAffinity(const Placement& placement, Arena& arena);
Node BuildSpread(const Task& task, Arena& arena);
// What pods are spread among: the pods of Tron in the same pool.
Node SpreadLabels(const Task& task, Arena& arena);
// What every container gives up, unless it adds it back. In PaaSTA's order.
std::span<const Node> DroppedCapabilities();

// The line that caused the value at this path of a pod, for `--annotate`.
std::string DescribeOrigin(string_view path, const Node& value);

}  // namespace tronc
