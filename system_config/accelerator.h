// The kinds of accelerator that a pool can declare. Architecture is a separate axis.
#pragma once

#include <array>

#include "absl/strings/match.h"
#include "schema/shape/shape.h"

namespace tronc {

inline constexpr string_view kNvidia = "nvidia";
inline constexpr string_view kNeuron = "neuron";

inline constexpr string_view kGpuResource = "nvidia.com/gpu";
inline constexpr string_view kNeuronDeviceResource = "aws.amazon.com/neuron";
inline constexpr string_view kNeuronCoreResource = "aws.amazon.com/neuroncore";
inline constexpr string_view kEfaResource = "vpc.amazonaws.com/efa";

struct Accelerator {
  string_view name;
  string_view title;
  string_view resource;         // Counts whole devices.
  string_view resource_prefix;  // Of every resource that the devices give.
};

inline constexpr std::array<Accelerator, 2> kAccelerators = {{
    {kNvidia, "NVIDIA", kGpuResource, "nvidia.com/"},
    {kNeuron, "Neuron", kNeuronDeviceResource, kNeuronDeviceResource},
}};

inline const Accelerator* FindAccelerator(string_view name) {
  for (const Accelerator& accelerator : kAccelerators) {
    if (accelerator.name == name) return &accelerator;
  }
  return nullptr;
}

inline const Accelerator* AcceleratorFor(string_view resource) {
  for (const Accelerator& accelerator : kAccelerators) {
    if (absl::StartsWith(resource, accelerator.resource_prefix)) return &accelerator;
  }
  return nullptr;
}

inline Shape AcceleratorShape() {
  std::vector<string_view> names;
  names.reserve(kAccelerators.size());
  for (const Accelerator& accelerator : kAccelerators) names.push_back(accelerator.name);
  return shapes::OneOf(std::move(names));
}

inline Shape ArchShape() { return shapes::OneOf({"amd64", "arm64"}); }

}  // namespace tronc
