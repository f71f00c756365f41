#pragma once

// The kustomization.yaml of --out-dir.

#include <optional>
#include <set>
#include <string>

namespace tronc {

inline constexpr const char* kKustomization = "kustomization.yaml";

// The files that the one in this directory lists, whoever wrote it.
std::set<std::string> ReadKustomization(const std::string& directory);

// With its stamp.
std::string KustomizationText(const std::set<std::string>& names);

// What Kustomize must be told of Argo's kinds, if those files need it. The name has no ending, so
// that `kubectl apply -f` passes it over.
inline constexpr const char* kNameReferences = ".tronc-references";
std::optional<std::string> NameReferencesText(const std::set<std::string>& names);

}  // namespace tronc
