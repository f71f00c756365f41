// A Diff, gathered into the groups that every report shows. It points into the Diff.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "compiler/diff/causes.h"

namespace tronc {

// Those that the report sorts its moved actions or its leaving jobs into.
std::array<Readiness, 3> ReadinessesOf(const Diff& diff);

struct DiffSummary {
  struct ChangeGroup {
    const Change* change;
    Actions actions;
  };
  struct FaultGroup {
    const Diagnostic* fault;
    Actions actions;
  };
  // How many of a pool's actions can reach a zone.
  struct Reach {
    size_t before = 0;
    size_t after = 0;
  };

  Actions added;
  Actions removed;
  size_t changed = 0;
  size_t unchanged = 0;
  size_t regressions = 0;

  std::vector<DiffCause> causes;
  std::vector<FaultGroup> fixed_faults;
  std::vector<ChangeGroup> changes;  // The widest first, and none that repeats another.
  std::map<std::string, Actions> tsc_effects;
  Actions left_with_one_zone;
  size_t unchecked_images = 0;         // Counts the moved actions that have one.
  std::map<Readiness, Actions> moved;  // One action stands for each job that leaves.
  std::map<std::string, std::map<std::string, Reach>> zones;  // By pool, then by zone.

  size_t CountMoved(Readiness readiness) const {
    return moved.contains(readiness) ? moved.at(readiness).size() : 0;
  }
  bool differs() const { return !added.empty() || !removed.empty() || changed > 0; }
};

DiffSummary Summarize(const Diff& diff);

// One side of a change as compact JSON, or nothing if it is absent.
std::string ValueText(const Node& value);

}  // namespace tronc
