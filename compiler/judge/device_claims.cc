#include "compiler/judge/device_claims.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "compiler/cluster/pod_terms.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

// Empty for a class of every driver. Nothing for a selector that says more than the driver's name.
std::optional<std::string> DriverOf(const Node& device_class) {
  const std::span<const Node> selectors = device_class["spec"]["selectors"].items();
  if (device_class.absent() || selectors.size() > 1) return std::nullopt;
  if (selectors.empty()) return "";
  const std::string plain = absl::StrReplaceAll(selectors[0]["cel"]["expression"].text(),
                                                {{" ", ""}, {"\n", ""}, {"'", "\""}});
  string_view name = plain;
  const bool is_simple = absl::ConsumePrefix(&name, "device.driver==\"") &&
                         absl::ConsumeSuffix(&name, "\"") && name.find('"') == string_view::npos;
  return is_simple ? std::optional(std::string(name)) : std::nullopt;
}

// While a driver replaces a pool's slices, only those of the newest generation count.
std::vector<Node> CurrentSlices(const ClusterObjects& cluster) {
  const auto pool_of = [](const Node& slice) {
    return std::pair(slice["spec"]["driver"].text(), slice["spec"]["pool"]["name"].text());
  };
  const auto generation = [](const Node& slice) {
    return slice["spec"]["pool"]["generation"].integer();
  };
  std::vector<Node> slices = cluster.All("ResourceSlice");
  std::map<std::pair<string_view, string_view>, int64_t> newest;
  for (const Node& slice : slices)
    newest[pool_of(slice)] = std::max(newest[pool_of(slice)], generation(slice));
  std::erase_if(slices,
                [&](const Node& slice) { return generation(slice) < newest[pool_of(slice)]; });
  return slices;
}

// Each device's driver, pool and name.
using DeviceNames = std::set<std::tuple<string_view, string_view, string_view>>;
DeviceNames AllocatedDevices(const ClusterObjects& cluster) {
  DeviceNames names;
  for (const Node& claim : cluster.All("ResourceClaim")) {
    for (const Node& one : claim["status"]["allocation"]["devices"]["results"].items()) {
      if (!one["adminAccess"].is_true())
        names.emplace(one["driver"].text(), one["pool"].text(), one["device"].text());
    }
  }
  return names;
}

struct DeviceCount {
  int64_t all = 0;
  int64_t free = 0;
};

// By node and then by driver, with "" for all. Nothing if some device is not one node's own to
// give.
using Devices = std::map<string_view, std::map<std::string, DeviceCount>>;
std::optional<Devices> CountDevices(const ClusterObjects& cluster) {
  if (!cluster.Lists("ResourceSlice")) return std::nullopt;
  const DeviceNames allocated = AllocatedDevices(cluster);
  Devices devices;
  for (const Node& slice : CurrentSlices(cluster)) {
    const Node& spec = slice["spec"];
    const auto is_special = [](const Node& one) {
      return !one["taints"].empty() || !one["consumesCounters"].empty() ||
             one["allowMultipleAllocations"].is_true();
    };
    if (spec["nodeName"].empty() || std::ranges::any_of(spec["devices"].items(), is_special))
      return std::nullopt;
    const auto is_free = [&](const Node& one) {
      return !allocated.contains(
          {spec["driver"].text(), spec["pool"]["name"].text(), one["name"].text()});
    };
    for (const string_view driver : {spec["driver"].text(), string_view()}) {
      DeviceCount& count = devices[spec["nodeName"].text()][std::string(driver)];
      count.all += std::ssize(spec["devices"].items());
      count.free += std::ranges::count_if(spec["devices"].items(), is_free);
    }
  }
  return devices;
}

// Keeps the nodes that have so many devices of each driver.
void NarrowToDevices(Fit& fit, const std::map<std::string, int64_t>& wanted, Devices& devices,
                     const ClusterSnapshot& snapshot) {
  Fit::Obstacle taken{.cause = Reason::Kind::kDevicesInUse};
  for (size_t i = 0; i < fit.nodes.size(); ++i) {
    std::map<std::string, DeviceCount>& has = devices[snapshot.nodes[i].name.text()];
    const auto lacks = [&](int64_t DeviceCount::*count) {
      return std::ranges::any_of(
          wanted, [&](const auto& one) { return has[one.first].*count < one.second; });
    };
    if (lacks(&DeviceCount::all)) fit.nodes[i] = fit.nodes_now[i] = false;
    if (!fit.nodes_now[i] || !lacks(&DeviceCount::free)) continue;
    fit.nodes_now[i] = false;
    if (taken.nodes++ == 0) taken.examples.push_back({snapshot.nodes[i].name.text()});
  }
  if (taken.nodes > 0) fit.crowding_now.push_back(taken);
  fit.node_count = std::ranges::count(fit.nodes, true);
  fit.must_wait =
      fit.node_count > 0 && fit.sources.empty() && std::ranges::count(fit.nodes_now, true) == 0;
}

