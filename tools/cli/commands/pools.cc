#include "absl/strings/str_join.h"
#include "compiler/addons/render.h"
#include "compiler/audit/audit.h"
#include "compiler/audit/pool_usage.h"
#include "compiler/fit/value_set.h"
#include "compiler/report/triage.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "tools/cli/common_flags.h"
#include "tools/render/diagnostics.h"
#include "tools/render/documents.h"
#include "tools/render/json_values.h"
#include "tools/render/table.h"

namespace tronc {
namespace {

struct PoolsFlags {
  CommonFlags common;
  std::string format;
  std::vector<std::string> addons;
  std::vector<std::string> files;
  bool strict = false;
};

std::vector<std::string> TaintTexts(const std::vector<Taint>& taints) {
  std::vector<std::string> texts;
  texts.reserve(taints.size());
  for (const Taint& taint : taints) texts.push_back(taint.ToString());
  return texts;
}

template <typename Names>
std::string Counted(const Names& names) {
  return names.empty()
             ? "0"
             : absl::StrCat(names.size(), ": ", JoinWords({names.begin(), names.end()}, "and", 2));
}

std::vector<string_view> KnownTypes(const NodeTemplate& maker) {
  std::vector<string_view> names;
  names.reserve(maker.types.size());
  for (const InstanceType* type : maker.types) names.push_back(type->name);
  return names;
}

std::string NodePoolRows(const NodeTemplate& maker, string_view indent) {
  std::vector<Row> rows = {
      {"known types", Counted(KnownTypes(maker))},
      {"taints", absl::StrJoin(TaintTexts(maker.taints), ", ")},
      {"startup taints", absl::StrJoin(TaintTexts(maker.node_pool->startup_taints), ", ")}};
  std::erase_if(rows, [](const Row& row) { return row[1].empty(); });
  return AlignColumns(rows, indent);
}

std::string PoolsText(const PoolList& list, bool with_nodes) {
  const Paint paint(Stream::kOutput);
  std::string out;
  for (const auto& [name, usage] : list.pools) {
    const Pool pool = usage.declared != nullptr ? *usage.declared : Pool();
    std::vector<Row> rows = {{"accelerator", std::string(pool.accelerator.text())},
                             {"architecture", std::string(pool.arch.text())},
                             {"instance types", absl::StrJoin(TextsOf(pool.instance_types), ", ")},
                             {"zones", absl::StrJoin(TextsOf(pool.zones), ", ")},
                             {"taints", absl::StrJoin(TaintTexts(pool.taints), ", ")},
                             {"actions", Counted(usage.actions)},
                             {"nodes", with_nodes ? Counted(usage.nodes) : ""}};
    std::erase_if(rows, [](const Row& row) { return row[1].empty(); });
    absl::StrAppend(&out, out.empty() ? "" : "\n", paint.Bold(Printable(name)),
                    usage.declared != nullptr ? "\n" : " (not in node_pools)\n",
                    AlignColumns(rows, "  "));
    for (const NodeTemplate* maker : usage.node_pools) {
      absl::StrAppend(&out, "  NodePool ", Printable(maker->node_pool->name.text()), "\n",
                      NodePoolRows(*maker, "    "));
    }
  }
  for (const NodeTemplate* maker : list.other_node_pools) {
    absl::StrAppend(&out, out.empty() ? "" : "\n", "NodePool ",
                    paint.Bold(Printable(maker->node_pool->name.text())), " (in no pool)\n",
                    NodePoolRows(*maker, "  "));
  }
  return out;
}

Node TaintsJson(const std::vector<Taint>& taints, Arena& arena) {
  return arena.ListOf(taints, [&](const Taint& taint) { return taint.ToNode(arena); });
}

Node NodePoolsJson(const std::vector<const NodeTemplate*>& makers, Arena& arena) {
  return arena
      .ListOf(makers,
              [&](const NodeTemplate* maker) {
                return arena.Map(
                    {{"name", maker->node_pool->name},
                     {"known_types", arena.Strings(KnownTypes(*maker))},
                     {"taints", TaintsJson(maker->taints, arena)},
                     {"startup_taints", TaintsJson(maker->node_pool->startup_taints, arena)}});
              })
      .UnlessEmpty();
}

std::string PoolsJson(const PoolList& list, bool with_nodes) {
  Arena arena;
  const Node pools = arena.ListOf(list.pools, [&](const auto& named) {
    const PoolUsage& usage = named.second;
    const Pool pool = usage.declared != nullptr ? *usage.declared : Pool();
    return arena.Map({{"name", named.first},
                      {"declared", usage.declared != nullptr},
                      {"accelerator", pool.accelerator.Or(Node::Null())},
                      {"arch", pool.arch.Or(Node::Null())},
                      {"instance_types", pool.instance_types.Or(Node::List({}))},
                      {"zones", pool.zones.Or(Node::List({}))},
                      {"taints", TaintsJson(pool.taints, arena)},
                      {"actions", arena.Strings(usage.actions)},
                      {"nodes", with_nodes ? arena.Strings(usage.nodes) : Node()},
                      {"node_pools", NodePoolsJson(usage.node_pools, arena)}});
  });
  std::string text;
  AppendJson(arena.Map({{"pools", pools},
                        {"other_node_pools", NodePoolsJson(list.other_node_pools, arena)}}),
             text);
  return text + "\n";
}

Exit RunList(const ProjectState& project, const ClusterContext& context, const PoolsFlags& flags) {
  const absl::StatusOr<PoolList> list = ListPools(project, context);
  if (!list.ok()) return Trouble(list.status());
  PrintAside(list->report.diagnostics);
  if (list->report.passed() && list->pools.empty())
    PrintNote("no action names a pool, and the system config declares none in node_pools");
  if (list->report.passed() || !list->pools.empty())
    Print((flags.format == "json" ? PoolsJson : PoolsText)(*list, context.snapshot().given));
  return ExitFor(list->report.passed());
}

Exit RunRender(const ProjectState& /*project*/, const ClusterContext& context,
               const PoolsFlags& flags) {
  if (!context.system().origin && context.system().node_pools.absent() &&
      context.system().addons.absent()) {
    return Trouble("found no system config; name it with --system-config");
  }
  const Format format = flags.format == "json" ? Format::kJson : Format::kYaml;
  const Result result = RenderAddons(context, flags.addons, format);
  if (!result.failure.empty()) return Trouble(result.failure);
  PrintAside(result.diagnostics);
  if (!result.passed) return Exit::kFaults;
  if (result.documents.empty())
    PrintError(
        "note: nothing to render: no pool declares an accelerator or taints, or those add-ons are "
        "off\n");
  Spool none;
  PrintObjects(result.documents, none, format);
  return Exit::kSuccess;
}

Exit RunAudit(const ProjectState& /*project*/, const ClusterContext& context,
              const PoolsFlags& flags) {
  const absl::StatusOr<Audit> audit = AuditPools(context, flags.files, flags.strict);
  if (!audit.ok()) return Trouble(audit.status());
  const size_t nodes = context.snapshot().nodes.size();
  const size_t node_pools = context.snapshot().node_pools.size();
  if (audit->daemon_sets == 0 && nodes == 0 && node_pools == 0) {
    PrintNote(
        "only the pools' definitions were checked; to check more, pass files that hold DaemonSets, "
        "and pass Nodes with --state");
  }
  std::vector<std::string> checked = {Count(context.system().pools.size(), "pool"),
                                      Count(audit->daemon_sets, "DaemonSet"), Count(nodes, "node")};
  if (node_pools > 0) checked.push_back(Count(node_pools, "NodePool"));
  PrintReport({.command = "pools audit",
               .diagnostics = audit->report.diagnostics,
               .strict = audit->report.strict,
               .checked = JoinWords(checked),
               .summary = audit->report.summary},
              flags.format);
  return ExitFor(audit->report.passed());
}

}  // namespace

Command PoolsCommand() {
  const auto flags = std::make_shared<PoolsFlags>();
  const auto with_context =
      [flags](Exit (*run)(const ProjectState&, const ClusterContext&, const PoolsFlags&)) {
        return [flags, run] {
          const ProjectState project(flags->common.Resolve());
          const auto context = project.LoadNamed();
          return context.ok() ? run(project, **context, *flags) : Trouble(context.status());
        };
      };
  const std::vector<Flag> common =
      flags->common.PlatformFlags() + std::vector<Flag>{flags->common.ClusterFlag()};
  const std::vector<Flag> without_tree = flags->common.PlatformFlagsWithoutTree();
  const std::vector<Flag> list = {
      {"--format", &flags->format, "", "The format (default: text)", {"text", "json"}}};
  const std::vector<Flag> render = {
      {"--addon", &flags->addons, "", "Only this add-on", AddonNames()},
      {"-o,--output", &flags->format, "", "The format (default: yaml)", {"yaml", "json"}}};
  const std::vector<Flag> audit = {
      {"FILE", &flags->files, "", "Manifests with DaemonSets; - is standard input"},
      FormatFlag(flags->format),
      {"--strict", &flags->strict, "", "Fail on warnings too"}};
  return {.name = "pools",
          .summary = "List the node pools, render their add-ons, or audit them",
          .example = "tronc pools list",
          .subcommands = {
              {"list", "Show each pool, with its actions and nodes",
               "tronc pools list --state nodes.json", common + list, with_context(RunList)},
              {"render", "Write device plugins, a taint policy and node agents",
               "tronc pools render --addon device-plugins | kubectl apply -f -",
               without_tree + render, with_context(RunRender)},
              {"audit", "Find DaemonSets and nodes that have drifted from the pools",
               "kubectl get daemonsets -A -o json | tronc pools audit - --state nodes.json",
               without_tree + audit, with_context(RunAudit)},
          }};
}

}  // namespace tronc
