#pragma once

// Takes one tron file through every stage.

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/driver/runs.h"
#include "compiler/soa/resolve.h"
#include "compiler/targets/target.h"

namespace tronc {

class ProjectState;

// What a run is for, which decides the stages that it needs.
struct Goal {
  enum class Output : uint8_t {
    kNone,
    kPromised,  // A pass has to mean that it could be written.
    kWritten,
  };

  // What launches the jobs. Null: what the settings say, or else Tron if MASTER.yaml says so.
  const Target* target = nullptr;
  Output output = Output::kNone;
  Stages stages;
  bool checks_policy = false;
  bool whole_graph = false;              // The graph has every job, and not only those with events.
  bool with_followers = false;           // See TriggerOptions.
  bool whole_tree_graph = false;         // The graph has the services that are not selected, too.
  const ProjectState* before = nullptr;  // In a diff, it tells which services were removed.
  bool service_accounts = false;
  Run run{.suffix = "000000"};
  bool own_namespace = false;    // That of `run` was chosen for this cluster alone.
  std::vector<Entry> variables;  // For commands, beside MASTER's.
  Node overrides;                // The last layer of each selected action.
  std::vector<Rule> warn;
  bool show_secrets = false;
  std::string image;
  std::vector<Entry> images;  // From a name to what replaces it.
  std::vector<PoolMove> moves;
  // If set, chooses each job's runs, with `run` as their model.
  const Backfill* backfill = nullptr;
  std::string start_at;
  // The caller can take a large file a few jobs at a time, so that it is never all in memory.
  bool in_parts = false;

  bool for_tron() const { return target == nullptr || target->for_tron; }
};

inline absl::Time TimeOrNow(const std::optional<std::chrono::sys_seconds>& time) {
  return time ? absl::FromUnixSeconds(time->time_since_epoch().count()) : absl::Now();
}

// Everything in it but the findings lives in its arenas.
struct Build {
  Build(const ClusterContext& of_cluster, const Goal& of_run) : context(of_cluster), goal(of_run) {}

  const ClusterContext& context;
  const Goal& goal;
  Arena arena{size_t{16} << 10};
  Findings findings;
  Service service;
  std::vector<string_view> closed_pools;  // See Circumstances.
  RunTally tally;

  // The rest is of the present part of the file, which is nearly always all of it.
  std::unique_ptr<Arena> part_arena;
  std::vector<CompiledJob> jobs;
  // With a backfill, those of each of `jobs`. Pods and objects point into their strings.
  std::vector<std::vector<Run>> runs;
  std::deque<Run> own_runs;  // Of the jobs that have their own namespace.
  std::vector<Object> objects;
  bool last_part = false;
  // The index of the file in the pipeline's twin, if this build stands for that one too.
  std::optional<size_t> twin;
};

// The first stage, which leaves `build.service`.
void ReadService(ServiceFiles& files, const TronFile& file, const FileSelection& selection,
                 Build& build);

// The rest. Leaves the last part in `build`. `take_part` gets each earlier one; without it there
// are none.
void BuildService(ServiceFiles& files, const TronFile& file, Build& build,
                  const std::function<void()>& take_part);

// action_pods.cc: judges the pods that the launcher will really create for the action's own.
std::vector<JudgedPod> JudgeActionPods(const CompiledAction& action, const Target& launcher,
                                       Build& build);

}  // namespace tronc
