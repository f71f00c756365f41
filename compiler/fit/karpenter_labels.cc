#include "compiler/fit/karpenter_labels.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/fit/type_facts.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

bool IsAmong(string_view key, std::initializer_list<string_view> keys) {
  return std::ranges::count(keys, key) > 0;
}

bool IsInDomain(string_view key, string_view domain) {
  const size_t slash = key.find('/');
  string_view own = key.substr(0, slash);
  return slash != string_view::npos && absl::ConsumeSuffix(&own, domain) &&
         (own.empty() || own.back() == '.');
}

}  // namespace

string_view NormalizedLabel(string_view key) {
  if (key == "beta.kubernetes.io/instance-type") return kInstanceTypeLabel;
  if (key == "beta.kubernetes.io/arch") return kArchLabel;
  if (key == "beta.kubernetes.io/os") return kOsLabel;
  if (key == "failure-domain.beta.kubernetes.io/region") return kRegionLabel;
  if (key == "failure-domain.beta.kubernetes.io/zone" || key == "topology.ebs.csi.aws.com/zone")
    return kZoneLabel;
  return key;
}

bool IsWellKnownLabel(Provider provider, string_view key) {
  if (IsAmong(key, {kNodePoolLabel, kZoneLabel, kRegionLabel, kInstanceTypeLabel, kArchLabel,
                    kOsLabel, kCapacityTypeLabel, "node.kubernetes.io/windows-build"}))
    return true;
  if (provider == Provider::kOther) return false;
  if (key == kZoneIdLabel) return true;
  if (provider == Provider::kAutoMode) return absl::StartsWith(key, kAutoModeTypePrefix);
  if (!absl::ConsumePrefix(&key, "karpenter.k8s.aws/")) return false;
  if (!absl::ConsumePrefix(&key, "instance-"))
    return absl::StartsWith(key, "capacity-reservation-") ||
           absl::StartsWith(key, "placement-group-");
  return IsAmong(key, {"hypervisor",
                       "encryption-in-transit-supported",
                       "category",
                       "capability-flex",
                       "family",
                       "generation",
                       "size",
                       "local-nvme",
                       "cpu",
                       "cpu-manufacturer",
                       "cpu-sustained-clock-speed-mhz",
                       "memory",
                       "ebs-bandwidth",
                       "network-bandwidth",
                       "gpu-name",
                       "gpu-manufacturer",
                       "gpu-count",
                       "gpu-memory",
                       "accelerator-name",
                       "accelerator-manufacturer",
                       "accelerator-count",
                       "tenancy"});
}

bool MayBeWellKnownLabel(Provider provider, string_view key) {
  if (provider == Provider::kOther) return true;
  if (provider == Provider::kAws)
    return IsInDomain(key, "karpenter.k8s.aws") || key == "nvidia.com/gpu.present";
  // Managed node groups alone have these.
  if (absl::StartsWith(key, "eks.amazonaws.com/nodegroup") ||
      key == "eks.amazonaws.com/capacityType")
    return false;
  return IsInDomain(key, "eks.amazonaws.com");
}

bool IsRestrictedLabel(Provider provider, string_view key) {
  if (IsWellKnownLabel(provider, key)) return false;
  return key == kNodeHostLabel || IsInDomain(key, "karpenter.sh");
}

}  // namespace tronc
