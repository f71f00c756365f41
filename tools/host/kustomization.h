#pragma once

// The kustomization.yaml of --out-dir.

#include <set>
#include <string>

namespace tronc {

inline constexpr const char* kKustomization = "kustomization.yaml";

// The files that the one in this directory lists, whoever wrote it.
std::set<std::string> ReadKustomization(const std::string& directory);

// With its stamp.
std::string KustomizationText(const std::set<std::string>& names);

}  // namespace tronc
