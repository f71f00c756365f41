// What must hold for any tree, which is given in `Inputs::files`. Each function describes the first
// breach that it finds, and returns nothing if there is none.
#pragma once

#include <optional>
#include <string>

#include "tronc/tronc.h"

namespace tronc {

// Suppressing one rule, by a comment or in `[rules]`, never removes a finding of another.
// If the tree's `.tronc.ini` has a `[rules]` section, that must be its last.
std::string FindHiddenFault(const Inputs& tree);

// Nor does the suppressed fault itself: `faulty` is `tree` with faults of that rule, all
// suppressed.
std::string FindFaultHiddenBy(const std::string& rule, const Inputs& tree, const Inputs& faulty);

// If the tree has images and `validate --emit T` passes, so does `compile --emit T`.
std::string FindLateRefusal(const Inputs& tree);

// Validating a changed file reports every new fault that validating the tree does.
// With no `text`, the change deletes the file.
std::string FindMissedFault(const Inputs& tree, const std::string& path,
                            const std::optional<std::string>& text);

// Calls on one `Project` give what each would give on a fresh one.
std::string FindStaleAnswer(const Inputs& tree);

}  // namespace tronc
