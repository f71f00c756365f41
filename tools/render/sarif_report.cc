// SARIF 2.1.0, which code scanning reads.
#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "schema/base/flag_sources.h"
#include "schema/base/rule.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "tools/render/diagnostics.h"
#include "tools/render/json_values.h"
#include "tools/render/rule_pages.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

// GitHub refuses a whole upload that has more in one run.
constexpr size_t kMostSarifResults = 25'000;

std::string FileUri(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain = absl::ascii_isalnum(c) || absl::StrContains("/-._~", static_cast<char>(c));
    uri += plain ? std::string(1, static_cast<char>(c)) : absl::StrFormat("%%%02X", c);
  }
  return uri;
}

// Square brackets would make a link, and braces a placeholder (sections 3.11.5 and 3.11.6).
Node SarifMessage(string_view text, Arena& arena) {
  return arena.Map({{"text", arena.Text(absl::StrReplaceAll(
                                 text, {{"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}}))}});
}

// Code scanning refuses a whole upload if one result has no file.
bool HasFile(const Location& place) { return !place.file.empty() && !IsFromSet(place.file); }

Node SarifLocation(const Location& place, Arena& arena) {
  const Node file = arena.Map({{"uri", arena.Text(FileUri(place.file))}});
  const Node region = arena.Map({{"startLine", place.line},
                                 {"startColumn", place.column},
                                 {"endColumn", place.column + place.length}});
  return arena.Map(
      {{"physicalLocation", arena.Map({{"artifactLocation", file}, {"region", region}})}});
}

Node SarifFixes(const Diagnostic& diagnostic, Arena& arena) {
  if (!diagnostic.fix) return {};
  const Location& place = diagnostic.location;
  const Node region = arena.Map({{"startLine", place.line},
                                 {"startColumn", place.column},
                                 {"endLine", place.end_line},
                                 {"endColumn", place.end_column}});
  const Node replacement =
      arena.Map({{"deletedRegion", region},
                 {"insertedContent", arena.Map({{"text", diagnostic.fix->text}})}});
  const Node change =
      arena.Map({{"artifactLocation", arena.Map({{"uri", arena.Text(FileUri(place.file))}})},
                 {"replacements", arena.List({replacement})}});
  return arena.List(
      {arena.Map({{"description", SarifMessage("Write " + diagnostic.fix->text, arena)},
                  {"artifactChanges", arena.List({change})}})});
}

Node SarifResult(const Diagnostic& diagnostic, size_t rule_index, Arena& arena) {
  int id = 0;
  const Node related = arena.ListOf(diagnostic.related, [&](const Location& place) {
    if (!HasFile(place)) return Node();
    return arena.With(SarifLocation(place, arena),
                      {{"id", id++}, {"message", SarifMessage(place.label, arena)}});
  });
  const Location& place = diagnostic.location;
  const std::string subject =
      diagnostic.subjects.empty() ? "" : ":" + diagnostic.subjects.front().Id();
  return arena.Map({{"ruleId", diagnostic.rule},
                    {"ruleIndex", CountNode(rule_index)},
                    {"level", SeverityName(diagnostic.severity)},
                    {"message", SarifMessage(FullMessage(diagnostic), arena)},
                    {"locations", arena.List({SarifLocation(place, arena)})},
                    {"relatedLocations", related.UnlessEmpty()},
                    {"fixes", SarifFixes(diagnostic, arena)},
                    {"partialFingerprints",
                     arena.Map({{"tronc/v1", arena.Text(diagnostic.fingerprint, subject)}})}});
}

Node SarifRule(const std::string& id, Arena& arena) {
  return arena.Map({{"id", id},
                    {"shortDescription", arena.Map({{"text", arena.Text(RuleSummary(id))}})},
                    {"help", arena.Map({{"text", arena.Text(RulePage(id))}})}});
}

// All of them in their order if they fit, and otherwise errors first.
std::vector<const Diagnostic*> ChooseSarifResults(std::span<const Diagnostic> diagnostics) {
  std::vector<const Diagnostic*> chosen;
  chosen.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics) {
    if (HasFile(diagnostic.location)) chosen.push_back(&diagnostic);
  }
  if (chosen.size() <= kMostSarifResults) return chosen;
  std::stable_partition(chosen.begin(), chosen.end(),
                        [](const Diagnostic* one) { return one->severity == Severity::kError; });
  chosen.resize(kMostSarifResults);
  return chosen;
}

// What is no result: the diagnostics that have no file, and how many more there was no room for.
Node SarifInvocations(std::span<const Diagnostic> diagnostics, size_t results, Arena& arena) {
  std::vector<Node> notices;
  for (const Diagnostic& one : diagnostics) {
    if (HasFile(one.location)) continue;
    const std::string& flag = one.location.file;
    const std::string text =
        absl::StrCat(Printable(flag), flag.empty() ? "" : ": ", FullMessage(one));
    notices.push_back(arena.Map({{"level", SeverityName(one.severity)},
                                 {"descriptor", arena.Map({{"id", one.rule}})},
                                 {"message", SarifMessage(text, arena)}}));
  }
  if (const size_t left_out = diagnostics.size() - results - notices.size(); left_out > 0) {
    const std::string text =
        absl::StrCat("Left out ", Count(left_out, "result"), ", because GitHub takes at most ",
                     kMostSarifResults, ". --format json has them all.");
    notices.push_back(arena.Map({{"level", "warning"}, {"message", SarifMessage(text, arena)}}));
  }
  if (notices.empty()) return {};
  return arena.List({arena.Map(
      {{"executionSuccessful", true}, {"toolExecutionNotifications", arena.List(notices)}})});
}

}  // namespace

std::string SarifReport(const DiagnosticReport& report) {
  Arena arena;
  std::vector<Node> rules;
  std::map<string_view, size_t> indexes;
  const Node results =
      arena.ListOf(ChooseSarifResults(report.diagnostics), [&](const Diagnostic* diagnostic) {
        const auto [index, is_new] = indexes.try_emplace(diagnostic->rule, rules.size());
        if (is_new) rules.push_back(SarifRule(diagnostic->rule, arena));
        return SarifResult(*diagnostic, index->second, arena);
      });
  const Node driver =
      arena.Map({{"name", "tronc"}, {"version", Version()}, {"rules", Node::List(rules)}});
  const Node run =
      arena.Map({{"tool", arena.Map({{"driver", driver}})},
                 {"invocations", SarifInvocations(report.diagnostics, results.size(), arena)},
                 {"columnKind", "unicodeCodePoints"},
                 {"results", results}});
  std::string text;
  AppendJson(arena.Map({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                        {"version", "2.1.0"},
                        {"runs", arena.List({run})}}),
             text);
  return text + "\n";
}

}  // namespace tronc
