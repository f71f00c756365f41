// What an action's pods hold while it runs, and how much of that there is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/cluster_context.h"
#include "compiler/targets/target.h"

namespace tronc {

// Thousandths of a core, of a MiB or of a device. Whole numbers, so that sums do not drift.
using Amount = int64_t;

// "12", or "1.5Gi".
std::string DescribeLoad(string_view resource, Amount amount);

// A resource of a pool, or a line of a ResourceQuota.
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

// Empty if the pod names none.
string_view PoolOf(const CompiledAction& action, const ClusterContext& context);

// A load for each supply that the action draws on. Executors count at their most.
std::vector<Load> LoadsOf(const CompiledAction& action, const ClusterContext& context);

// Nothing, unless the snapshot shows a limit.
std::optional<Capacity> CapacityOf(const Supply& supply, const ClusterContext& context);

}  // namespace tronc
