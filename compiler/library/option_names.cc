#include "compiler/library/option_names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/string_view.h"

namespace tronc {
namespace {

using absl::string_view;

constexpr auto kOptionNames = std::to_array<std::pair<string_view, string_view>>({
    {"--soa-dir", "inputs.soa_dir"},
    {"--cluster", "inputs.cluster"},
    {"--set", "inputs.overrides"},
    {"--state", "inputs.node_files"},
    {"--spark-config", "inputs.spark_config"},
    {"--images", "inputs.images"},
    {"--emit", "options.target"},
    {"--annotate", "options.annotate"},
    {"--image", "options.image"},
    {"--namespace", "options.kube_namespace"},
    {"--run-num", "options.run_number"},
    {"--run-time", "options.run_time"},
    {"--run-suffix", "options.run_suffix"},
    {"--runs", "options.runs"},
    {"--start-at", "options.start_at"},
    {"--service-accounts", "options.service_accounts"},
    {"--var", "options.variables"},
    {"--warn", "options.warn"},
    {"--with", "options.with"},
    {"--write-baseline", "options.rewrite_baseline"},
});

// The length of the quotation or the word that starts the text.
size_t LengthOfPiece(string_view text) {
  if (text[0] == '"') {
    size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  return std::clamp<size_t>(text.find_first_of(" \",;:"), 1, text.size());
}

void NameOptionsIn(std::string& text) {
  std::string named;
  for (string_view rest = text; !rest.empty();) {
    const string_view piece = rest.substr(0, LengthOfPiece(rest));
    rest.remove_prefix(piece.size());
    const auto* option =
        std::ranges::find(kOptionNames, piece, [](const auto& one) { return one.first; });
    named += std::string(option != kOptionNames.end() ? option->second : piece);
  }
  text = std::move(named);
}

// A value that was given as an option has the flag for its file.
void NameOptionsAt(Location& place) {
  if (place.file.starts_with("--")) NameOptionsIn(place.file);
  NameOptionsIn(place.label);
}

}  // namespace

void NameOptions(Result& result) {
  NameOptionsIn(result.failure);
  for (Diagnostic& diagnostic : result.diagnostics) {
    NameOptionsIn(diagnostic.message);
    NameOptionsAt(diagnostic.location);
    std::ranges::for_each(diagnostic.related, NameOptionsAt);
    std::ranges::for_each(diagnostic.help, NameOptionsIn);
  }
  for (Summary::Skipped& skipped : result.summary.skipped) NameOptionsIn(skipped.why);
  for (Reach& reach : result.reaches) std::ranges::for_each(reach.doubts, NameOptionsIn);
}

}  // namespace tronc
