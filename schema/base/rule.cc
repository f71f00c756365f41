#include "schema/base/rule.h"

#include <algorithm>
#include <array>

#include "schema/base/suggest.h"

namespace tronc {
namespace {

constexpr std::optional<Severity> kError = Severity::kError;
constexpr std::optional<Severity> kWarning = Severity::kWarning;
constexpr std::optional<Severity> kNote = Severity::kNote;
constexpr std::optional<Severity> kOff;

constexpr std::array kRules = {
#define TRONC_RULE(name, id, severity, stage) RuleInfo{Rule::name, id, severity, Stage::stage},
#define TRONC_TASK(title)
#include "schema/base/rules.def"
#undef TRONC_TASK
#undef TRONC_RULE
};

}  // namespace

std::span<const RuleInfo> AllRules() { return kRules; }

const RuleInfo& Describe(Rule rule) { return kRules[static_cast<size_t>(rule)]; }

const RuleInfo* FindRule(string_view id) {
  const auto* found = std::ranges::find(kRules, id, &RuleInfo::id);
  return found != kRules.end() ? found : nullptr;
}

std::string SuggestRule(string_view id) {
  return DidYouMean(id, kRules, &RuleInfo::id).value_or("`tronc rules` lists the rules");
}

string_view SeverityName(std::optional<Severity> severity) {
  if (!severity) return "off";
  if (severity == Severity::kNote) return "note";
  return severity == Severity::kError ? "error" : "warning";
}

}  // namespace tronc
