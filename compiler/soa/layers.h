// Under the `kubernetes` profile a job is said once, in layers: the system config's `defaults`,
// `tron.yaml`, `tron-<cluster>.yaml`, and then each action over its job. Values keep their origins.
#pragma once

#include "schema/base/arena.h"

namespace tronc {

// The jobs of `over` laid over those of `under`, key by key. A list is replaced, and null removes.
Node OverlayJobs(const Node& under, const Node& over, Arena& arena);

// The action with `--with` over it, in either profile. A size goes into its `resources`, if it has
// them.
Node OverrideAction(const Node& action, const Node& overrides, Arena& arena);

// The job with the defaults under it, and with `actions`, each of which has all its keys.
Node ExpandJob(const Node& name, const Node& job, const Node& defaults, Arena& arena);

}  // namespace tronc
