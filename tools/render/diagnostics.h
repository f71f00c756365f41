// The formats of a list of diagnostics, a file each.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/host/console.h"
#include "tronc/diagnostic.h"

namespace tronc {

struct ManifestCheck;

struct DiagnosticReport {
  string_view command;
  std::span<const Diagnostic> diagnostics;
  bool strict = false;
  std::string checked;  // "3 actions in 2 files". Empty if nothing was.
  Summary summary;
  size_t baselined = 0;
  std::span<const Diagnostic> outdated;      // Entries of the baseline.
  const ManifestCheck* manifests = nullptr;  // JSON lists its objects.
};

// To standard output.
void PrintReport(const DiagnosticReport& report, string_view format);
// To standard error, for commands whose result is something else.
void PrintAside(std::span<const Diagnostic> diagnostics);

std::string DiagnosticText(const Diagnostic& diagnostic, const Paint& paint);
std::string TextReport(const DiagnosticReport& report, const Paint& paint);
// The closing lines: what was found, and what could not be decided.
std::string SummaryText(const DiagnosticReport& report, const Paint& paint);
void PrintJsonReport(const DiagnosticReport& report);
std::string MessagesJson(const Messages& messages);
std::string SarifReport(const DiagnosticReport& report);
std::string GithubReport(const DiagnosticReport& report);
std::string JunitReport(const DiagnosticReport& report);

// The message, then each related place and each piece of help on a line of its own.
std::string FullMessage(const Diagnostic& diagnostic);

}  // namespace tronc
