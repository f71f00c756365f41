#include "system_config/pool.h"

#include <algorithm>

#include "schema/base/suggest.h"
#include "schema/kube/names.h"
#include "schema/kube/pod_patch.h"
#include "schema/shape/table.h"
#include "system_config/accelerator.h"

namespace tronc {
namespace {

const Table<Pool>& PoolTable() {
  using namespace shapes;
  const auto value = [] { return String().Matching(kLabelValue); };
  const auto taint = [] {
    return Object(
        {Required("key", String()), {"value", String()}, Required("effect", EffectShape())});
  };
  static const Table<Pool> kTable = {
      {&Pool::arch, "arch", ArchShape(), "Pods get it as `kubernetes.io/arch` in `nodeSelector`."},
      {&Pool::accelerator, "accelerator", AcceleratorShape(),
       "Allows the matching device keys in the pool's actions.", "none"},
      {&Pool::written_taints, "taints", ListOf(String() | taint()),
       "Objects, or `key=value:Effect`. Pods tolerate each, whatever its value."},
      {&Pool::instance_types, "instance_types", ListOf(value()).Unique(),
       "Every type that the pool's nodes can be.", "unknown"},
      {&Pool::zones, "zones", ListOf(value()).Unique(),
       "Every zone that the pool's nodes can be in.", "unknown"},
      {&Pool::labels, "labels", MapOf(value() | ListOf(value())).WithKeys(kLabelKey),
       "Other labels of the pool's nodes, each with its value or its possible values."},
      {&Pool::queue, "queue", String().Matching(kDnsSubdomain),
       "Kueue's LocalQueue for the actions in this pool."},
      {&Pool::runtime_class, "runtime_class", String().Matching(kDnsSubdomain),
       "The pods' `runtimeClassName`."},
      {&Pool::scheduler_name, "scheduler_name", String().Matching(kDnsSubdomain),
       "The `schedulerName` of pods whose Neuron request needs the scheduler extension."},
      {&Pool::pod_annotations, "pod_annotations", MapOf(String()).WithKeys(kAnnotationKey),
       "Annotations for the pool's pods."},
      {&Pool::pod, "pod", PodPatchShape(), kPodPatchDescription},
  };
  return kTable;
}

bool CheckTaint(const Taint& taint, const Pool& pool, Findings& findings) {
  const std::vector<string_view> effects = EffectShape().choices;
  const auto twin =
      std::ranges::find_if(pool.taints, [&](const Taint& other) { return other.SameSlot(taint); });
  const auto report = [&](const auto&... message) -> Finding& {
    return findings.Report(Rule::kInvalidPool, taint.origin, message...);
  };
  if (std::ranges::count(effects, taint.effect) == 0) {
    report("unknown taint effect ", Quote(taint.effect))
        .Suggest(DidYouMean(taint.effect, effects),
                 "end the taint with :NoSchedule, :PreferNoSchedule or :NoExecute");
  } else if (!kLabelKey.matches(taint.key)) {
    report("invalid taint key ", Quote(taint.key)).Help("use ", kLabelKey.expected);
  } else if (!kLabelValue.matches(taint.value)) {
    report("invalid taint value ", Quote(taint.value)).Help("use ", kLabelValue.expected);
  } else if (twin != pool.taints.end()) {
    report("a node cannot have the taint ", taint.key, ":", taint.effect, " twice")
        .Related(twin->origin, "first listed here")
        .Help("remove one of the two");
  } else {
    return true;
  }
  return false;
}

void CheckPoolType(const Node& name, Pool& pool, const InstanceTypes& types, Findings& findings) {
  types.ReportUnknown(name, findings);
  const string_view arch = types.ArchOf(name.text());
  if (pool.arch.has_value() && !arch.empty() && arch != pool.arch.text()) {
    pool.valid = false;
    findings
        .Report(Rule::kInvalidPool, name.origin(), name.text(), " is ", arch, ", but the pool ",
                Quote(pool.name.text()), " is ", pool.arch.text())
        .Related(pool.arch.origin(), "the pool's arch")
        .Help("move the instance type to an ", arch, " pool");
  }
  const InstanceType* type = types.Find(name.text());
  const Accelerator* declared = FindAccelerator(pool.accelerator.text());
  if (type != nullptr && declared != nullptr && type->accelerator != declared->name) {
    pool.valid = false;
    const Accelerator* actual = FindAccelerator(type->accelerator);
    findings
        .Report(Rule::kInvalidPool, name.origin(), name.text(), " has ",
                actual != nullptr ? actual->title : "no", " devices, but the pool ",
                Quote(pool.name.text()), " is for ", declared->title)
        .Related(pool.accelerator.origin(), "the pool's accelerator")
        .Help("move the instance type to another pool");
  }
}

}  // namespace

Shape PoolsShape() { return shapes::MapOf(PoolTable().shape()).WithKeys(kLabelValue); }

std::vector<Pool> ReadPools(const Node& pools, const InstanceTypes& types, Findings& findings) {
  std::vector<Pool> read;
  for (const auto& [name, written] : pools.entries()) {
    Pool& pool = read.emplace_back(Pool{.name = name, .valid = written.intact()});
    PoolTable().Fill(written, pool);
    for (const Node& item : pool.written_taints.items()) {
      const Taint taint = Taint::FromNode(item);
      if (CheckTaint(taint, pool, findings)) pool.taints.push_back(taint);
    }
    if (pool.taints.size() < pool.written_taints.size()) pool.valid = false;
    for (const Node& type : pool.instance_types.items()) CheckPoolType(type, pool, types, findings);
  }
  return read;
}

}  // namespace tronc
