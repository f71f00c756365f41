// Where a job or a task uses what some target cannot express.
#pragma once

#include <vector>

#include "compiler/plan/task.h"

namespace tronc {

struct FeatureUse {
  Feature feature;
  Origin origin;
  string_view what;  // Completes "cannot express ...".
};

std::vector<FeatureUse> FindFeatureUses(const Service& service, const Job& job);
std::vector<FeatureUse> FindFeatureUses(const Task& task);

}  // namespace tronc
