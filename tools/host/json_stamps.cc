#include "tools/host/json_stamps.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "schema/io/file_system.h"
#include "schema/io/limits.h"

namespace tronc {

JsonStamps::JsonStamps(const std::string& directory) {
  const std::string text =
      Disk().Read(JoinPath(directory, kFile), kManifestLimits.bytes).value_or("");
  for (const string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty()))
    stamps_.insert(
        std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits('\t', 1))));
}

std::string JsonStamps::Of(const std::string& name) const {
  const auto found = stamps_.find(name);
  return found != stamps_.end() ? found->second + "\n" : "";
}

void JsonStamps::Set(const std::string& name, string_view stamp) {
  stamps_[name] = std::string(stamp);
  changed_ = true;
}

void JsonStamps::Remove(const std::string& name) { changed_ = stamps_.erase(name) > 0 || changed_; }

std::string JsonStamps::Text() const {
  std::string text;
  for (const auto& [name, stamp] : stamps_) absl::StrAppend(&text, name, "\t", stamp, "\n");
  return text;
}

}  // namespace tronc
