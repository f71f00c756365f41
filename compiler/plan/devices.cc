#include <algorithm>

#include "compiler/fit/matcher.h"
#include "compiler/fit/node_pool_roles.h"
#include "compiler/plan/task.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "schema/kube/quantity.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

bool IsExtendedResource(const Node& resource, Findings& findings) {
  if (resource.text() == "aws.amazon.com/neurondevice") {
    findings
        .Report(Rule::kInvalidValue, resource.origin(), resource.text(),
                " was removed in Neuron 2.20, so no node offers it")
        .Help("use neuron_devices, which asks for ", kNeuronDeviceResource);
  } else if (!absl::StrContains(resource.text(), '/') && !IsHugePages(resource.text())) {
    findings
        .Report(Rule::kInvalidValue, resource.origin(), "the extended resource ",
                Quote(resource.text()), " has no domain")
        .Help("write it in full, as in ", kEfaResource, ", or use cpus, mem, disk or gpus");
  } else {
    return true;
  }
  return false;
}

// Huge pages are measured in bytes, which the API rules check. All else is counted.
bool IsAmountOf(const Node& resource, const Node& amount, Findings& findings) {
  if (!amount.is_string() || IsHugePages(resource.text())) return true;
  findings
      .Report(Rule::kWrongType, amount.origin(), resource.text(),
              " must be an integer, not a string")
      .Help("write a whole number, with no quotes and no unit");
  return false;
}

// The two Neuron resources count the same devices, so a pod can ask for only one of them.
bool CountSameDevices(string_view left, string_view right) {
  const auto is_neuron = [](string_view resource) {
    return resource == kNeuronDeviceResource || resource == kNeuronCoreResource;
  };
  return left == right || (is_neuron(left) && is_neuron(right));
}

std::vector<Entry> CollectDevices(const Action& action, Placement& placement, Findings& findings) {
  std::vector<Entry> devices;
  const auto add = [&](const Node& resource, const Node& count) {
    if (!count.is_string() && count.integer() == 0) return;
    // Only an accelerator can be asked for by two keys.
    const bool accelerator = AcceleratorFor(resource.text()) != nullptr;
    for (const Entry& earlier : std::span(devices).first(accelerator ? devices.size() : 0)) {
      if (!CountSameDevices(earlier.key.text(), resource.text())) continue;
      findings
          .Report(Rule::kConflictingKeys, resource.origin(),
                  "the action asks for the same devices twice")
          .Label("asked for here as ", resource.text())
          .Related(earlier.key.origin(), "asked for here as ", earlier.key.text())
          .Help("keep one of the two");
      placement.intact = false;
      return;
    }
    devices.push_back({resource, count});
  };
  add({kGpuResource, action.written.KeyOrigin("gpus")}, action.gpus);
  add({kNeuronDeviceResource, action.written.KeyOrigin("neuron_devices")}, action.neuron_devices);
  add({kNeuronCoreResource, action.written.KeyOrigin("neuron_cores")}, action.neuron_cores);
  for (const auto& [resource, count] : action.extended_resources.entries()) {
    if (IsExtendedResource(resource, findings) && IsAmountOf(resource, count, findings)) {
      add(resource, count);
    } else {
      placement.intact = false;
    }
  }
  return devices;
}

// Only its pool gives an action the tolerations that it does not write itself.
void ReportMissingPool(const Node& resource, const Accelerator& needed,
                       std::span<const std::string> pools, const Task& task,
                       const PlanContext& context) {
  const auto is_open = [&](const Pool& pool) {
    return pool.accelerator.text() == needed.name && pool.taints.empty();
  };
  if (!task.placement.tolerations.empty() || std::ranges::any_of(context.system.pools, is_open))
    return;
  context.findings
      .Report(Rule::kUndeclaredPool, resource.origin(),
              "the action names no pool, and the pools with ", needed.title, " devices are tainted")
      .Help("set pool to ", JoinWords({pools.begin(), pools.end()}, "or"));
}

// Where a pool declares no accelerator, its NodePool knows better.
bool KarpenterSupplies(const Pool& pool, const Accelerator& needed, const PlanContext& context) {
  return pool.accelerator.absent() && context.matcher != nullptr &&
         std::ranges::any_of(context.matcher->templates(), [&](const NodeTemplate& maker) {
           return std::ranges::count(PoolsMadeBy(maker, context.system), pool.name.text()) > 0 &&
                  AllowsDevices(maker, needed.name);
         });
}

