#include "compiler/soa/master.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "compiler/soa/dependencies.h"
#include "compiler/soa/master_shape.h"
#include "schema/base/suggest.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

// Checks what no shape can say about the file, and works out what the jobs of a cluster need of it.
class MasterDecoder {
 public:
  MasterDecoder(const Node& file, Arena& arena, Findings& findings)
      : file_(file), arena_(arena), findings_(findings) {}

  Node Decode() {
    CheckPodsLaunch();
    CheckStateStore();
    hosts_ = ReadHosts();
    const std::vector<Entry> jobs = NamedEntries(file_["jobs"], "job");
    ReportRepeatedNames(jobs, "job");
    for (const Entry& job : jobs) CheckJob(job);
    const std::optional<TimeZone> zone = ReadTimeZone(file_["time_zone"], findings_);
    return arena_.Map(
        {{"hosts", hosts_},
         {"context", file_["command_context"]},
         {"launches", file_["k8s_options"]["enabled"]},
         {"final_exit_codes", file_["k8s_options"]["non_retryable_exit_codes"]},
         {"zone", zone ? arena_.Text(zone->name).At(file_["time_zone"].origin()) : Node()}});
  }

 private:
  void CheckPodsLaunch() {
    const Node& options = file_["k8s_options"];
    const Node& path = options["kubeconfig_path"];
    const bool on = options["enabled"].is_true();
    if (!options.intact() || (on && !path.empty())) return;
    const Origin block = file_.KeyOrigin("k8s_options").Or({file_.origin().file});
    findings_
        .Report(Rule::kTronCannotRun, (on ? path : options["enabled"]).origin().Or(block),
                "with this MASTER.yaml, Tron cannot launch any pod")
        .Help(on ? "" : "set k8s_options.enabled to true")
        .Help(path.empty() ? "set k8s_options.kubeconfig_path" : "")
        .Echoes(FindMisspelling(file_, "k8s_options")
                    .Or(FindMisspelling(options, on ? "kubeconfig_path" : "enabled")));
  }

  void CheckStateStore() {
    const Node& store = file_["state_persistence"];
    if (store["store_type"].text() != "dynamodb" || !store.intact()) return;
    for (const string_view key : {"table_name", "dynamodb_region"}) {
      if (!store[key].empty()) continue;
      findings_
          .Report(Rule::kRefusedValue, store["store_type"].origin(), "a dynamodb store needs ", key)
          .Help("set it in state_persistence")
          .Echoes(FindMisspelling(store, key));
    }
    const Node& items = store["max_transact_write_items"];
    if (items.is_int() && (items.integer() == 0 || items.integer() > 100)) {
      findings_
          .Report(Rule::kRefusedValue, items.origin(), "DynamoDB cannot write ", items.integer(),
                  " items at once")
          .Help("use 1 to 100");
    }
  }

  // A node goes by its host name, and a pool by the names of its members.
  Node DefaultName(const Node& item) {
    const auto append = [](std::string* out, const Node& name) {
      absl::StrAppend(out, name.text());
    };
    if (!item["nodes"].is_list()) return item.is_string() ? item : item["hostname"];
    return arena_.Text(absl::StrJoin(item["nodes"].items(), "_", append)).At(item.origin());
  }

  // Tron takes these as a list, or as a mapping whose keys stand in for missing names.
  std::vector<Entry> NamedEntries(const Node& collection, string_view what) {
    std::vector<Entry> entries;
    for (const auto& [key, value] : collection.entries()) {
      entries.push_back({value["name"].Or(key), value});
      if (!value["name"].absent() || kIdentifier.matches(key.text())) continue;
      findings_
          .Report(Rule::kInvalidName, key.origin(), "Tron refuses the ", what, " name ",
                  Quote(key.text()))
          .Help("use ", kIdentifier.expected);
    }
    for (const Node& item : collection.items()) {
      entries.push_back({item["name"].Or(DefaultName(item)), item});
      if (!entries.back().key.absent()) continue;
      findings_.Report(Rule::kRefusedValue, item.origin(), "this ", what, " has no name")
          .Help("add the key name")
          .Echoes(FindMisspelling(item, "name"));
    }
    std::erase_if(entries, [](const Entry& entry) { return !entry.key.is_string(); });
    return entries;
  }

  void ReportRepeatedNames(std::span<const Entry> entries, string_view what) {
    absl::flat_hash_map<string_view, Origin> seen;
    for (const auto& [name, value] : entries) {
      const auto [first, is_new] = seen.try_emplace(name.text(), name.origin());
      if (is_new) continue;
      findings_
          .Report(Rule::kRefusedValue, name.origin(), "a second ", what, " is named ",
                  Quote(name.text()))
          .Related(first->second, "the first one")
          .Help("rename or remove one of the two");
    }
  }

  void CheckNode(const Node& name, const Node& known, string_view help) {
    if (!name.is_string() || known.invalid() || known.Find(name.text()) != nullptr) return;
    findings_
        .Report(Rule::kUnknownNode, name.origin(), "MASTER.yaml has no node ", Quote(name.text()))
        .Suggest(DidYouMean(findings_, name.text(), known.entries(),
                            [](const Entry& e) { return e.key.text(); }),
                 help);
  }

