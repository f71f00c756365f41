#include "compiler/fit/node_class.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace tronc {
namespace {

constexpr int64_t kMebibytesPerGibibyte = 1024;

// In lower case, and perhaps with a version: "al2023@latest".
std::string AmiFamily(const Node& spec) {
  for (const Node& term : spec["amiSelectorTerms"].items()) {
    if (!term["alias"].empty()) return absl::AsciiStrToLower(term["alias"].text());
  }
  return absl::AsciiStrToLower(spec["amiFamily"].text());
}

// Follows ephemeralStorage in the AWS provider.
Quantity Ec2DiskSize(const Node& spec) {
  const std::string family = AmiFamily(spec);
  const bool windows = absl::StartsWith(family, "windows");
  const string_view device = windows                                    ? "/dev/sda1"
                             : absl::StartsWith(family, "bottlerocket") ? "/dev/xvdb"
                                                                        : "/dev/xvda";
  Node size;
  for (const Node& mapping : spec["blockDeviceMappings"].items()) {
    const Node& own = mapping["ebs"]["volumeSize"];
    const bool root = mapping["rootVolume"].is_true() && own.has_value();
    if (root || family == "custom" || mapping["deviceName"].text() == device) size = own;
    if (root) break;
  }
  return Quantity::FromNode(size).value_or(
      Quantity::Mebibytes((windows ? 50 : 20) * kMebibytesPerGibibyte));
}

}  // namespace

const Node& FindNodeClass(const NodePool& node_pool, const ClusterSnapshot& snapshot) {
  if (node_pool.provider == Provider::kOther) return kAbsent;
  return snapshot.objects.Find(node_pool.provider == Provider::kAws ? "EC2NodeClass" : "NodeClass",
                               "", node_pool.node_class["name"].text());
}

string_view OsOfNodeClass(const Node& node_class) {
  const std::string family = AmiFamily(node_class["spec"]);
  if (family.empty()) return "";
  return absl::StartsWith(family, "windows") ? "windows" : "linux";
}

// A class that the snapshot lacks is taken to have the default disk at least.
Bounds AllocatableDisk(const Node& node_class, Provider provider) {
  const Node& spec = node_class["spec"];
  const Quantity size = provider == Provider::kAws
                            ? Ec2DiskSize(spec)
                            : Quantity::FromNode(spec["ephemeralStorage"]["size"])
                                  .value_or(Quantity::Mebibytes(80 * kMebibytesPerGibibyte));
  // The kubelet keeps a tenth free, and 1Gi for itself.
  const auto mebibytes = static_cast<int64_t>(std::min(size.ToDouble() * 0.9 / (1 << 20), 1e12));
  const Quantity left =
      Quantity::Mebibytes(std::max<int64_t>(mebibytes - kMebibytesPerGibibyte, 0));
  // Local disks take the volume's place where there are any, and their sizes are in no table.
  if (node_class.absent() || provider != Provider::kAws || spec["instanceStorePolicy"].has_value())
    return {.sure = left};
  const Node& kubelet = spec["kubelet"];
  const bool tuned = kubelet["evictionHard"]["nodefs.available"].has_value() ||
                     kubelet["kubeReserved"]["ephemeral-storage"].has_value();
  return {left, tuned ? size : left};
}

std::optional<Quantity> ReservedByKubelet(const Node& node_class, string_view resource) {
  const Node& kubelet = node_class["spec"]["kubelet"];
  Quantity total;
  for (const string_view key : {"kubeReserved", "systemReserved"}) {
    if (!kubelet[key][resource].has_value()) continue;
    const std::optional<Quantity> amount = Quantity::FromNode(kubelet[key][resource]);
    if (!amount) return std::nullopt;
    total = total + *amount;
  }
  return total;
}

}  // namespace tronc
