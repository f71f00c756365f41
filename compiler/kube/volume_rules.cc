// The API server's rules for volumes and their mounts.
#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "compiler/kube/api_rules.h"
#include "schema/kube/names.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

using PlacesByName = absl::flat_hash_map<string_view, Origin>;

bool ClimbsOut(string_view path) {
  if (!absl::StrContains(path, "..")) return false;
  const std::vector<string_view> parts = absl::StrSplit(path, '/');
  return std::ranges::count(parts, "..") > 0;
}

void CheckInnerPath(const Node& path, bool is_file, Refusals& refusals) {
  if (absl::StartsWith(path.text(), "/") || ClimbsOut(path.text()) ||
      (is_file && absl::StartsWith(path.text(), ".."))) {
    refusals.Add(path.origin(), "the path ", Quote(path.text()), " inside a volume")
        .Help("use a relative path without ..");
  }
}

void CheckMode(const Node& mode, Refusals& refusals) {
  if (mode.integer() >= 0 && mode.integer() <= 0777) return;
  refusals
      .Add(mode.origin(), "the file mode ",
           absl::StrFormat("%d (octal %#o)", mode.integer(), mode.integer()))
      .Help("modes stop at octal 0777, and a number is octal only if it starts with 0");
}

void CheckItems(const Node& source, Refusals& refusals) {
  CheckMode(source["defaultMode"], refusals);
  for (const Node& item : source["items"].items()) {
    refusals.Require(item, "key", "an item");
    refusals.Require(item, "path", "an item");
    CheckInnerPath(item["path"], true, refusals);
    CheckMode(item["mode"], refusals);
  }
}

void CheckSource(const Node& volume, Refusals& refusals) {
  if (const Node& host = volume["hostPath"]; host.is_map()) {
    refusals.Require(host, "path", "a host volume");
    refusals.Choose(host["type"],
                    {"DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket",
                     "CharDevice", "BlockDevice"},
                    "hostPath type");
    if (ClimbsOut(host["path"].text())) {
      refusals.Add(host["path"].origin(), "a host path with .. in it")
          .Help("write the path directly");
    }
  }
  if (volume.size() > 2 && std::ranges::count_if(volume.entries(), [](const Entry& entry) {
                             return entry.value.is_map();
                           }) > 1) {
    refusals.Add(volume.origin(), "a volume with more than one source").Help("keep one");
  }
  for (const auto& [kind, name] : {std::pair<string_view, string_view>{"secret", "secretName"},
                                   {"configMap", "name"},
                                   {"persistentVolumeClaim", "claimName"}}) {
    if (!volume[kind].is_map()) continue;
    refusals.Require(volume[kind], name, "a volume");
    CheckItems(volume[kind], refusals);
  }
  if (const Node& size = volume["emptyDir"]["sizeLimit"];
      size.has_value() && !(Quantity::FromNode(size) >= Quantity())) {
    refusals.Add(size.origin(), "this sizeLimit").Help("use a quantity such as 512Mi");
  }
  CheckMode(volume["projected"]["defaultMode"], refusals);
  for (const Node& source : volume["projected"]["sources"].items()) {
    CheckItems(source["secret"].Or(source["configMap"]), refusals);
    const Node& token = source["serviceAccountToken"];
    if (!token.is_map()) continue;
    refusals.Require(token, "path", "a token");
    refusals.Bound(token["expirationSeconds"], 600, int64_t{1} << 32, "token lifetime");
  }
}

void CheckMounts(const Node& container, const PlacesByName& volumes, Refusals& refusals) {
  const std::span<const Node> mounts = container["volumeMounts"].items();
  PlacesByName paths;
  for (const Node& mount : mounts) {
    refusals.Require(mount, "name", "a mount");
    refusals.Require(mount, "mountPath", "a mount");
    CheckInnerPath(mount["subPath"], false, refusals);
    if (const Node& name = mount["name"]; !name.empty() && !volumes.contains(name.text())) {
      refusals.Add(name.origin(), "a mount of ", Quote(name.text()), ", which is no volume")
          .Help("add it to volumes");
    }
    const Node& path = mount["mountPath"];
    if (mounts.size() == 1 || path.empty()) continue;
    if (const auto [first, is_new] = paths.emplace(path.text(), path.origin()); !is_new) {
      refusals.Add(path.origin(), "two mounts at ", Quote(path.text()))
          .Related(first->second, "the first")
          .Help("give each its own path");
    }
  }
}

}  // namespace

void CheckVolumes(const Node& spec, Refusals& refusals) {
  PlacesByName volumes;
  for (const Node& volume : spec["volumes"].items()) {
    const Node& name = volume["name"];
    refusals.Require(volume, "name", "a volume");
    refusals.MatchIfSet(name, kDnsLabel, "volume name");
    if (const auto [first, is_new] = volumes.emplace(name.text(), name.origin()); !is_new) {
      refusals.Add(name.origin(), "two volumes named ", Quote(name.text()))
          .Related(first->second, "the first")
          .Help("rename one of the two");
    }
    CheckSource(volume, refusals);
  }
  if (spec["volumes"].invalid()) return;
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items()) CheckMounts(container, volumes, refusals);
  }
}

}  // namespace tronc
