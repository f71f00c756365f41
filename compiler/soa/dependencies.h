#pragma once

#include "absl/functional/function_ref.h"
#include "compiler/soa/service.h"

namespace tronc {

// Reports a `requires` that names no action of the job, or that closes a cycle.
void CheckDependencies(const Job& job, Findings& findings);

// Sets the `dependants` of each action.
void LinkDependants(Job& job);

// Visits what requires the action, and then what requires each one for which `visit` returns true.
void VisitDependants(const Job& job, const Action& action,
                     absl::FunctionRef<bool(const Action&)> visit);

}  // namespace tronc
