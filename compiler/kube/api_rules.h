// What the API server refuses, as of Kubernetes 1.34. Compiled and foreign pods share these rules.
#pragma once

#include <set>

#include "schema/base/finding.h"
#include "schema/base/text.h"
#include "schema/shape/shape.h"

namespace tronc {

// Reports refusals, one at most for any place: a pool's name, say, ends up in three fields.
class Refusals {
 public:
  explicit Refusals(Findings& findings) : findings_(findings) {}

  bool any() const { return !places_.empty(); }
  // Later refusals say that they are about these pods, such as "executors".
  void TurnTo(string_view pods) { whose_ = absl::StrCat(", for the ", pods); }

  // For a refusal that has a rule of its own.
  void Note(Origin origin) { places_.insert({origin.file, origin.offset}); }

  template <typename... Pieces>
  [[gnu::cold]] Finding& Add(Origin origin, const Pieces&... what) {
    const bool is_new = places_.insert({origin.file, origin.offset}).second;
    return (is_new ? findings_ : repeats_)
        .Report(Rule::kKubernetesApi, origin, "Kubernetes refuses ", what..., whose_)
        .Echoes(origin);
  }

  // Returns null for a value that matches, or that is not a string.
  Finding* Match(const Node& value, const Pattern& pattern, string_view what) {
    if (!value.is_string() || pattern.matches(value.text())) return nullptr;
    return &Add(value.origin(), "the ", what, " ", Quote(value.text()))
                .Help("use ", pattern.expected);
  }
  // For a field that counts as unset when it is empty.
  void MatchIfSet(const Node& value, const Pattern& pattern, string_view what) {
    if (!value.empty()) Match(value, pattern, what);
  }
  void Require(const Node& owner, string_view key, string_view what) {
    const Node& value = owner[key];
    if (value.invalid() || owner.invalid() || value.is_number() || !value.empty()) return;
    Add(value.origin().Or(owner.origin()), what, " without ", key).Help("set ", key);
  }
  void Forbid(const Node& owner, string_view key, string_view where);
  void ForbidNegative(const Node& owner, std::initializer_list<string_view> keys);
  void LimitItems(const Node& owner, string_view key, size_t most);
  // Of the keys, `owner` must set exactly one. An empty list sets nothing.
  void RequireOne(const Node& owner, std::initializer_list<string_view> keys, string_view what);
  void Choose(const Node& value, std::initializer_list<string_view> choices, string_view what);
  void Bound(const Node& value, int64_t least, int64_t most, string_view what);

  Findings& findings() { return findings_; }

 private:
  Findings& findings_;
  std::set<std::pair<const SourceFile*, uint32_t>> places_;
  Findings repeats_;
  std::string whose_;
};

void CheckLabels(const Node& labels, Refusals& refusals);
// Labels and annotations. What a name may be depends on the kind.
void CheckLabelsAndAnnotations(const Node& metadata, Refusals& refusals);
void CheckLabelSelector(const Node& selector, Refusals& refusals);
void CheckScheduling(const Node& spec, Refusals& refusals);
void CheckSpreads(const Node& spec, Refusals& refusals);  // A part of that.
// The matchLabelKeys of pod affinity. `labels` are a Pod's own, and absent for a template.
void CheckMergedKeys(const Node& spec, const Node& labels, Refusals& refusals);
void CheckVolumes(const Node& spec, Refusals& refusals);
// By default the server drops these volumes unread, so a fault in one leaves the pod valid.
void WarnOfImageVolumes(const Node& spec, bool is_template, Findings& findings);
// What has the `spec` of a PersistentVolumeClaim.
void CheckClaim(const Node& claim, Refusals& refusals);
// A container's probes, lifecycle hooks and port names.
void CheckProbes(const Node& container, bool is_init, const Node& spec, Refusals& refusals);
void CheckContainers(const Node& spec, Refusals& refusals);
void CheckImageAndVariables(const Node& container, Refusals& refusals);  // A part of that.
// claim_rules.cc
void CheckResourceClaims(const Node& spec, Refusals& refusals);

// Whether the server takes all that the scheduler would read, whatever else it refuses.
bool HasValidNeeds(const Node& spec);
void CheckResources(const Node& resources, Refusals& refusals);

// A Pod, or with `is_template` the pod template of a workload, which is held to a little less.
void CheckPod(const Node& pod, bool is_template, Refusals& refusals);
// The part of that which reads a Pod's metadata, spread constraints, variables and images. No other
// part may read those, or a container's args: see SoundSpecs.
void CheckOwnTexts(const Node& pod, Refusals& refusals);

}  // namespace tronc
