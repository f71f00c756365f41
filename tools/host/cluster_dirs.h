#pragma once

#include <set>
#include <string>

namespace tronc {

// The clusters that tronc has written files for, in the directories that `pattern` names with
// `{cluster}`.
std::set<std::string> FindWrittenClusters(const std::string& pattern);

}  // namespace tronc
