#include "compiler/cluster/snapshot.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/cluster/node_shapes.h"
#include "compiler/kube/versions.h"
#include "schema/base/suggest.h"
#include "schema/shape/conform.h"

namespace tronc {
namespace {

// These are most of what kubectl prints, and none bears on scheduling.
constexpr auto kUnusedNodeKeys = std::to_array<string_view>(
    {"images", "addresses", "managedFields", "volumesAttached", "volumesInUse"});

const Shape& ClusterNodeShape() {
  using namespace shapes;
  static const Shape kShape = OpenObject({
      Required("metadata", NamedMetadata()),
      {"spec", OpenObject({{"taints", TaintsShape()}, {"unschedulable", Bool().OrNull()}})},
      {"status", OpenObject({{"allocatable", ResourceListShape()}})},
  });
  return kShape;
}

ClusterNode ReadClusterNode(const Node& node) {
  const Node& spec = node["spec"];
  ClusterNode cluster_node{.name = node["metadata"]["name"],
                           .labels = node["metadata"]["labels"],
                           .allocatable = node["status"]["allocatable"],

                           .taints = TaintsOf(spec["taints"])};
  if (spec["unschedulable"].is_true()) {
    cluster_node.taints.push_back(
        {"node.kubernetes.io/unschedulable", "", kNoSchedule, spec.KeyOrigin("unschedulable")});
  }
  return cluster_node;
}

bool IsList(const Node& object) {
  return absl::EndsWith(object["kind"].text(), "List") && object.Find("items") != nullptr;
}

void Flatten(const Node& object, Arena& arena, std::vector<Node>& objects) {
  if (!IsList(object)) {
    if (!object.is_null()) objects.push_back(object);
    return;
  }
  const Node kind = Node(absl::StripSuffix(object["kind"].text(), "List")).UnlessEmpty();
  for (const Node& item : object["items"].items()) {
    const bool unnamed = item.is_map() && item["kind"].absent() && kind.has_value();
    Flatten(
        unnamed ? arena.With(item, {{"kind", kind}, {"apiVersion", object["apiVersion"]}}) : item,
        arena, objects);
  }
}

// Other kinds are passed over, so that one file can hold all of a cluster. Returns whether this
// object, which is neither a Node nor a NodePool, may have been meant as one, or as a list of them.
bool ReportDoubtfulKind(const Node& object, Findings& findings) {
  constexpr std::array<string_view, 2> kKinds = {"Node", "NodePool"};
  const Node& kind = object["kind"];
  if (object.invalid() || kind.invalid()) return true;
  const bool has_items = object["items"].is_list();
  const string_view advice = has_items ? "write kind: List" : "write kind: Node or kind: NodePool";
  if (kind.text().empty()) {
    findings.Report(Rule::kMissingKey, object.origin(), "this object of the snapshot has no kind")
        .Help(advice);
    return true;
  }
  const std::optional<std::string> suggestion =
      has_items ? std::nullopt : DidYouMean(kind.text(), kKinds);
  if (!suggestion && !has_items) return false;
  findings
      .Report(Rule::kInvalidValue, kind.origin().Or(object.origin()), "the kind ",
              Quote(kind.text()), " is unknown, so this object is left out of the snapshot")
      .Suggest(suggestion, advice);
  return true;
}

// Two listings of one node differ in their versions and times, which do not matter.
bool SchedulesAlike(const Node& left, const Node& right) {
  return left["metadata"]["labels"] == right["metadata"]["labels"] &&
         left["spec"] == right["spec"] &&
         left["status"]["allocatable"] == right["status"]["allocatable"];
}

// The Nodes and NodePools of one file or of several.
struct InventoryObjects {
  // By kind and name. Invalid where that object has a fault.
  std::map<std::pair<string_view, string_view>, Node> named;
  std::vector<Node> others;
  bool lists_nodes = false;
  bool complete = true;

