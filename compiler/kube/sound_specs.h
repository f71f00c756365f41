#pragma once

#include <mutex>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "compiler/kube/api_rules.h"

namespace tronc {

// The specs in which CheckPod has found no fault. A tree's pods differ in their names, variables
// and commands far more often than in the rest, which is then checked once. For any threads.
class SoundSpecs {
 public:
  // Reports what CheckPod would.
  void Check(const Node& pod, Refusals& refusals);

 private:
  bool Contains(const std::string& key);

  std::mutex mutex_;
  absl::flat_hash_set<std::string> keys_;
};

}  // namespace tronc
