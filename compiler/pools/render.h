#pragma once

#include "compiler/site.h"

namespace tronc {

std::vector<std::string> AddonNames();

// Renders the named add-ons, or every one that is switched on.
Result RenderAddons(const Site& site, const std::vector<std::string>& names, Format format);

}  // namespace tronc