  Node ReadHosts() {
    if (!file_["nodes"].intact() || !file_["node_pools"].intact()) return Node::Invalid({});
    std::vector<Entry> hosts = NamedEntries(file_["nodes"], "node");
    if (file_["nodes"].absent()) hosts.push_back({"localhost", "localhost"});
    for (Entry& host : hosts) host.value = host.value["hostname"].Or(host.value);
    const Node nodes = arena_.Map(hosts);
    for (const auto& [name, pool] : NamedEntries(file_["node_pools"], "node pool")) {
      const std::span<const Node> members = pool["nodes"].items();
      for (const Node& member : members)
        CheckNode(member, nodes, "a pool holds only nodes: add this one under nodes, or remove it");
      if (members.empty()) {
        findings_.Report(Rule::kRefusedValue, pool.KeyOrigin("nodes"), "the node pool is empty")
            .Help("add a node, or remove the pool");
      }
      // Tron picks any member of a pool. The first keeps the output the same on every run.
      hosts.push_back({name, members.empty() ? name : nodes[members[0].text()].Or(name)});
    }
    ReportRepeatedNames(hosts, "node or node pool");
    return arena_.Map(hosts).At(file_.KeyOrigin("nodes").Or({file_.origin().file}));
  }

  void CheckNodeOf(const Node& owner) {
    CheckNode(owner["node"], hosts_,
              "use a node or node pool of MASTER.yaml, or add this one there");
  }

  void CheckAction(const Node& action) {
    CheckNodeOf(action);
    ParseCommand(action["command"], file_["command_context"], findings_);
    const Node& executor = action["executor"];
    if (executor.text() != "kubernetes" && executor.text() != "mesos") return;
    for (const string_view key : {"cpus", "mem", "docker_image"}) {
      if (!action[key].absent()) continue;
      findings_
          .Report(Rule::kRefusedValue, executor.origin(), "a ", executor.text(), " action needs ",
                  key)
          .Help("set it: MASTER.yaml gets none of PaaSTA's defaults");
    }
  }

  void CheckActions(const Node& written) {
    const std::vector<Entry> actions = NamedEntries(written, "action");
    ReportRepeatedNames(actions, "action");
    Job graph;
    for (const auto& [name, value] : actions) {
      CheckAction(value);
      if (name.text() == "cleanup") {
        findings_.Report(Rule::kInvalidName, name.origin(), "the action name cleanup is reserved")
            .Help("rename the action, or make it the job's cleanup_action");
      }
      Action& action = graph.actions.emplace_back();
      action.name = name;
      action.prerequisites = value["requires"];
    }
    if (written.intact()) CheckDependencies(graph, findings_);
  }

  void CheckJob(const Entry& entry) {
    const Node& job = entry.value;
    CheckNodeOf(job);
    ReadTimeZone(job["time_zone"], findings_);
    Findings schedule;
    ReadSchedule(job["schedule"], schedule);
    // PaaSTA's validation never sees these jobs.
    schedule.RemoveIf([](const Finding& f) { return Describe(f.rule).stage == Stage::kPolicy; });
    findings_.Append(std::move(schedule));
    if (job["actions"].intact() && job["actions"].empty()) {
      findings_.Report(Rule::kRefusedValue, job.KeyOrigin("actions"), "the job has no actions")
          .Help("add one, or remove the job");
    }
    CheckActions(job["actions"]);
    if (job["cleanup_action"].is_map()) CheckAction(job["cleanup_action"]);
  }

  Node file_;
  Arena& arena_;
  Findings& findings_;
  Node hosts_;
};

Node DecodeMaster(const Node& written, Arena& arena, Findings& findings) {
  if (written.absent() || written.invalid()) return written;
  const Node name(written.origin().file->path(), {written.origin().file});
  const Node file =
      written.is_null() ? written : Conform({name, written}, MasterShape(), arena, findings);
  return file.invalid() ? file : MasterDecoder(file, arena, findings).Decode();
}

Node ReadMasterFile(ServiceFiles& files, string_view cluster, Findings& findings) {
  if (!IsPlainFileName(cluster)) return {};
  return files.Read("tron", absl::StrCat(cluster, "/MASTER.yaml"), DecodeMaster, findings);
}

// Then UTC would be a guess.
Origin FindZoneElsewhere(ServiceFiles& files) {
  Findings elsewhere;
  for (const DirectoryEntry& cluster : files.ListService("tron")) {
    const Node zone = ReadMasterFile(files, cluster.name, elsewhere)["zone"];
    if (zone.has_value() && zone.text() != "UTC" && zone.text() != "Etc/UTC") return zone.origin();
  }
  return {};
}

}  // namespace

Master ReadMaster(ServiceFiles& files, string_view cluster, Findings& findings) {
  const Node master = ReadMasterFile(files, cluster, findings);
  if (!master.is_map()) {
    return {.hosts = Node::Invalid({}),
            .context = Node::Invalid({}),
            .zone_elsewhere = master.absent() ? FindZoneElsewhere(files) : Origin()};
  }
  return {.found = true,
          .launches_pods = master["launches"].is_true(),
          .hosts = master["hosts"],
          .context = master["context"],
          .final_exit_codes = master["final_exit_codes"],
          .zone = master["zone"].absent()
                      ? TimeZone()
                      : FindTimeZone(master["zone"].text()).value_or(TimeZone())};
}

}  // namespace tronc
