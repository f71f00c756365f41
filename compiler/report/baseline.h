#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "schema/base/rule.h"
#include "schema/base/source.h"
#include "schema/io/file_system.h"
#include "tronc/diagnostic.h"

namespace tronc {

// The faults that a repository has accepted for now. It holds no line numbers.
class Baseline {
 public:
  struct Fault {
    std::string rule;
    std::vector<std::string> subjects;
    std::string tree_path;
    std::string key_path;
    std::string message;      // For people. Version 1 has no paths, and is matched by this.
    std::string fingerprint;  // Only from version 1.
  };
  // Whether a run checked this one of the fault's subjects, which is "" if it has none.
  using Covers = absl::FunctionRef<bool(const Fault&, string_view subject)>;

  static absl::StatusOr<Baseline> Read(const FileSystem& files, const std::string& path);
  static Baseline Of(const std::vector<Diagnostic>& diagnostics);

  // Removes the diagnostics that it lists, or those of their subjects that it lists, and the faults
  // that accept them. Returns how many diagnostics are gone. One that is `barred` stays.
  using Test = absl::FunctionRef<bool(const Diagnostic&)>;
  size_t Spend(std::vector<Diagnostic>& diagnostics, Test barred = HidesFile);

  // A file that was not read may come to hold anything, so no baseline accepts such a fault.
  static bool HidesFile(const Diagnostic& diagnostic);
  // Takes on what `older` accepts for the subjects that were not checked.
  void KeepUnchecked(const Baseline& older, Covers covers);

  const std::vector<Fault>& faults() const { return faults_; }
  std::string ToJson() const;

 private:
  std::vector<Fault> faults_;
};

}  // namespace tronc
