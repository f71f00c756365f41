#pragma once

#include <span>
#include <string>

#include "schema/base/arena.h"

namespace tronc {

// A tron file of these jobs. What most of them have in common stands once, under an anchor.
std::string TronFileText(std::span<const Entry> jobs);

}  // namespace tronc
