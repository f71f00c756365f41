// The Pod Security Standards, as k8s.io/pod-security-admission/policy checks them.
#pragma once

#include <string>
#include <vector>

#include "schema/base/finding.h"
#include "schema/base/node.h"

namespace tronc {

struct SecurityBreach {
  Origin origin;
  std::string what;  // Completes "it refuses ...".
  string_view repair;
};

// `level` is baseline or restricted; any other allows everything. `minor` is N of version v1.N.
std::vector<SecurityBreach> FindSecurityBreaches(const Node& metadata, const Node& spec,
                                                 string_view level, int64_t minor);

// Reports all the breaches as one finding. `demand` says who sets the level: "pod_security asks
// for".
void ReportSecurityBreaches(Rule rule, string_view demand, const Node& level,
                            std::span<const SecurityBreach> breaches, Findings& findings);

}  // namespace tronc
