#pragma once

#include <span>

#include "compiler/explain/explain.h"
#include "compiler/explain/pending.h"

namespace tronc {

void PrintExplanationsText(std::span<const Explanation> actions, const ClusterSnapshot& snapshot);
void PrintExplanationsJson(std::span<const Explanation> actions, const ClusterSnapshot& snapshot);
void PrintWorkloadsText(std::span<const WorkloadExplanation> workloads,
                        const ClusterSnapshot& snapshot);
void PrintWorkloadsJson(std::span<const WorkloadExplanation> workloads,
                        const ClusterSnapshot& snapshot);

}  // namespace tronc
