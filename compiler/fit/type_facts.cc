#include "compiler/fit/type_facts.h"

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
  if (type.accelerator != accelerator) return {.known = true};
  if (fact == "count") return Known(type.devices);
  if (fact == "manufacturer") return Known(maker);
  if (fact == "name" && !type.device.empty()) return Known(type.device);
  if (fact == "memory" && type.gpu_memory_mib > 0) return Known(type.gpu_memory_mib);
  return {};
}

}  // namespace

bool IsTypeLabel(string_view key) {
  return key == kInstanceTypeLabel || key == kArchLabel ||
         absl::StartsWith(key, kKarpenterTypePrefix);
}

TypeLabel LabelOfType(const InstanceType& type, string_view key) {
  if (key == kInstanceTypeLabel) return Known(type.name);
  if (key == kArchLabel) return type.arch.empty() ? TypeLabel() : Known(type.arch);
  const string_view family = type.family();
  const size_t generation = family.find_first_of("0123456789");
  if (!absl::ConsumePrefix(&key, kKarpenterTypePrefix) || generation == string_view::npos ||
      family == type.name)
    return {};
  if (key == "family") return Known(family);
  if (key == "category") return Known(family.substr(0, generation));
  if (key == "generation") return Known(family.substr(generation, 1));
  if (key == "size") return Known(type.name.substr(family.size() + 1));
  if (type.vcpus == 0) return {};
  if (key == "cpu") return Known(type.vcpus);
  if (key == "memory") return Known(type.memory_mib);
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
