#include "tools/host/stamp.h"

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/workspace/discovery.h"
#include "schema/base/hash.h"

namespace tronc {
namespace {

constexpr string_view kStampStart = "# Written by tronc for ";
constexpr string_view kStampSource = " from ./";

std::string StampEnding(string_view file_name, string_view text) {
  return absl::StrCat(" (", Md5Hex(absl::StrCat(file_name, "\n", text)).substr(0, 12), ")");
}

// A service's name may have dots, but those of its jobs and actions have none, and the kind in the
// file's name says how many of them follow.
Stamp ReadVersion1(string_view file_name, string_view subject) {
  string_view service = subject;
  const bool is_tronfig = absl::StripSuffix(file_name, ".yaml") == subject;
  const int parts = is_tronfig ? 0 : absl::StartsWith(file_name, "cron") ? 1 : 2;
  for (int i = 0; i < parts; ++i) service = service.substr(0, service.rfind('.'));
  return {std::string(subject), std::string(service)};
}

}  // namespace

std::string AddStamp(const Stamp& stamp, string_view file_name, string_view text) {
  std::string about = stamp.subject;
  if (!stamp.cluster.empty())
    absl::StrAppend(&about, kStampSource, stamp.service, "/", TronFileName(stamp.cluster));
  return absl::StrCat(kStampStart, Printable(about), StampEnding(file_name, text), "\n", text);
}

std::optional<Stamp> ReadStamp(string_view file_name, string_view text) {
  if (!absl::ConsumePrefix(&text, kStampStart)) return std::nullopt;
  const std::string written = absl::StrReplaceAll(text, {{"\r\n", "\n"}});
  auto [about, body] =
      std::pair<string_view, string_view>(absl::StrSplit(written, absl::MaxSplits('\n', 1)));
  if (!absl::ConsumeSuffix(&about, StampEnding(file_name, body))) return std::nullopt;

  const auto [subject, source] =
      std::pair<string_view, string_view>(absl::StrSplit(about, kStampSource));
  if (source.empty()) return ReadVersion1(file_name, subject);
  const auto [service, file] = std::pair<string_view, string_view>(absl::StrSplit(source, '/'));
  return Stamp{std::string(subject), std::string(service),
               std::string(ClusterOfFile(file).value_or(""))};
}

}  // namespace tronc
