#pragma once

#include <map>
#include <string>

#include "absl/strings/string_view.h"

namespace tronc {

// JSON has no comments, so the stamps of a directory's JSON files are kept in one file beside them.
// Each line has a file's name, a tab, and the stamp that the file would start with.
class JsonStamps {
 public:
  static constexpr const char* kFile = ".tronc-stamps";

  explicit JsonStamps(const std::string& directory);

  // With its line break. Empty if the file has none.
  std::string Of(const std::string& name) const;
  void Set(const std::string& name, absl::string_view stamp);
  void Remove(const std::string& name);

  bool changed() const { return changed_; }
  std::string Text() const;

 private:
  std::map<std::string, std::string> stamps_;
  bool changed_ = false;
};

}  // namespace tronc
