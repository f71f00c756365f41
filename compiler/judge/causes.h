#pragma once

// What was found about a pod, in terms that many pods can share.

#include <string>
#include <tuple>
#include <vector>

#include "compiler/judge/judge.h"

namespace tronc {

struct Cause {
  Reason reason;
  string_view rule;           // The one that reports the same, if any.
  std::string detail;         // The pod's own figures, for a reader.
  std::vector<Reason> parts;  // What `reason` is about, if that is other reasons.

  auto key() const { return std::tie(reason, parts); }
  std::string Text() const { return Describe(reason, parts); }
  std::string Repair() const { return DescribeRepair(reason, parts); }
  std::string DetailOrText() const { return detail.empty() ? Text() : detail; }
};

// What is proved to keep the pods from running.
std::vector<Cause> FindMisfits(std::span<const JudgedPod> pods, const Matcher& matcher,
                               const ImageCatalog& catalog);

// All that keeps them from being sure to run. Empty if nothing does.
std::vector<Cause> FindDoubts(std::span<const JudgedPod> pods, const ImageCatalog& catalog);

}  // namespace tronc
