#pragma once

// A diagnostic's subjects, and the start of its message that names them.

#include <span>
#include <string>
#include <vector>

#include "tronc/diagnostic.h"

namespace tronc {

std::vector<std::string> IdsOf(std::span<const Subject> subjects);

// "ads.report.run (and 2 more) ", for a message that lacks its subject.
std::string NameSubjects(std::span<const Subject> subjects);

// Sorts them by id and drops repeats. A message that named the earlier ones names these.
void SetSubjects(const std::vector<Subject>& subjects, Diagnostic& diagnostic);

}  // namespace tronc