bool IsMissing(string_view kind, const Node& name, string_view kube_namespace, Origin origin,
               const ClusterObjects& cluster, Findings& findings) {
  if (!name.has_value() || !cluster.Lists(kind) ||
      cluster.Find(kind, kube_namespace, name.text()).has_value())
    return false;
  findings
      .Report(Rule::kMissingReference, origin, "the cluster has no ", kind, " ", Quote(name.text()),
              ", so the pod stays Pending")
      .Help("create it, or correct the name");
  return true;
}

}  // namespace

std::optional<std::vector<DeviceRequest>> FindDeviceRequests(const Node& pod,
                                                             const ClusterObjects& cluster,
                                                             Findings& findings) {
  std::vector<DeviceRequest> requests;
  for (const Node& claim : pod["spec"]["resourceClaims"].items()) {
    const bool is_own = claim["resourceClaimName"].absent();
    const string_view kind = is_own ? "ResourceClaimTemplate" : "ResourceClaim";
    const Node& name = claim[is_own ? "resourceClaimTemplateName" : "resourceClaimName"];
    if (IsMissing(kind, name, NamespaceOf(pod), name.origin(), cluster, findings))
      return std::nullopt;
    const Node& object = cluster.Find(kind, NamespaceOf(pod), name.text());
    const Node& devices = (is_own ? object["spec"] : object)["spec"]["devices"];
    if (object.absent() || !devices["constraints"].empty() ||
        object["status"]["allocation"].has_value())
      requests.push_back({.name = name});
    for (const Node& request : devices["requests"].items()) {
      const Node& exactly = request["exactly"];
      const Node& class_name = exactly["deviceClassName"];
      if (IsMissing("DeviceClass", class_name, "", name.origin(), cluster, findings))
        return std::nullopt;
      const bool is_plain =
          exactly["selectors"].empty() && exactly["allocationMode"].text() != "All";
      requests.push_back({is_plain ? cluster.Find("DeviceClass", "", class_name.text()) : Node(),
                          exactly["count"].Or(1).integer(), name});
    }
  }
  return requests;
}

void TakeBackedResources(PodView& view, const ClusterObjects& cluster,
                         std::vector<DeviceRequest>& requests) {
  constexpr int64_t kFirstWithBacking = 36;
  if (cluster.minor().value_or(kFirstWithBacking) < kFirstWithBacking) return;
  for (const Node& device_class : cluster.All("DeviceClass")) {
    const std::string implicit = absl::StrCat("deviceclass.resource.kubernetes.io/",
                                              device_class["metadata"]["name"].text());
    const auto is_backed = [&](const Need& need) {
      return need.kind == Need::Kind::kResource &&
             (need.key == device_class["spec"]["extendedResourceName"] ||
              need.key.text() == implicit);
    };
    for (const Need& need : view.alternatives[0]) {
      if (is_backed(need))
        requests.push_back(
            {device_class, static_cast<int64_t>(need.amount.ToDouble()), need.key.At(need.origin)});
    }
    for (std::vector<Need>& needs : view.alternatives) std::erase_if(needs, is_backed);
  }
}

Fit WithDevices(Fit fit, std::span<const DeviceRequest> requests, const ClusterSnapshot& snapshot,
                Findings& findings) {
  std::optional<Devices> devices = CountDevices(snapshot.objects);
  std::map<std::string, int64_t> wanted;
  for (const DeviceRequest& request : requests) {
    const std::optional<std::string> driver = DriverOf(request.device_class);
    if (!driver) devices.reset();
    if (driver && !driver->empty()) wanted[*driver] += request.count;
    wanted[""] += request.count;
  }
  if (devices) NarrowToDevices(fit, wanted, *devices, snapshot);
  if (devices && fit.node_count > 0) return fit;
  const Node& name = requests.front().name;
  // A node that is yet to be started may bring such devices.
  if (!devices || !fit.sources.empty() || fit.verdict == Verdict::kUnknown) {
    fit.verdict = Verdict::kUnknown;
    fit.doubts.insert({.kind = Reason::Kind::kUnknownDevices, .what = std::string(name.text())});
    return fit;
  }
  findings.Report(Rule::kUnschedulable, name.origin(), "can run on no node")
      .AboutSubject()
      .Label("no node that meets its other needs has these devices in a ResourceSlice")
      .Help("ask for fewer devices, or check that their driver runs on the nodes");
  return {};
}

}  // namespace tronc
