#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "absl/strings/string_view.h"
#include "tronc/diagnostic.h"

namespace tronc {

// What a broken rule breaks, which decides how each command treats it.
enum class Stage : uint8_t {
  kReading,     // A file was not read, so nothing in it was checked. Nothing can accept that.
  kInput,       // No output can be built. Always stops `compile`.
  kLaunch,      // Tron or the API server would refuse the output. A warning for a tronfig.
  kUnread,      // A key or a file is passed over. The user may overrule it.
  kPlan,        // Advice that matters only where actions are compiled.
  kGraph,       // Between jobs, so `compile` cannot tell.
  kPolicy,      // The output is sound, and only `validate` minds.
  kTron,        // Matters only where Tron launches the Pod.
  kScheduling,  // The Pod is valid but would stay Pending.
  kCluster,     // The cluster of `--state` would refuse or delay it. Reported everywhere.
  kTarget,      // One target would lose or bend a setting. The user may accept that.
  kForecast,    // Shows only when the runs are played forward.
  kAdvice,      // Reported everywhere, and the user may overrule it.
};

class Stages {
 public:
  constexpr Stages() = default;  // All of them.
  constexpr Stages(std::initializer_list<Stage> stages) : bits_(0) {
    for (const Stage stage : stages) bits_ |= Bit(stage);
  }

  constexpr bool Has(Stage stage) const { return (bits_ & Bit(stage)) != 0; }
  constexpr void Remove(Stage stage) { bits_ &= ~Bit(stage); }

 private:
  static constexpr unsigned Bit(Stage stage) { return 1U << static_cast<unsigned>(stage); }

  unsigned bits_ = ~0U;
};

enum class Rule : uint8_t {
#define TRONC_RULE(name, id, severity, stage) name,
#define TRONC_TASK(title)
#include "schema/base/rules.def"
#undef TRONC_TASK
#undef TRONC_RULE
};

struct RuleInfo {
  Rule rule;
  absl::string_view id;
  std::optional<Severity> severity;  // Nothing: off, unless the user turns it on.
  Stage stage;
};

std::span<const RuleInfo> AllRules();
const RuleInfo& Describe(Rule rule);
const RuleInfo* FindRule(absl::string_view id);
// What to tell someone who named a rule that does not exist.
std::string SuggestRule(absl::string_view id);

absl::string_view SeverityName(std::optional<Severity> severity);

}  // namespace tronc
