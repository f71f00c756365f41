#include "compiler/fit/type_facts.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "schema/kube/names.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

TypeLabel Known(const absl::AlphaNum& value) { return {true, std::string(value.Piece())}; }

TypeLabel DeviceLabel(const InstanceType& type, string_view accelerator, string_view maker,
                      string_view fact) {
  if (type.accelerator.empty() && !type.device.empty()) return {};
  if (type.accelerator != accelerator) return {.known = true};
  if (fact == "count") return Known(type.devices);
  if (fact == "manufacturer") return Known(maker);
  if (fact == "name" && !type.device.empty()) return Known(type.device);
  if (fact == "memory" && type.gpu_memory_mib > 0) return Known(type.gpu_memory_mib);
  return {};
}

// What follows the generation in the name of a general family: "ad" in m5ad.
std::optional<string_view> GeneralTraits(string_view family) {
  if (family.size() < 2 || !absl::StrContains("cmrt", family[0]) || !absl::ascii_isdigit(family[1]))
    return std::nullopt;
  return family.substr(2);
}

bool IsListed(string_view family, std::initializer_list<string_view> families) {
  return std::ranges::find(families, family) != families.end();
}

TypeLabel CpuMaker(const InstanceType& type) {
  const string_view family = type.family();
  if (const std::optional<string_view> traits = GeneralTraits(family))
    return Known(type.arch == "arm64" ? "aws" : absl::StartsWith(*traits, "a") ? "amd" : "intel");
  if (IsListed(family, {"f2", "g4ad", "g5", "g6", "g6e", "g6f", "gr6", "gr6f", "hpc6a", "hpc7a",
                        "hpc8a", "inf2", "p5", "p5e", "x8aedz"}))
    return Known("amd");
  if (IsListed(family,
               {"a1", "g5g", "hpc7g", "i4g", "i8g", "i8ge", "im4gn", "is4gen", "x2gd", "x8g"}))
    return Known("aws");
  if (IsListed(family, {"dl2q", "g4dn", "g7", "g7e", "hpc6id", "inf1", "p3", "p3dn", "p4d", "p4de",
                        "p5en", "p6-b200", "p6-b300", "trn1", "trn1n", "vt1"}))
    return Known("intel");
  for (const string_view intel :
       {"d2", "d3", "h1", "i2", "i3", "i4i", "i7i", "u-", "u7i", "x1", "x2i", "x8i", "z1d"}) {
    if (absl::StartsWith(family, intel)) return Known("intel");
  }
  return {};
}

TypeLabel Hypervisor(const InstanceType& type) {
  if (absl::StrContains(type.name, ".metal")) return Known("");
  const bool xen = IsListed(type.family(), {"c1", "c3", "c4", "d2", "h1", "i2", "i3", "m1", "m2",
                                            "m3", "m4", "p3", "r3", "r4", "t1", "t2", "x1", "x1e"});
  return Known(xen ? "xen" : "nitro");
}

// Empty if the name has none in its usual place. That of u-6tb1 is 1: the 6 is its memory.
string_view Generation(string_view family, string_view category) {
  string_view rest = family.substr(category.size());
  if (const size_t unit = rest.find("tb"); absl::StartsWith(rest, "-") && unit != rest.npos)
    rest.remove_prefix(unit + 2);
  return rest.substr(0, rest.find_first_not_of("0123456789"));
}

}  // namespace

bool IsTypeLabel(string_view key) {
  return key == kInstanceTypeLabel || key == kArchLabel ||
         ((absl::StartsWith(key, kKarpenterTypePrefix) ||
           absl::StartsWith(key, kAutoModeTypePrefix)) &&
          !absl::EndsWith(key, "-tenancy"));
}

TypeLabel LabelOfType(const InstanceType& type, string_view key) {
  if (key == kInstanceTypeLabel) return Known(type.name);
  if (key == kArchLabel) return type.arch.empty() ? TypeLabel() : Known(type.arch);
  const string_view family = type.family();
  const string_view category = family.substr(0, family.find_first_of("-0123456789"));
  const string_view generation = Generation(family, category);
  const bool auto_mode = absl::ConsumePrefix(&key, kAutoModeTypePrefix);
  if ((!auto_mode && !absl::ConsumePrefix(&key, kKarpenterTypePrefix)) || generation.empty() ||
      family == type.name)
    return {};
  if (key == "family") return Known(family);
  if (key == "category") return Known(category);
  if (key == "generation") return Known(generation);
  if (key == "size") return Known(type.name.substr(family.size() + 1));
  if (key == "capability-flex") return Known(absl::StrContains(family, "-flex") ? "true" : "false");
  if (type.vcpus == 0) return {};
  if (key == "cpu-manufacturer") return CpuMaker(type);
  if (key == "hypervisor") return Hypervisor(type);
  if (key == "local-nvme")
    return {.known = !absl::StrContains(GeneralTraits(family).value_or("d"), 'd')};
  if (key == "cpu") return Known(type.vcpus);
  if (key == "memory") return Known(type.memory_mib);
  // The EKS guide does not say which of its labels describe Neuron devices.
  if (auto_mode && type.accelerator == kNeuron) return {};
  if (absl::ConsumePrefix(&key, "gpu-")) return DeviceLabel(type, kNvidia, "nvidia", key);
  if (absl::ConsumePrefix(&key, "accelerator-")) return DeviceLabel(type, kNeuron, "aws", key);
  return {};
}

std::optional<Quantity> CapacityOfType(const InstanceType& type, string_view resource) {
  if (type.cpu == Quantity()) return std::nullopt;
  if (resource == "cpu") return type.cpu;
  if (resource == "memory") return type.memory;
  const std::optional<int> count = type.Count(resource);
  return count ? std::optional(Quantity::Whole(*count)) : std::nullopt;
}

}  // namespace tronc
