// What an action's pods hold while it runs, and how much of that there is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/driver/cluster_context.h"
#include "compiler/graph/job_graph.h"
#include "compiler/targets/target.h"

namespace tronc {

// Thousandths of a core, of a MiB or of a device. Whole numbers, so that sums do not drift.
using Amount = int64_t;

// "12", or "1.5Gi".
std::string DescribeLoad(string_view resource, Amount amount);
// With as many digits as it takes to tell it from `other`: "42.31Gi" beside "42.26Gi".
std::string DescribeLoad(string_view resource, Amount amount, Amount other);

// Before the name of a queue among the quotas, whose own names have no capitals.
inline constexpr string_view kQueuePrefix = "ClusterQueue/";

// A resource of a pool or a queue, or a line of a ResourceQuota.
struct Supply {
  enum class Kind : uint8_t { kPool, kQuota };

  Kind kind = Kind::kPool;
  std::string owner;     // Empty for the pods that name no pool.
  std::string resource;  // "cpu", or in a quota "requests.cpu".

  auto operator<=>(const Supply&) const = default;
};

struct Capacity {
  enum class Source : uint8_t { kNodePools, kNodes, kQuota };

  Amount amount = 0;
  Source source = Source::kNodePools;
  Origin origin;
};

struct Load {
  Supply supply;
  Amount amount = 0;
};

struct Workload {
  std::string pool;         // Empty if its pod names none.
  std::vector<Load> loads;  // One for each supply that it draws on. Executors count at their most.
};

// Those of one file, by the action's id.
using FileWorkloads = absl::flat_hash_map<std::string, Workload>;

void AddWorkloads(std::span<const CompiledJob> jobs, const ClusterContext& context,
                  FileWorkloads& workloads);

// By the action's index in the graph. `chosen` are the files of its cluster.
std::vector<Workload> TakeWorkloads(const JobGraph& graph, std::span<const size_t> chosen,
                                    std::span<FileWorkloads> files);

// Nothing, unless the snapshot shows a limit.
std::optional<Capacity> CapacityOf(const Supply& supply, const ClusterContext& context);

}  // namespace tronc
