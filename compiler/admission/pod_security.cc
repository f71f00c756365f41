// The admission plugin PodSecurity, which a namespace's labels configure.
#include <algorithm>
#include <limits>

#include "absl/strings/strip.h"
#include "compiler/admission/plugins.h"
#include "compiler/admission/security_standards.h"
#include "compiler/kube/versions.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

// Returns whether the pod breaks the level that the namespace sets for the mode.
bool ReportBreaches(string_view mode, Rule rule, const AdmissionRequest& request) {
  const Node& labels =
      request.Find("Namespace", request.kube_namespace.text())["metadata"]["labels"];
  const std::string key = absl::StrCat("pod-security.kubernetes.io/", mode);
  const Node& level = labels[key];
  const int64_t minor = ParseDigits(absl::StripPrefix(labels[key + "-version"].text(), "v1."))
                            .value_or(request.cluster.minor().value_or(kOldestMinor));
  const std::vector<SecurityBreach> breaches =
      FindSecurityBreaches(request.metadata, request.spec, level.text(), minor);
  const std::string demand = absl::StrCat("the namespace ", Quote(request.kube_namespace.text()),
                                          mode == "enforce" ? " enforces" : " is set to warn at");
  ReportSecurityBreaches(rule, demand, level, breaches, request.findings);
  return !breaches.empty();
}

}  // namespace

void CheckPodSecurity(AdmissionRequest& request) {
  if (!request.cluster.Lists("Namespace")) return;
  if (ReportBreaches("enforce", Rule::kPodSecurity, request)) {
    request.refused = true;
  } else {
    ReportBreaches("warn", Rule::kPodSecurityWarn, request);
  }
}

}  // namespace tronc
