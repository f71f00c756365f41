#include "compiler/kube/resource_advice.h"

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "schema/base/text.h"
#include "schema/kube/quantity.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

// Kubernetes itself prints 1.2Gi as 1288490188800m, so only a small amount is a slip.
void WarnOfMillibytes(string_view what, const Node& amount, Findings& findings) {
  string_view number = amount.text();
  if (!absl::ConsumeSuffix(&number, "m")) return;
  const Quantity bytes = Quantity::FromNode(amount).value_or(Quantity());
  if (bytes <= Quantity() || bytes >= Quantity::Mebibytes(1)) return;
  findings
      .Report(Rule::kMillibytes, amount.origin(), what, " of ", amount.text(), " is only ",
              bytes.ToDouble(), bytes == Quantity::Whole(1) ? " byte" : " bytes",
              ", because m means a thousandth")
      .Help("write ", number, "Mi");
}

// No runtime can start a container in a few megabytes. A request of 1 is a way to ask for none.
void WarnOfBytes(string_view what, const Node& amount, Findings& findings) {
  const std::optional<int64_t> count =
      amount.is_int() ? amount.integer() : ParseDigits(amount.text());
  if (!count || *count <= (what == "request" ? 1 : 0) || *count >= (4 << 20)) return;
  findings
      .Report(Rule::kMillibytes, amount.origin(), "a memory ", what, " of ", *count,
              " has no unit, so it is in bytes")
      .Help("write ", *count, "Mi");
}

// Empty unless the name is a known slip. Any other may belong to a plugin that tronc does not know.
string_view DeviceMeantBy(string_view name) {
  constexpr std::array<std::pair<string_view, string_view>, 8> kSpellings = {{
      {kGpuResource, kGpuResource},
      {"nvidia/gpu", kGpuResource},
      {kNeuronDeviceResource, kNeuronDeviceResource},
      {"aws.amazon.com/neurondevice", kNeuronDeviceResource},
      {kNeuronCoreResource, kNeuronCoreResource},
      {"aws.amazon.com/neuron-core", kNeuronCoreResource},
      {kEfaResource, kEfaResource},
      {"aws.amazon.com/efa", kEfaResource},
  }};
  if (!absl::StrContains(name, '/')) return "";
  for (const auto& [spelling, meant] : kSpellings) {
    if (name != meant && absl::EqualsIgnoreCase(absl::StripSuffix(name, "s"), spelling))
      return meant;
  }
  return "";
}

void AdviseOnAmounts(const Node& resources, Findings& findings) {
  if (resources.empty()) return;
  for (const string_view kind : {"requests", "limits"}) {
    for (const string_view name : {"memory", "ephemeral-storage"})
      WarnOfMillibytes(name, resources[kind][name], findings);
  }
  const Node& limit = resources["limits"]["memory"];
  const Node& request = resources["requests"]["memory"];
  WarnOfBytes("limit", limit, findings);
  if (request != limit) WarnOfBytes("request", request, findings);
  for (const auto& [name, amount] : resources["limits"].entries()) {
    const string_view meant = DeviceMeantBy(name.text());
    if (meant.empty() || Quantity::FromNode(amount) == Quantity()) continue;
    findings
        .Report(Rule::kUnknownDevice, name.origin(), "no current device plugin offers ",
                name.text())
        .Help("ask for ", meant);
  }
}

}  // namespace

void AdviseOnResources(const Node& spec, Findings& findings) {
  AdviseOnAmounts(spec["resources"], findings);
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items())
      AdviseOnAmounts(container["resources"], findings);
  }
  for (const Node& volume : spec["volumes"].items())
    WarnOfMillibytes("a sizeLimit", volume["emptyDir"]["sizeLimit"], findings);
}

}  // namespace tronc
