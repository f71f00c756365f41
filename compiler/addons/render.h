#pragma once

#include "compiler/driver/cluster_context.h"

namespace tronc {

std::vector<std::string> AddonNames();

// Renders the named add-ons, or every one that is switched on.
Result RenderAddons(const ClusterContext& context, const std::vector<std::string>& names,
                    Format format);

}  // namespace tronc
