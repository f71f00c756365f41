// What each type of machine offers. The built-in figures are from the instance type reference of
// the Karpenter provider for AWS (Apache-2.0), for Amazon Linux 2023, before DaemonSets.
#pragma once

#include <deque>
#include <vector>

#include "schema/base/finding.h"
#include "schema/kube/quantity.h"
#include "schema/shape/shape.h"

namespace tronc {

struct InstanceType {
  string_view name;
  string_view arch;
  int vcpus = 0;  // These two are the nominal size, and 0 where that is not known.
  int memory_mib = 0;
  Quantity cpu;  // These two are allocatable.
  Quantity memory;
  string_view accelerator;
  string_view device;  // Set for other makers' devices too, which have no `accelerator`.
  int devices = 0;
  int cores_per_device = 0;
  int gpu_memory_mib = 0;
  int efa = 0;
  int max_pods = 0;  // What its network interfaces allow by default, and 0 where that is not known.

  string_view family() const { return name.substr(0, name.find('.')); }
  // How many of a device resource a node advertises, if the type decides that.
  std::optional<int> Count(string_view resource) const;
  // The only numbers of Neuron devices that a pod can be given. Empty: any number.
  std::vector<int> DeviceCounts() const;
};

// The built-in table, with the site's additions and corrections.
class InstanceTypes {
 public:
  static Shape SpecsShape();
  // Takes a conforming `instance_type_specs`.
  void Extend(const Node& specs, Findings& findings);

  const InstanceType* Find(string_view name) const;
  std::vector<const InstanceType*> All() const;
  // From the table, or else from AWS's way of naming families. Empty if neither tells.
  string_view ArchOf(string_view name) const;
  void ReportUnknown(const Node& name, Findings& findings) const;

 private:
  std::deque<InstanceType> own_;
};

}  // namespace tronc
