#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "schema/base/text.h"
#include "schema/io/descriptor.h"

namespace tronc {

// Where --write-baseline writes. The new text depends on the old, so the file's directory stays
// locked from before it is read until after it is written.
class BaselineFile {
 public:
  static absl::StatusOr<BaselineFile> Open(const std::string& path);

  // As with /dev/stdout. The report must then go elsewhere.
  bool is_standard_output() const { return !lock_; }
  absl::Status Write(string_view text) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace tronc
