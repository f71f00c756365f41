#include "compiler/audit/pool_usage.h"

#include "compiler/driver/pipeline.h"
#include "compiler/fit/node_pool_roles.h"

namespace tronc {

namespace {

bool MayHideAction(const Diagnostic& diagnostic) {
  const auto is_action = [](const Subject& subject) { return !subject.action.empty(); };
  return diagnostic.key_path.ends_with(".pool") ||
         std::ranges::none_of(diagnostic.subjects, is_action);
}

void AddNodePools(const ClusterContext& context, PoolList& list) {
  for (const NodeTemplate& maker : context.matcher().templates()) {
    if (maker.node_pool == nullptr) continue;
    const std::vector<string_view> names = PoolsMadeBy(maker, context.system());
    for (const string_view name : names) list.pools[std::string(name)].node_pools.push_back(&maker);
    if (names.empty()) list.other_node_pools.push_back(&maker);
  }
}

}  // namespace

absl::StatusOr<PoolList> ListPools(const ProjectState& project, const ClusterContext& context) {
  PoolList list{.report = context.Diagnose({}, {.output = true})};
  if (!list.report.passed()) return list;
  std::map<std::string, PoolUsage>& pools = list.pools;
  for (const Pool& pool : context.system().pools)
    pools[std::string(pool.name.text())].declared = &pool;
  for (const ClusterNode& node : context.snapshot().nodes) {
    const Node& pool = node.labels[context.system().pool_label.text()];
    if (pool.has_value()) pools[std::string(pool.text())].nodes.push_back(node.name.text());
  }
  AddNodePools(context, list);

  Pipeline pipeline(
      project, {.target = &kPodTarget, .stages = {Stage::kReading, Stage::kInput, Stage::kUnread}});
  const absl::Status status = pipeline.Select({}, Clusters::kOne);
  const bool any = !pools.empty() || !list.other_node_pools.empty();
  if (absl::IsNotFound(status) && any && context.inputs().soa_dir == ".") return list;
  if (!status.ok()) return status;
  std::vector<std::vector<std::pair<std::string, std::string>>> by_file(pipeline.files().size());
  pipeline.Run([&](size_t index, const Build& build) {
    for (const CompiledJob& job : build.jobs) {
      for (const auto& [task, pod, pods] : job.actions) {
        for (const JudgedPod& one : pods) {
          if (one.pool.has_value() && (one.role.empty() || one.pool != task.action->pool))
            by_file[index].emplace_back(one.pool.text(), task.action->id);
        }
      }
    }
  });
  const absl::StatusOr<Report> report = pipeline.Finish(/*strict=*/false);
  if (!report.ok()) return report.status();
  std::ranges::copy_if(report->diagnostics, std::back_inserter(list.report.diagnostics),
                       MayHideAction);
  list.report.summary.unread = report->summary.unread;
  for (auto& file : by_file) {
    for (auto& [pool, action] : file) pools[pool].actions.push_back(std::move(action));
  }
  return list;
}

}  // namespace tronc
