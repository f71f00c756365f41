#include "compiler/kube/versions.h"

#include <array>

#include "absl/strings/strip.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

struct NewField {
  string_view parent;
  string_view key;
  int64_t first;
  int64_t last = INT64_MAX;
  string_view value;  // If only that is new.
};

constexpr auto kNewFields = std::to_array<NewField>(
    {{"spec", "workloadRef", 35, 35},
     {"spec", "schedulingGroup", 36},
     {"spec", "evictionResponders", 37},
     {"spec", "scheduling", 37},
     {"emptyDir", "mode", 37},
     {"volumeMounts", "bindMountOptions", 37},
     {"secret", "defaultUser", 37},
     {"configMap", "defaultUser", 37},
     {"downwardAPI", "defaultUser", 37},
     {"projected", "defaultUser", 37},
     {"podCertificate", "userAnnotations", 35},
     {"podCertificate", "user", 37},
     {"clusterTrustBundle", "user", 37},
     {"items", "user", 37},
     {"serviceAccountToken", "user", 37},
     {"httpGet", "protocol", 37},
     {"grpc", "mode", 37},
     {.parent = "updateStrategy", .key = "type", .first = 37, .value = "Recreate"}});

void Visit(const Node& value, string_view parent, std::optional<int64_t> minor,
           Findings& findings) {
  for (const Node& item : value.items()) Visit(item, parent, minor, findings);
  for (const auto& [key, inner] : value.entries()) {
    const string_view name = key.text();
    // These hold the user's own keys, or nothing new.
    if (name == "metadata" || name == "env" || name == "nodeSelector" || name == "affinity" ||
        name == "template")
      continue;
    if (inner.is_map() || inner.is_list()) Visit(inner, name, minor, findings);
    for (const NewField& field : kNewFields) {
      const int64_t has = minor.value_or(kOldestMinor);
      if (field.key != name || field.parent != parent ||
          (has >= field.first && has <= field.last) ||
          (!field.value.empty() && field.value != inner.text()))
        continue;
      findings
          .Report(Rule::kKubernetesApi, key.origin(),
                  field.value.empty() ? absl::StrCat(name, " is a field")
                                      : absl::StrCat(field.value, " is a value"),
                  " of Kubernetes 1.", field.first,
                  field.last == field.first ? " alone" : " and later",
                  minor ? absl::StrCat(", and the cluster has 1.", has) : "")
          .Help(minor ? "remove it, or upgrade the cluster"
                      : "if the cluster has it, set kubernetes_version in the system config")
          .unproven = !minor;
    }
  }
}

}  // namespace

std::optional<int64_t> MinorOf(string_view version) {
  version = absl::StripPrefix(version, "v");
  if (!absl::ConsumePrefix(&version, "1.")) return std::nullopt;
  return ParseDigits(version.substr(0, version.find_first_not_of("0123456789")));
}

void CheckFieldVersions(const Node& object, std::optional<int64_t> minor, Findings& findings) {
  Visit(object, "", minor, findings);
}

}  // namespace tronc
