// Puts into words what keeps a pod from nodes that meet its needs.
#pragma once

#include <string>
#include <vector>

#include "compiler/fit/fit.h"
#include "compiler/kube/pod_view.h"

namespace tronc {

Reason ReasonFor(const Fit::Obstacle& obstacle);
// A line for each example: "fits gpu-1, but its one GPU is held by ml-train-x7k". A holder's
// namespace is shown unless it is `own_namespace`.
std::vector<std::string> DescribeCrowding(const Fit::Crowding& crowding, string_view own_namespace);
// Reports `no-room-now` about the current subject, if it applies.
void ReportNoRoom(const PodView& pod, const Fit& fit, Findings& findings, string_view which = "");

}  // namespace tronc
