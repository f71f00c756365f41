// The parts of a diff's page, a file each.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/render/diff_reports.h"
#include "tools/render/html.h"

namespace tronc {

// Numbers the sets of actions that the page counts, so that its script can count them again under
// a filter. The causes come first, from 1.
class ActionGroups {
 public:
  explicit ActionGroups(const DiffSummary& summary) {
    for (const DiffCause& cause : summary.causes) Add(cause.actions);
  }

  size_t Add(const Actions& actions) {
    ++count_;
    for (const ActionDiff* action : actions) numbers_[action].push_back(count_);
    return count_;
  }
  std::span<const size_t> Of(const ActionDiff& action) const {
    const auto found = numbers_.find(&action);
    return found == numbers_.end() ? std::span<const size_t>() : found->second;
  }

 private:
  size_t count_ = 0;
  absl::flat_hash_map<const ActionDiff*, std::vector<size_t>> numbers_;
};

Tone ToneOf(Readiness readiness);

// The title, the verdict and the totals.
std::string DiffHtmlHeader(const DiffReport& report);
// A template of the verdict and totals for each team, which the script shows in their place.
std::string DiffHtmlTeamHeaders(const DiffReport& report);

std::string HtmlChange(const Change& change);
// The table of actions, and a template of its filters. Nothing if no action differs or moves.
std::string DiffHtmlTable(const DiffReport& report, const ActionGroups& groups);

}  // namespace tronc
