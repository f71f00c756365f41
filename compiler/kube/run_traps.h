// What the API server accepts, and then never starts, never ends, or does not heed.
#pragma once

#include "schema/base/finding.h"
#include "schema/base/node.h"

namespace tronc {

// `only_warn` is for a pod that tronc did not write.
void CheckStartTraps(const Node& spec, Findings& findings, bool only_warn);
// For a pod that is meant to end.
void CheckSidecarsEnd(const Node& spec, Findings& findings);
// These take a Job or a CronJob. The second includes the first.
void CheckPodDeadline(const Node& object, Findings& findings);
void CheckJobTraps(const Node& object, Findings& findings);

}  // namespace tronc
