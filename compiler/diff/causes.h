// The faults and doubts of a Diff, gathered by what would mend them. It points into the Diff.
#pragma once

#include <string>
#include <vector>

#include "compiler/diff/diff.h"

namespace tronc {

using Actions = std::vector<const ActionDiff*>;

struct TeamCount {
  string_view team;  // May be empty.
  size_t actions = 0;
};

// The largest first.
std::vector<TeamCount> CountTeams(const Actions& actions);

struct DiffCause {
  enum class Kind : uint8_t {
    kRegression,
    kOldFault,  // It blocks a move.
    kUnknown,
    kWarning,
  };
  // A line at fault, or an action that is in doubt.
  struct Place {
    const Diagnostic* fault = nullptr;  // Null for a doubt.
    string_view detail;
    Actions actions;
  };

  Kind kind = Kind::kRegression;
  string_view rule;  // Empty for a doubt that no rule has reported.
  std::string text;
  std::string repair;
  Actions actions;
  std::vector<Place> places;
};

string_view CauseKindName(DiffCause::Kind kind);

// By kind, then the widest first. An action counts in each cause that it has.
std::vector<DiffCause> FindCauses(const Diff& diff);

}  // namespace tronc
