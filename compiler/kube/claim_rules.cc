// The API server's rules for the claims of Dynamic Resource Allocation.
#include "absl/container/flat_hash_set.h"
#include "compiler/kube/api_rules.h"
#include "schema/kube/names.h"

namespace tronc {

void CheckResourceClaims(const Node& spec, Refusals& refusals) {
  absl::flat_hash_set<string_view> names;
  for (const Node& claim : spec["resourceClaims"].items()) {
    refusals.Require(claim, "name", "a resource claim");
    refusals.MatchIfSet(claim["name"], kDnsLabel, "claim name");
    refusals.RequireOne(claim, {"resourceClaimName", "resourceClaimTemplateName"},
                        "a resource claim");
    if (!names.insert(claim["name"].text()).second)
      refusals.Add(claim["name"].origin(), "a second claim of this name")
          .Help("rename or remove one");
  }
  if (!spec["resourceClaims"].intact()) return;
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items()) {
      for (const Node& use : container["resources"]["claims"].items()) {
        if (names.contains(use["name"].text())) continue;
        refusals.Add(use["name"].origin().Or(use.origin()), "a claim that the pod does not declare")
            .Help("add it to the pod's resourceClaims");
      }
    }
  }
}

}  // namespace tronc
