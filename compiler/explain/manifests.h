// Kubernetes manifests from anywhere, held to the API server's rules and matched to nodes.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/driver/project_state.h"
#include "compiler/fit/fit.h"

namespace tronc {

struct Manifest {
  Node object;  // Without the values of a wrong type.
  std::string kind;
  std::string name;    // Or else the generateName.
  bool valid = false;  // The API server would accept it, whatever the user suppresses.

  Subject subject;  // "Pod/web".
};

// Reads and checks every object in the files, in order. "-" is standard input. Fails if a file is
// missing, or if there is neither an object nor a fault that explains why not.
absl::StatusOr<std::vector<Manifest>> ReadManifests(std::span<const std::string> paths,
                                                    const FileSystem& files, Sources& sources,
                                                    Arena& arena, Findings& findings);

struct CheckedObject {
  std::string kind;
  std::string name;
  bool valid = false;
  bool has_pod = false;
  bool wholly_checked = true;      // If not, `valid` says only that no fault was found.
  std::shared_ptr<const Fit> fit;  // Null unless it has a pod that can reach the scheduler.

  Verdict verdict() const { return fit ? fit->verdict : Verdict::kImpossible; }
};

struct ManifestCheck {
  std::shared_ptr<const ClusterContext> context;  // Each Fit refers to its snapshot.
  std::vector<CheckedObject> objects;
  Report report;

  // Sorted.
  std::vector<std::string> NodesOf(const CheckedObject& object) const;
};

absl::StatusOr<ManifestCheck> CheckManifests(const ProjectState& project,
                                             const CheckOptions& options);

}  // namespace tronc
