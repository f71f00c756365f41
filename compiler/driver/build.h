// Takes one tron file through every stage.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/checks/checks.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/driver/runs.h"
#include "compiler/soa/resolve.h"
#include "compiler/targets/target.h"

namespace tronc {

// What a run is for, which decides the stages that it needs.
struct Goal {
  const Target* target = nullptr;  // Null: pods, for the checks alone.
  ImageNeed images = ImageNeed::kNone;
  bool checks_policy = false;
  bool service_accounts = false;
  Run run{.suffix = "000000"};
  bool own_namespace = false;  // That of `run` was chosen for this cluster alone.
  std::vector<Entry> context;  // Variables for commands, beside MASTER's.
  std::vector<Rule> warn;
  bool show_secrets = false;
  std::string image;
  std::vector<PoolMove> moves;
  const Backfill* backfill =
      nullptr;  // If set, chooses each job's runs, with `run` as their model.
  std::string start_at;
  // The caller can take a large file a few jobs at a time, so that it is never all in memory.
  bool in_parts = false;

  bool for_tron() const { return target == nullptr || target->for_tron; }
};

// Everything in it but the findings lives in its arenas.
struct Build {
  Arena arena{size_t{16} << 10};
  std::string path;
  Findings findings;
  Service service;
  RunTally tally;
  // The rest is of the present part of the file, which is nearly always all of it.
  std::unique_ptr<Arena> part_arena;
  std::vector<CompiledJob> jobs;
  // With a backfill, those of each of `jobs`. Pods and objects point into their strings.
  std::vector<std::vector<Run>> runs;
  std::vector<Object> objects;
  bool last_part = false;
};

// Leaves the last part in `build`. `take_part` gets each earlier one; without it there are none.
void BuildService(const ClusterContext& context, const Goal& goal, ServiceFiles& files,
                  const TronFile& file, const FileSelection& selection, Build& build,
                  const std::function<void()>& take_part);

}  // namespace tronc
