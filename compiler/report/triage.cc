#include "compiler/report/triage.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "compiler/report/key_paths.h"
#include "compiler/report/location.h"
#include "compiler/report/secrets.h"
#include "compiler/report/subjects.h"
#include "schema/base/flag_sources.h"
#include "schema/base/hash.h"
#include "schema/base/parallel.h"

namespace tronc {
namespace {

string_view PathOf(Origin origin) { return origin ? origin.file->path() : string_view(); }

// `paths` are those of the finding's file, once some finding there has needed them.
std::string KeyPathOf(const Finding& finding, std::optional<KeyPaths>& paths) {
  const Origin origin = finding.place.origin;
  if (origin.offset == 0 && origin.length == 0) return "";
  if (finding.key_path) return *finding.key_path;
  if (!paths) paths.emplace(*origin.file);
  return paths->At(origin.offset);
}

}  // namespace

std::string Fingerprint(string_view rule, string_view tree_path, string_view message) {
  return Md5Hex(absl::StrCat(rule, "\n", tree_path, "\n", message)).substr(0, 16);
}

Suppressions& Triage::SuppressionsOf(const SourceFile& file) {
  return suppressions_.try_emplace(&file, file).first->second;
}

bool Triage::Counts(Rule rule) const {
  const Stage stage = Describe(rule).stage;
  return policy_.stages.Has(stage) && (stage != Stage::kTron || policy_.for_tron) &&
         (stage != Stage::kPolicy || policy_.policy);
}

bool Triage::Checked(Rule rule) const {
  const Stage stage = Describe(rule).stage;
  const bool depends_on_flags = stage == Stage::kTarget || stage == Stage::kScheduling ||
                                stage == Stage::kTron || stage == Stage::kCluster ||
                                stage == Stage::kForecast || rule == Rule::kNoImage ||
                                rule == Rule::kCannotEmit;
  const auto skip = skipped_.lower_bound({rule, ""});
  return !depends_on_flags && (skip == skipped_.end() || skip->first != rule);
}

std::optional<Severity> Triage::ChosenSeverity(const Finding& finding) const {
  if (std::ranges::count(policy_.warn, finding.rule) > 0) return Severity::kWarning;
  // What was asked for this one run is not to be dropped, whatever PaaSTA does with such a key.
  if ((finding.loses || finding.rule == Rule::kIgnoredKey) && IsFromWith(finding.place.origin))
    return Severity::kError;
  if (finding.loses && policy_.own_output && !settings_.severities.contains(finding.rule))
    return Severity::kError;
  return settings_.SeverityOf(finding.rule);
}

std::optional<Severity> Triage::Judge(const Finding& finding) {
  if (!Counts(finding.rule)) return std::nullopt;
  const Origin origin = finding.place.origin;
  const bool ignored =
      origin && SuppressionsOf(*origin.file).Cover(finding.rule, origin.position().line);
  const Stage stage = Describe(finding.rule).stage;
  const bool launch = stage == Stage::kLaunch;
  if (stage == Stage::kReading) return Severity::kError;
  if (policy_.output && (stage == Stage::kInput || (launch && !policy_.for_tron)))
    return Severity::kError;
  if (ignored) return std::nullopt;
  const std::optional<Severity> severity = ChosenSeverity(finding);
  const bool only_warns = finding.unproven || (launch && !policy_.policy) ||
                          (stage == Stage::kScheduling && policy_.pending_warns);
  return severity == Severity::kError && only_warns ? Severity::kWarning : severity;
}

void Triage::Add(const Findings& findings) {
  for (const Finding& finding : findings.all()) {
    const std::optional<Severity> severity = Judge(finding);
    if (!severity) continue;
    const Origin origin = finding.place.origin;
    const Key key{PathOf(origin), origin.offset, finding.rule, finding.message};
    Group& group = groups_.try_emplace(key, Group{&finding, *severity}).first->second;
    group.subjects.push_back(&finding.subject);
    if (finding.replacement != group.finding->replacement) group.one_repair = false;
  }
  for (const auto& [rule, why] : findings.skipped()) {
    if (Counts(rule)) skipped_.emplace(rule, why);
  }
}

void Triage::AddUnusedSuppressions(std::span<const SourceFile* const> files) {
  for (const SourceFile* file : files) {
    SuppressionsOf(*file).ReportUseless([this](Rule rule) { return Checked(rule); },
                                        about_comments_);
  }
  Add(about_comments_);
}

// Whether its cause is told, at least as gravely, by a rule about the input.
bool Triage::IsEcho(const Group& group) const {
  const Origin cause = group.finding->cause;
  if (!cause) return false;
  // Inside a large value there may be thousands of faults, and the first few settle it.
  constexpr int kMostCandidates = 16;
  auto other = groups_.lower_bound({PathOf(cause), cause.offset, Rule{}, ""});
  for (int i = 0; i < kMostCandidates && other != groups_.end(); ++i, ++other) {
    const Finding& finding = *other->second.finding;
    if (!cause.Contains(finding.place.origin)) continue;
    const Stage stage = Describe(finding.rule).stage;
    const bool is_fault = stage <= Stage::kLaunch || finding.rule == Rule::kUnknownKey;
    if (is_fault && finding.rule != group.finding->rule && finding.cause != cause &&
        (other->second.severity == Severity::kError || other->second.severity == group.severity))
      return true;
  }
  return false;
}

std::string Triage::PathInTree(Origin origin) const {
  string_view path = PathOf(origin);
  const bool in_tree = tree_ == "." ? path.substr(0, 1) != "/" && path.substr(0, 3) != "../"
                                    : absl::ConsumePrefix(&path, tree_ + "/");
  if (!in_tree) path.remove_prefix(path.rfind('/') + 1);
  return std::string(path);
}

Diagnostic Triage::Present(const Group& group) const {
  const Finding& finding = *group.finding;
  const Origin origin = finding.place.origin;
  Diagnostic diagnostic{.severity = group.severity,
                        .rule = std::string(Describe(finding.rule).id),
                        .message = finding.message,
                        .location = Locate(origin, finding.place.label),
                        .help = finding.help,
                        .tree_path = PathInTree(origin)};
  diagnostic.fingerprint =
      Fingerprint(diagnostic.rule, diagnostic.tree_path,
                  absl::StrReplaceAll(finding.message, {{origin ? PathOf(origin) : "\n", ""}}));
  if (group.one_repair && !finding.replacement.empty() && !origin.file->is_flag() &&
      !origin.file->concealed())
    diagnostic.fix = {origin.offset, origin.length, finding.replacement};
  for (const Place& place : finding.related)
    diagnostic.related.push_back(Locate(place.origin, place.label));

  std::vector<Subject> subjects;
  for (const Subject* subject : group.subjects) {
    if (subject->service.empty()) return diagnostic;
    subjects.push_back(*subject);
  }
  SetSubjects(subjects, diagnostic);
  if (finding.follows_subject) diagnostic.message.insert(0, NameSubjects(diagnostic.subjects));
  return diagnostic;
}

Report Triage::Finish(int threads) && {
  Report report{.strict = policy_.strict};
  std::vector<const Group*> told;
  std::vector<size_t> file_starts;
  for (const auto& [key, group] : groups_) {
    if (IsEcho(group)) continue;
    if (told.empty() || told.back()->finding->place.origin.file != group.finding->place.origin.file)
      file_starts.push_back(told.size());
    told.push_back(&group);
  }
  file_starts.push_back(told.size());
  report.diagnostics.resize(told.size());
  ParallelFor(file_starts.size() - 1, threads, [&](size_t file) {
    std::optional<KeyPaths> paths;
    for (size_t i = file_starts[file]; i < file_starts[file + 1]; ++i) {
      Diagnostic& diagnostic = report.diagnostics[i] = Present(*told[i]);
      diagnostic.key_path = KeyPathOf(*told[i]->finding, paths);
      if (!policy_.show_secrets) MaskDiagnostic(*told[i]->finding, diagnostic);
    }
  });
  for (const auto& [rule, why] : skipped_) {
    if (settings_.SeverityOf(rule))
      report.summary.skipped.push_back({std::string(Describe(rule).id), std::string(why)});
  }
  return report;
}

}  // namespace tronc
