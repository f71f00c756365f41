// Dynamic Resource Allocation: devices are matched by driver and count.
#pragma once

#include <vector>

#include "compiler/fit/matcher.h"

namespace tronc {

struct DeviceRequest {
  Node device_class;  // Absent if it is not known, or the request says more than class and count.
  int64_t count = 1;
  Node name;  // Of the claim or the resource.
};

// What the pod's claims ask for. Reports a claim, template or class that the snapshot shows to be
// missing, and then returns nothing.
std::optional<std::vector<DeviceRequest>> FindDeviceRequests(const Node& pod,
                                                             const ClusterObjects& cluster,
                                                             Findings& findings);

// Takes out of the view the resources that a DeviceClass serves, and adds requests for them.
void TakeBackedResources(PodView& view, const ClusterObjects& cluster,
                         std::vector<DeviceRequest>& requests);

// The fit, with only those nodes that have the devices. Reports it if that leaves none.
Fit WithDevices(Fit fit, std::span<const DeviceRequest> requests, const ClusterSnapshot& snapshot,
                Findings& findings);

}  // namespace tronc
