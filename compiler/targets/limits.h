// What a target cannot express. Each declares its limits, and CheckLimits reports them all.
#pragma once

#include "compiler/soa/key_traits.h"
#include "schema/base/rule.h"
#include "schema/base/source.h"

namespace tronc {

struct Limit {
  Feature feature;
  Rule rule;
  string_view help;
  string_view message;  // Follows the target's name, in place of "cannot express ...".
};

// The limits that several targets share.
inline constexpr Limit kSshIsLeftOut{Feature::kSsh, Rule::kNoPod,
                                     "it is left out; remove its `executor`, or do not select it"};
inline constexpr Limit kNoSsh{Feature::kSsh, Rule::kCannotEmit,
                              "it has no pod; remove its `executor`"};

inline constexpr Limit kNoLastSuccess{
    Feature::kLastSuccess, Rule::kCannotEmit,
    "a CronJob's pod is not told about earlier runs; use --emit auto"};
inline constexpr Limit kNoTriggers{Feature::kTriggers, Rule::kCrossJobTrigger,
                                   "each job would run by its schedule alone; use --emit auto, or "
                                   "if that is fine, ignore this rule"};
inline constexpr Limit kNoAllNodes{Feature::kAllNodes, Rule::kLostSetting,
                                   "the job would run once, not on every node; remove the key"};
inline constexpr Limit kNoOddDeadline{
    Feature::kOddDeadline, Rule::kLostSetting,
    "it would have no deadline; write it in seconds, minutes, hours or days"};
inline constexpr Limit kNewDeadline{
    Feature::kIgnoredDeadline, Rule::kInexactSetting,
    "remove the key, or if the action should stop then, ignore this rule",
    "enforces an action's max_runtime, which Tron ignores"};
inline constexpr Limit kNoJobPatch{Feature::kJobPatch, Rule::kLostSetting,
                                   "only a Job or a CronJob can take this patch"};
inline constexpr Limit kNoCronJobPatch{Feature::kCronJobPatch, Rule::kLostSetting,
                                       "only a CronJob can take this patch"};
inline constexpr Limit kRunLacksCronJobPatch{Feature::kCronJobPatch, Rule::kInexactSetting,
                                             "one run has no CronJob, so the patch is left out"};
inline constexpr Limit kNoContainerName{Feature::kContainerName, Rule::kInexactSetting,
                                        "the container is named main"};
inline constexpr Limit kJobBackoff{
    Feature::kRetryDelay, Rule::kInexactSetting,
    "a Job retries after 10 seconds, and doubles the wait each time; --emit argo keeps the delay"};
inline constexpr Limit kTwoHistories{
    Feature::kRunLimit, Rule::kInexactSetting,
    "successful and failed runs are counted apart, so up to twice as many are kept"};
inline constexpr Limit kNoJitter{Feature::kJitter, Rule::kInexactSetting,
                                 "runs start on the minute; sleep in the command to spread them"};
inline constexpr Limit kNoAlerts{
    Feature::kAlerts, Rule::kInexactSetting,
    "nothing in the cluster raises this alert; route your own by the label tronc/team"};

}  // namespace tronc
