#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "schema/base/source.h"
#include "tronc/diagnostic.h"

namespace tronc {

// The new pool of a job's action, or "" if it stays. It is asked once for each action.
using NewPool = absl::FunctionRef<std::string(string_view job, string_view action)>;

// The edits to a tron file's text that give those actions their pools, and change no other. Each
// is made at the most shared place whose users all agree.
std::vector<TextEdit> EditPools(const std::string& text, NewPool new_pool);

}  // namespace tronc
