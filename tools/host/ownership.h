#pragma once

// Which files of --out-dir a run may replace or remove: those that tronc wrote, for what the run
// covers.

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "compiler/workspace/selection.h"
#include "tools/host/json_stamps.h"
#include "tools/host/stamp.h"
#include "tronc/tronc.h"

namespace tronc {

class Ownership {
 public:
  enum class Owner { kUser, kOtherRun, kThisRun };

  Ownership(const Result& result, const Selection& selection, const JsonStamps& json_stamps);

  // A file that cannot be read is the user's.
  Owner OwnerOf(const std::string& path) const;
  // Says why not, if the document must not take the place of what is at `path`.
  absl::Status MayReplace(const std::string& path, const Document& document) const;

 private:
  class File;

  bool IsOfThisCluster(File& file) const;
  bool Covers(File& file, const Stamp& stamp) const;

  const Result& result_;
  const JsonStamps& json_stamps_;
  std::vector<Selector> selectors_;
  std::set<string_view> scheduled_;        // The jobs that the run writes whole.
  std::set<string_view> unread_services_;  // Their jobs may only seem to be gone.
};

// Whether several jobs or actions may need this one file.
bool IsSharedFile(string_view name);

}  // namespace tronc
