// `tronc init`: the files of a new tree.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/report/report.h"
#include "schema/io/file_system.h"

namespace tronc {

struct NewTree {
  std::map<std::string, std::string> files;  // By path in the tree. None unless the report passed.
  std::string pool_label;                    // Empty if no pool was found.
  std::vector<std::string> pools;
  std::vector<std::string> outside_pools;  // The Nodes without that label.
  bool job_fits = true;                    // False if no pool can run the example job.
  Report report;                           // Of the snapshot.
};

// Reads nothing but `node_files`, and writes nothing.
absl::StatusOr<NewTree> PlanNewTree(const FileSystem& files,
                                    std::span<const std::string> node_files);

}  // namespace tronc
