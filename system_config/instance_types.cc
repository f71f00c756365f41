#include "system_config/instance_types.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "schema/base/suggest.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

constexpr string_view kInstanceTypesCsv =
#include "system_config/instance_types.csv.inc"
    ;

// A family is letters, a generation and more letters, of which a first `g` means Graviton.
string_view ArchByName(string_view name) {
  if (absl::StartsWith(name, "u-") && absl::StrContains(name, "tb1.")) return "amd64";
  const size_t generation = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  const size_t suffix = name.find_first_not_of("0123456789", generation);
  if (generation == 0 || suffix == generation || !absl::StrContains(name, '.') ||
      absl::StartsWith(name, "mac")) {
    return "";
  }
  const bool grace = absl::StrContains(name, "-gb");  // As in p6e-gb200.
  return name[suffix] == 'g' || grace || absl::StartsWith(name, "a1.") ? "arm64" : "amd64";
}

InstanceType ParseTypeRow(string_view row) {
  const auto text = [&row] {
    const string_view cell = row.substr(0, row.find(','));
    row.remove_prefix(std::min(cell.size() + 1, row.size()));
    return cell;
  };
  const auto number = [&text] { return static_cast<int>(ParseDigits(text()).value_or(0)); };
  const string_view name = text();
  return {.name = name,
          .arch = ArchByName(name),
          .vcpus = number(),
          .memory_mib = number(),
          .cpu = Quantity::Milli(number()),
          .memory = Quantity::Mebibytes(number()),
          .accelerator = text(),
          .device = text(),
          .devices = number(),
          .cores_per_device = number(),
          .gpu_memory_mib = number(),
          .efa = number(),
          .max_pods = number()};
}

struct BuiltInTypes {
  BuiltInTypes() {
    const string_view body = kInstanceTypesCsv.substr(kInstanceTypesCsv.find('\n'));
    for (const string_view row : absl::StrSplit(body, '\n', absl::SkipEmpty())) {
      rows.push_back(ParseTypeRow(row));
    }
    by_name.reserve(rows.size());
    for (const InstanceType& type : rows) by_name.emplace(type.name, &type);
  }

  std::vector<InstanceType> rows;
  absl::flat_hash_map<string_view, const InstanceType*> by_name;
};

const BuiltInTypes& BuiltIn() {
  static const BuiltInTypes kTypes;
  return kTypes;
}

void ApplySpec(const Node& spec, InstanceType& type) {
  const auto count = [&](string_view key, int& member) {
    if (spec[key].is_int()) member = static_cast<int>(spec[key].integer());
  };
  type.cpu = Quantity::FromNode(spec["cpus"]).value_or(type.cpu);
  if (spec["mem"].is_int()) type.memory = Quantity::Mebibytes(spec["mem"].integer());
  type.arch = spec["arch"].Or(type.arch).text();
  type.accelerator = spec["accelerator"].Or(type.accelerator).text();
  count("devices", type.devices);
  count("cores_per_device", type.cores_per_device);
  count("efa", type.efa);
}

}  // namespace

std::optional<int> InstanceType::Count(string_view resource) const {
  if (resource == kEfaResource) return efa;
  const Accelerator* maker = AcceleratorFor(resource);
  if (maker == nullptr) return std::nullopt;
  if (maker->name != accelerator) return 0;
  // EC2 counts a part of a GPU, as on g6f, as none, though a node may advertise it as one.
  if (devices == 0 && gpu_memory_mib > 0) return std::nullopt;
  if (resource == maker->resource) return devices;
  // How many cores trn2 advertises depends on a setting of its driver.
  if (resource == kNeuronCoreResource && cores_per_device > 0 && family() != "trn2") {
    return devices * cores_per_device;
  }
  return std::nullopt;
}

std::vector<int> InstanceType::DeviceCounts() const {
  if (device == "trainium" && devices == 16) return {1, 4, 8, 16};
  return {};
}

Shape InstanceTypes::SpecsShape() {
  using namespace shapes;
  const auto count = [] { return Int().AtLeast(0).AtMost(10'000); };
  return MapOf(Object({
      {"cpus", Number().Above(0).In(Shape::Unit::kCores),
       "Allocatable cores. A new type needs it."},
      {"mem", Int().Above(0).In(Shape::Unit::kMebibytes), "Allocatable MiB. A new type needs it."},
      {"arch", ArchShape(), "The architecture.", "from the family's name"},
      {"accelerator", AcceleratorShape(), "The kind of its devices.", "none"},
      {"devices", count(), "GPUs or Neuron devices, as the node advertises them.", "0"},
      {"cores_per_device", count(), "Neuron cores in each device.", "unknown"},
      {"efa", count(), "EFA interfaces.", "0"},
  }));
}

void InstanceTypes::Extend(const Node& specs, Findings& findings) {
  for (const auto& [name, spec] : specs.entries()) {
    const InstanceType* known = Find(name.text());
    if (known == nullptr && (spec["cpus"].absent() || spec["mem"].absent())) {
      findings
          .Report(Rule::kMissingKey, name.origin(), "the new instance type ", name.text(),
                  " needs cpus and mem")
          .Help("set cpus to its allocatable cores, and mem to its allocatable MiB");
      continue;
    }
    const InstanceType blank{.name = name.text(), .arch = ArchByName(name.text())};
    ApplySpec(spec, own_.emplace_back(known != nullptr ? *known : blank));
  }
}

const InstanceType* InstanceTypes::Find(string_view name) const {
  const auto own = std::ranges::find(own_, name, &InstanceType::name);
  if (own != own_.end()) return &*own;
  const auto found = BuiltIn().by_name.find(name);
  return found != BuiltIn().by_name.end() ? found->second : nullptr;
}

std::vector<const InstanceType*> InstanceTypes::All() const {
  std::vector<const InstanceType*> all;
  for (const InstanceType& type : own_) all.push_back(&type);
  for (const InstanceType& type : BuiltIn().rows) {
    if (Find(type.name) == &type) all.push_back(&type);
  }
  return all;
}

string_view InstanceTypes::ArchOf(string_view name) const {
  const InstanceType* type = Find(name);
  return type != nullptr ? type->arch : ArchByName(name);
}

void InstanceTypes::ReportUnknown(const Node& name, Findings& findings) const {
  if (Find(name.text()) != nullptr) return;
  // A near miss in another family is more likely a new type than a slip.
  const string_view family = name.text().substr(0, name.text().find('.'));
  Speller speller(name.text(), 2);
  for (const InstanceType* type : All()) {
    if (type->family() == family) speller.Consider(type->name);
  }
  findings
      .Report(Rule::kUnknownInstanceType, name.origin(), "unknown instance type ",
              Quote(name.text()), ", so tronc cannot tell what fits on it")
      .Suggest(speller.Suggestion(), "describe it under instance_type_specs in the system config");
}

}  // namespace tronc
