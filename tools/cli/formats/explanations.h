#pragma once

#include <span>

#include "compiler/analysis/explain.h"

namespace tronc {

void PrintExplanationsText(std::span<const Explanation> actions, const Inventory& inventory);
void PrintExplanationsJson(std::span<const Explanation> actions, const Inventory& inventory);

}  // namespace tronc