  void Add(const Node& object, Findings& findings) {
    const string_view kind = object["kind"].text();
    const Node& name = object["metadata"]["name"];
    const auto [place, is_new] = named.try_emplace({kind, name.text()}, object);
    Node& kept = place->second;
    if (object.intact() && kept.intact()) {
      if (is_new || SchedulesAlike(kept, object)) return;
      findings
          .Report(Rule::kConflictingKeys, name.origin(), "two different ", kind, "s are named ",
                  Quote(name.text()))
          .Related(kept["metadata"]["name"].origin(), "the first")
          .Help("a cluster can hold only one; rename or remove the other");
    }
    kept = Node::Invalid(object.origin());
    complete = false;
  }
};

// By its text, because a file that does not parse has lines to show too.
bool MayHoldSecrets(const SourceFile& file) {
  // On a large file memmem is several times as fast as string_view::find.
  const auto has = [text = file.text()](string_view word) {
    return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
  };
  return has("\"env\"") || has("env:") || has("Secret") || has("ConfigMap");
}

absl::StatusOr<InventoryObjects> ReadSnapshotFile(const std::string& path, const Reader& reader,
                                                  const Abridger& pods, Arena& arena,
                                                  Findings& findings) {
  const Node documents = reader.ReadDocuments(path, {.limits = kSnapshotLimits,
                                                     .dialect = Dialect::kKubectl,
                                                     .skipped_keys = kUnusedNodeKeys,
                                                     .abridger = &pods});
  if (documents.absent()) return absl::NotFoundError("the snapshot " + path + " does not exist");
  InventoryObjects objects{.complete = documents.intact()};
  bool is_inventory =
      documents.invalid() || std::ranges::any_of(documents.items(), [](const Node& document) {
        return IsList(document) && document["items"].empty();
      });
  for (const Node& written : FlattenLists(documents, arena)) {
    const Node& kind = written["kind"];
    if (IsForeignNodePool(written)) {
      objects.others.push_back(written);
      is_inventory = true;
    } else if (kind.text() == "Node" || kind.text() == "NodePool") {
      const Shape& shape = kind.text() == "Node" ? ClusterNodeShape() : NodePoolShape();
      objects.Add(Conform({kind, written}, shape, arena, findings), findings);
      is_inventory = true;
    } else if (IsKnownObject(written)) {
      objects.others.push_back(written);
    } else if (ReportDoubtfulKind(written, findings)) {
      objects.complete = false;
      is_inventory = is_inventory || written["metadata"].is_map() || written["items"].is_list();
    }
  }
  objects.lists_nodes = is_inventory;
  if (const SourceFile* file = documents.origin().file; MayHoldSecrets(*file)) file->Conceal();
  if (is_inventory || !objects.others.empty()) return objects;
  return absl::InvalidArgumentError(
      path + " holds no Node or NodePool; make it with `kubectl get nodes -o json`");
}

}  // namespace

std::vector<string_view> ClusterSnapshot::NamesOf(const std::vector<bool>& chosen) const {
  std::vector<string_view> names;
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) names.push_back(nodes[i].name.text());
  }
  return names;
}

std::vector<Node> FlattenLists(const Node& documents, Arena& arena) {
  std::vector<Node> objects;
  for (const Node& document : documents.items()) Flatten(document, arena, objects);
  return objects;
}

absl::StatusOr<ClusterSnapshot> ReadSnapshot(std::span<const std::string> paths,
                                             const Reader& reader, Arena& arena,
                                             Findings& findings) {
  InventoryObjects all;
  ClusterSnapshot snapshot;
  const Abridger pods = snapshot.pods.MakeAbridger(arena);
  for (const std::string& path : paths) {
    const absl::StatusOr<InventoryObjects> file =
        ReadSnapshotFile(path, reader, pods, arena, findings);
    if (!file.ok()) return file.status();
    // A later file replaces an earlier one's object of the same name.
    for (const auto& [name, object] : file->named) all.named[name] = object;
    for (const Node& object : file->others) {
      if (object["kind"].text() == "Pod") {
        snapshot.pods.Add(object, arena);
        snapshot.objects.NotePods();
      } else {
        snapshot.objects.Add(object);
      }
      if (IsForeignNodePool(object)) snapshot.foreign_node_pools.push_back(object);
    }
    snapshot.given = snapshot.given || file->lists_nodes;
    snapshot.complete = snapshot.complete && file->complete;
  }
  snapshot.pods.Sort();
  for (const auto& [name, object] : all.named) {
    const string_view kind = object["kind"].text();
    if (kind == "Node") snapshot.nodes.push_back(ReadClusterNode(object));
    // No kubelet is newer than the API server.
    if (const auto minor = MinorOf(object["status"]["nodeInfo"]["kubeletVersion"].text());
        minor > snapshot.objects.minor())
      snapshot.objects.set_minor(*minor);
    if (kind == "NodePool") snapshot.node_pools.push_back(ReadNodePool(object, arena));
    for (const string_view key : kCloudPoolLabels)
      snapshot.has_cloud_pools |= object["metadata"]["labels"][key].has_value();
  }
  return snapshot;
}

}  // namespace tronc