// Returns whether the pool may have these devices.
bool CheckAccelerator(const Node& resource, const Task& task, const PlanContext& context) {
  const Accelerator* needed = AcceleratorFor(resource.text());
  const Pool* pool = task.placement.pool;
  if (needed == nullptr || (pool != nullptr && pool->accelerator.text() == needed->name))
    return true;
  if (pool != nullptr && KarpenterSupplies(*pool, *needed, context)) return true;
  std::vector<std::string> others;
  for (const Pool& other : context.system.pools) {
    if (other.accelerator.text() == needed->name &&
        std::ranges::count(context.closed_pools, other.name.text()) == 0)
      others.push_back(Quote(other.name.text()));
  }
  const std::string name = Quote(task.action->pool.text());
  if (pool == nullptr) {
    if (others.empty()) return true;
    if (task.pool.absent()) {
      ReportMissingPool(resource, *needed, others, task, context);
      return true;
    }
    context.findings
        .Report(Rule::kUndeclaredPool, resource.origin(), "node_pools does not say that the pool ",
                name, " has ", needed->title, " devices")
        .Help("set the pool's accelerator in node_pools, or set pool to ", JoinWords(others, "or"));
    return true;
  }
  if (pool->accelerator.invalid()) return false;
  const Accelerator* actual = FindAccelerator(pool->accelerator.text());
  context.findings
      .Report(Rule::kWrongAccelerator, resource.origin(), "the pool ", name, " has no ",
              needed->title, " devices; ",
              others.empty() ? (context.closed_pools.empty() ? "no other pool has any"
                                                             : "no remaining pool has any")
                             : "they are in " + JoinWords(others))
      .Related(pool->accelerator.origin().Or(pool->name.origin()), "the pool declares ",
               actual != nullptr ? actual->name : "no accelerator")
      .Help(others.empty()
                ? absl::StrCat("declare a pool with \"accelerator\": \"", needed->name, "\"")
                : "set pool to " + JoinWords(others, "or"));
  return false;
}

bool AllowsType(const Placement& placement, string_view type) {
  const auto allows = [&](const Requirement& requirement) {
    return requirement.key.text() != kInstanceTypeLabel || requirement.Matches(type);
  };
  return std::ranges::all_of(placement.selectors, allows) &&
         std::ranges::all_of(placement.affinities, allows);
}

// More than one, but not all, of a node's devices or cores must be neighbours, which only the
// scheduler extension sees to.
void PlanNeuronScheduler(const Entry& request, Task& task, const PlanContext& context) {
  const Pool& pool = *task.placement.pool;
  bool unknown = pool.instance_types.empty();
  string_view larger;
  for (const Node& name : pool.instance_types.items()) {
    if (!AllowsType(task.placement, name.text())) continue;
    const InstanceType* type = context.system.instance_types.Find(name.text());
    const std::optional<int> all = type != nullptr ? type->Count(request.key.text()) : std::nullopt;
    unknown = unknown || !all;
    if (all > request.value.integer()) larger = name.text();
  }
  if (unknown || !larger.empty()) task.scheduler_name = pool.scheduler_name;
  if (larger.empty() || !pool.scheduler_name.absent()) return;
  context.findings
      .Report(Rule::kNeuronScheduler, request.key.origin(),
              "asking for only some of the devices of one ", larger,
              " node needs the Neuron scheduler extension")
      .Related(pool.name.origin(), "the pool names no scheduler")
      .Help("set scheduler_name for the pool, or ask for one or all of a node's devices");
}

}  // namespace

void PlanDevices(Task& task, const PlanContext& context) {
  task.devices = CollectDevices(*task.action, task.placement, context.findings);
  const Pool* pool = task.placement.pool;
  if (pool != nullptr) task.runtime_class = pool->runtime_class;
  for (const Entry& request : task.devices) {
    if (!CheckAccelerator(request.key, task, context)) {
      task.placement.misplaced_device = request.key.origin();
    } else if (pool != nullptr && CountSameDevices(request.key.text(), kNeuronDeviceResource) &&
               request.value.integer() > 1) {
      PlanNeuronScheduler(request, task, context);
    }
  }
}

}  // namespace tronc
