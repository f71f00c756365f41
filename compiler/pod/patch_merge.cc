#include "compiler/pod/patch_merge.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "compiler/kube/strategic_merge.h"
#include "compiler/pod/pod.h"

namespace tronc {
namespace {

constexpr string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";

bool IsDirective(const Node& item, string_view name) { return item["$patch"].text() == name; }

// Whether the patch says that the value is to go, and not only to grow.
bool Replaces(const Node& value) {
  return !value["$patch"].absent() || std::ranges::any_of(value.items(), [](const Node& item) {
    return IsDirective(item, "replace");
  });
}

// `owner` with a new value under a key that it has, which keeps its place.
Node WithValue(const Node& owner, string_view key, const Node& value, Arena& arena) {
  const Entry* entry = owner.Find(key);
  return entry == nullptr ? owner : arena.With(owner, {{entry->key, value}});
}

// The items of both lists, less those that a `$patch: delete` describes.
Node Joined(const Node& present, const Node& added, Arena& arena) {
  if (!added.is_list() || Replaces(added)) return added;
  std::vector<Node> all(present.items().begin(), present.items().end());
  for (const Node& item : added.items()) {
    const auto is_described = [&](const Node& one) {
      return std::ranges::all_of(item.entries(), [&](const Entry& field) {
        return field.key.text() == "$patch" || one[field.key.text()] == field.value;
      });
    };
    if (IsDirective(item, "delete")) {
      std::erase_if(all, is_described);
    } else if (std::ranges::count(present.items(), item) == 0) {
      all.push_back(item);
    }
  }
  return all.empty() ? Node::Null() : arena.List(all).At(added.origin());
}

// Terms are alternatives, so a node meets both lists if it meets a term of each.
Node BothTerms(const Node& present, const Node& added, Arena& arena) {
  constexpr size_t kMostTerms = 1000;
  if (present.empty() || !added.is_list() || added.empty() || Replaces(added)) return added;
  if (present.size() * added.size() > kMostTerms) return Node::Invalid(added.origin());
  std::vector<Node> terms;
  for (const Node& own : present.items()) {
    for (Node term : added.items()) {
      for (const string_view key : {"matchExpressions", "matchFields"}) {
        // An empty term matches no node, and so must go on doing.
        if (own[key].empty() || term.empty() || !term.is_map()) continue;
        term = arena.With(term, {{key, Joined(own[key], term[key].Or(Node::List({})), arena)}});
      }
      terms.push_back(term);
    }
  }
  return arena.List(terms).At(added.origin());
}

Node WithPresentAffinity(const Node& present, Node patch, Arena& arena, Findings& findings) {
  if (Replaces(patch)) return patch;
  for (const string_view kind : {"nodeAffinity", "podAffinity", "podAntiAffinity"}) {
    Node rules = patch[kind];
    if (!rules.is_map() || Replaces(rules)) continue;
    for (const string_view key : {kRequiredTerms, kPreferredTerms})
      rules = WithValue(rules, key, Joined(present[kind][key], rules[key], arena), arena);
    if (const Node required = rules[kRequiredTerms]; !Replaces(required)) {
      constexpr string_view kTerms = "nodeSelectorTerms";
      const Node terms = BothTerms(present[kind][kRequiredTerms][kTerms], required[kTerms], arena);
      if (terms.invalid()) {
        findings
            .Report(Rule::kInvalidValue, terms.origin(),
                    "these terms and the pod's own combine in over 1,000 ways")
            .Help("list fewer terms, with several values in each");
      }
      rules = WithValue(rules, kRequiredTerms, WithValue(required, kTerms, terms, arena), arena);
    }
    patch = WithValue(patch, kind, rules, arena);
  }
  return patch;
}

// Kubernetes takes a limit for the request too, so to drop the limit would drop both.
Node WithRequestsKept(const Node& container, const Node& before, const Node& patch, Arena& arena) {
  const Node& asked = patch["resources"];
  Node requests = container["resources"]["requests"];
  if (asked["requests"].is_null() || !(requests.absent() || requests.is_map())) return container;
  for (const auto& [resource, amount] : before["resources"]["limits"].entries()) {
    const string_view name = resource.text();
    const bool dropped =
        !asked["limits"].absent() && container["resources"]["limits"][name].absent();
    const bool wanted =
        name == "cpu" || name == "memory" || (name == "ephemeral-storage" && amount.origin());
    if (dropped && wanted && requests[name].absent() && asked["requests"][name].absent())
      requests = arena.With(requests.Or(Node::Map({})), {{resource, amount}});
  }
  if (requests.absent()) return container;
  return arena.With(container,
                    {{"resources", arena.With(container["resources"], {{"requests", requests}})}});
}

// Kubernetes expands only earlier variables, and a merge puts the patch's first. One that needs a
// later variable of the pod goes to the end, and takes along those that need it.
Node WithVariablesInOrder(const Node& container, const Node& patch, Arena& arena) {
  if (patch["env"].empty()) return container;
  absl::flat_hash_set<string_view> patched;
  for (const Node& variable : patch["env"].items()) patched.insert(variable["name"].text());
  absl::flat_hash_set<string_view> later;
  for (const Node& variable : container["env"].items()) later.insert(variable["name"].text());
  absl::flat_hash_set<string_view> moved;
  std::vector<Node> front;
  std::vector<Node> back;
  for (const Node& variable : container["env"].items()) {
    const string_view name = variable["name"].text();
    later.erase(name);
    const std::vector<string_view> pieces = absl::StrSplit(variable["value"].text(), "$(");
    // No value at all gives no piece.
    const auto references = pieces.begin() + (pieces.empty() ? 0 : 1);
    const bool waits = std::any_of(references, pieces.end(), [&](string_view piece) {
      const string_view other = piece.substr(0, piece.find(')'));
      return moved.contains(other) ||
             (patched.contains(name) && later.contains(other) && !patched.contains(other));
    });
    if (waits) moved.insert(name);
    (waits ? back : front).push_back(variable);
  }
  if (back.empty()) return container;
  front.insert(front.end(), back.begin(), back.end());
  return WithValue(container, "env", arena.List(front).At(container["env"].origin()), arena);
}

Node MendContainers(const Node& merged, const Node& before, const Node& patch, Arena& arena) {
  if (!merged.is_list() || patch.empty()) return merged;
  const auto by_name = [](const Node& containers) {
    absl::flat_hash_map<string_view, Node> index;
    for (const Node& one : containers.items()) index.emplace(one["name"].text(), one);
    return index;
  };
  auto earlier = by_name(before);
  auto patches = by_name(patch);
  const auto mend = [&](const Node& container) {
    const string_view name = container["name"].text();
    return WithVariablesInOrder(WithRequestsKept(container, earlier[name], patches[name], arena),
                                patches[name], arena);
  };
  return arena.ListOf(merged.items(), mend).At(merged.origin());
}

}  // namespace

Node MergePatch(const Node& pod, const Node& patch, Arena& arena, Findings& findings) {
  const Node& before = pod["spec"];
  Node asked = patch["spec"];
  if (!Replaces(asked)) {
    asked = WithValue(asked, "tolerations",
                      Joined(before["tolerations"], asked["tolerations"], arena), arena);
    asked = WithValue(asked, "affinity",
                      WithPresentAffinity(before["affinity"], asked["affinity"], arena, findings),
                      arena);
  }
  const Node merged = StrategicMerge(pod, WithValue(patch, "spec", asked, arena), arena, findings);
  Node spec = merged["spec"];
  for (const string_view key : {"containers", "initContainers"})
    spec = WithValue(spec, key, MendContainers(spec[key], before[key], asked[key], arena), arena);
  if (spec["tolerations"].is_list() && spec["tolerations"].empty())
    spec = arena.With(spec, {{"tolerations", {}}});
  return WithValue(merged, "spec", spec, arena).Partial(!merged.intact());
}

}  // namespace tronc
