// The formats of a diff, a file each.
#pragma once

#include <string>

#include "compiler/diff/summary.h"
#include "tools/host/console.h"

namespace tronc {

struct DiffReport {
  const Diff& diff;
  const DiffSummary& summary;
  std::string title;  // What was compared: "--to-set enable_tron_tsc=true".
  bool verbose = false;
  std::vector<std::string> selectors = {};  // Those that narrowed it, services included.
};

std::string DiffText(const DiffReport& report, const Paint& paint);
std::string DiffJson(const DiffReport& report);
std::string DiffMarkdown(const DiffReport& report);
std::string DiffHtml(const DiffReport& report);

}  // namespace tronc
