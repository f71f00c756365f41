#include "compiler/admission/rights.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

bool Binds(const Node& binding, string_view kube_namespace, string_view account) {
  return std::ranges::any_of(binding["subjects"].items(), [&](const Node& subject) {
    const string_view name = subject["name"].text();
    if (subject["kind"].text() == "ServiceAccount") {
      return name == account &&
             subject["namespace"].Or(binding["metadata"]["namespace"]).text() == kube_namespace;
    }
    return name == "system:authenticated" || name == "system:serviceaccounts" ||
           name == absl::StrCat("system:serviceaccounts:", kube_namespace) ||
           name == absl::StrCat("system:serviceaccount:", kube_namespace, ":", account);
  });
}

// A role that the snapshot leaves out may allow anything, unless it is one of Kubernetes' own.
bool MayAllow(const Node& reference, string_view verb, string_view kube_namespace,
              const ClusterObjects& objects) {
  const string_view kind = reference["kind"].text();
  if (!objects.Lists(kind)) return !absl::StartsWith(reference["name"].text(), "system:");
  const auto has = [](const Node& list, string_view item) {
    return list.Contains(item) || list.Contains("*");
  };
  return std::ranges::any_of(
      objects.Find(kind, kube_namespace, reference["name"].text())["rules"].items(),
      [&](const Node& rule) {
        return has(rule["apiGroups"], "argoproj.io") &&
               has(rule["resources"], "workflowtaskresults") && has(rule["verbs"], verb);
      });
}

}  // namespace

void CheckExecutorRights(const Node& pod, const ClusterObjects& objects, Findings& findings) {
  if (!objects.Lists("RoleBinding")) return;
  const string_view kube_namespace = pod["metadata"]["namespace"].text();
  const Node account = pod["spec"]["serviceAccountName"].Or("default");
  std::vector<Node> bindings = objects.InNamespace("RoleBinding", kube_namespace);
  std::ranges::copy(objects.All("ClusterRoleBinding"), std::back_inserter(bindings));
  const auto may = [&](string_view verb) {
    return std::ranges::any_of(bindings, [&](const Node& binding) {
      return Binds(binding, kube_namespace, account.text()) &&
             MayAllow(binding["roleRef"], verb, kube_namespace, objects);
    });
  };
  if (may("create") && may("patch")) return;
  findings
      .Report(Rule::kMissingReference, account.origin(), "the account ", Quote(account.text()),
              " may not write workflowtaskresults, so Argo would count every step as an error")
      .Help("pass --service-accounts, which adds the Role, and pipe the output to `kubectl apply`")
      .unproven = !objects.Lists("ClusterRoleBinding");
}

}  // namespace tronc
