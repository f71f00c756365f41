#pragma once

#include <span>

#include "absl/status/status.h"
#include "tronc/tronc.h"

namespace tronc {

struct OutDir {
  std::string path;
  bool kustomize = false;
  bool prune = false;
};

// Writes a file for each document. Pruning removes the files of earlier runs that the selection
// covers and that nobody has changed since.
absl::Status WriteOutDir(const OutDir& out, std::span<const Document> documents, Format format,
                         const Selection& selection);

}  // namespace tronc
