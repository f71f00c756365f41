#include "compiler/diff/pod_settings.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/pod/pod.h"
#include "schema/io/writer.h"
#include "schema/kube/taint.h"

namespace tronc {
namespace {

// Several requirements on one label are one: `In` lists intersect, and the others add up.
Node TermMeaning(const Node& term, Arena& arena) {
  std::map<std::pair<string_view, string_view>, std::set<string_view>> merged;
  for (const Node& one : term["matchExpressions"].items()) {
    const string_view op = one["operator"].text();
    const auto [slot, is_new] = merged.try_emplace({one["key"].text(), op});
    if (is_new || op != "In") {
      for (const Node& value : one["values"].items()) slot->second.insert(value.text());
    } else {
      std::erase_if(slot->second,
                    [&](string_view value) { return !one["values"].Contains(value); });
    }
  }
  std::vector<Entry> entries = {{"matchFields", term["matchFields"]}};
  for (const auto& [identity, values] : merged)
    entries.push_back({arena.Text(identity.first, " ", identity.second), arena.Strings(values)});
  return arena.Map(entries);
}

Node TolerationMeaning(const Node& toleration, Arena& arena) {
  const Node op = toleration["operator"].Or("Equal");
  const Node& seconds = toleration["tolerationSeconds"];
  if (!seconds.has_value()) return op;
  return op.text() == "Equal" ? seconds
                              : arena.Map({{"operator", op}, {"tolerationSeconds", seconds}});
}

// Each step adds the fields that it knows, and takes them out of what is left for AddRest.
class PodWalker {
 public:
  PodWalker(const Task& task, const Node& pod, SettingList& out)
      : task_(task), pod_(pod), spec_(pod["spec"]), out_(out), arena_(out.arena()) {
    for (const Node& volume : spec_["volumes"].items())
      volumes_.emplace(volume["name"].text(), volume);
  }

  void Walk() {
    AddContainer("", WithoutOwnCommand(MainContainer(pod_)));
    AddSidecars("containers", spec_["containers"].items());
    AddSidecars("initContainers", spec_["initContainers"].items());
    for (const auto& [name, volume] : volumes_) {
      if (!mounted_.contains(name)) out_.Add(out_.Join("volumes", name), volume);
    }
    AddAffinity(spec_["affinity"]);
    AddTolerations();
    const Node& spread = spec_["topologySpreadConstraints"];
    const bool usual = !spread.absent() && spread == BuildSpread(task_, arena_);
    out_.Add("topologySpreadConstraints", usual ? Node("by topology.kubernetes.io/zone") : spread);
    out_.AddTree("podSecurityContext", spec_["securityContext"]);
    AddRest("", spec_,
            {"containers", "initContainers", "volumes", "affinity", "tolerations",
             "topologySpreadConstraints", "securityContext"});
    const Node& metadata = pod_["metadata"];
    out_.AddEach("labels", metadata["labels"]);
    out_.AddEach("annotations", metadata["annotations"]);
    AddRest("metadata", metadata, {"name", "labels", "annotations"});
  }

 private:
  void AddRest(string_view path, const Node& map, std::initializer_list<string_view> done) {
    for (const auto& [key, value] : map.entries()) {
      if (std::ranges::count(done, key.text()) == 0)
        out_.AddTree(out_.Join(path, key.text()), value);
    }
  }

  // The action's `command` shows it, without the dates of one run.
  Node WithoutOwnCommand(const Node& container) {
    const std::span<const Node> args = container["args"].items();
    const bool own = args.size() == 1 && args[0].origin() == task_.action->command.origin();
    return own || args.empty() ? arena_.With(container, {{"args", {}}}) : container;
  }

  void AddSidecars(string_view path, std::span<const Node> containers) {
    for (const Node& one : containers) {
      if (!IsMainContainer(one)) AddContainer(out_.Join(path, one["name"].text()), one);
    }
  }

  void AddContainer(string_view path, const Node& container) {
    const string_view resources = out_.Join(path, "resources");
    out_.AddEach(resources, container["resources"]["limits"]);
    AddRest(resources, container["resources"], {"limits"});
    const string_view env = out_.Join(path, "env");
    for (const Node& variable : container["env"].items()) {
      // That one repeats Spark's settings, secrets and all, and they are compared one by one.
      if (task_.spark_settings.has_value() && variable["name"].text() == "SCS_CONF_STR") continue;
      out_.Add(out_.Join(env, variable["name"].text()),
               variable["value"].Or(variable["valueFrom"]).Or(""));
    }
    for (const Node& mount : container["volumeMounts"].items()) AddMount(path, mount);
    AddCapabilities(path, container["securityContext"]["capabilities"]);
    AddRest(out_.Join(path, "securityContext"), container["securityContext"], {"capabilities"});
    out_.Add(out_.Join(path, "entrypoint"), container["command"]);
    // An action that is not deployed has no image, and that is known.
    if (container["image"].has_value()) out_.Add(out_.Join(path, "image"), container["image"]);
    AddRest(path, container,
            {"image", "resources", "env", "volumeMounts", "securityContext", "command"});
  }

  // A volume's name is only a link to its mount.
  void AddMount(string_view path, const Node& mount) {
    const string_view name = mount["name"].text();
    mounted_.insert(name);
    std::vector<Entry> entries;
    for (const Node& half : {volumes_[name], mount}) {
      std::ranges::copy_if(half.entries(), std::back_inserter(entries), [](const Entry& entry) {
        return entry.key.text() != "name" && entry.key.text() != "mountPath";
      });
    }
    out_.Add(out_.Join(out_.Join(path, "volumes"), mount["mountPath"].text()), arena_.Map(entries));
  }

  // A capability that is added leaves the dropped ones, which is no second change.
  void AddCapabilities(string_view path, const Node& capabilities) {
    const Node& added = capabilities["add"];
    std::vector<Node> dropped(capabilities["drop"].items().begin(),
                              capabilities["drop"].items().end());
    std::ranges::copy_if(DroppedCapabilities(), std::back_inserter(dropped),
                         [&](const Node& name) { return added.Contains(name.text()); });
    out_.Add(out_.Join(path, "cap_add"), out_.AsSet(added));
    out_.Add(out_.Join(path, "cap_drop"), out_.AsSet(Node::List(dropped)));
  }

  void AddAffinity(const Node& affinity) {
    const Node& nodes = affinity["nodeAffinity"];
    const Node& terms =
        nodes["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"];
    out_.AddEach("affinity", terms.size() == 1 ? TermMeaning(terms.items()[0], arena_) : terms);
    std::map<std::string, int64_t> weights;  // The scheduler adds up those of equal terms.
    for (const Node& one : nodes["preferredDuringSchedulingIgnoredDuringExecution"].items())
      weights[CompactJson(TermMeaning(one["preference"], arena_))] += one["weight"].integer();
    for (const auto& [term, weight] : weights) out_.Add(out_.Join("preferences", term), weight);
    AddRest("affinity", affinity, {"nodeAffinity"});
  }

  // One taint may be tolerated in several ways.
  void AddTolerations() {
    std::map<std::string, std::map<std::string, Node>> by_taint;
    for (const Node& one : spec_["tolerations"].items()) {
      const Node meaning = TolerationMeaning(one, arena_);
      by_taint[Taint::FromNode(one).ToString()].emplace(CompactJson(meaning), meaning);
    }
    for (const auto& [taint, ways] : by_taint) {
      const Node all = arena_.ListOf(ways, [](const auto& way) { return way.second; });
      out_.Add(out_.Join("tolerations", taint), all.size() == 1 ? all.items()[0] : all);
    }
  }

  const Task& task_;
  const Node& pod_;
  const Node& spec_;
  SettingList& out_;
  Arena& arena_;
  std::map<string_view, Node> volumes_;
  std::set<string_view> mounted_;
};

}  // namespace

void AddPodSettings(const Task& task, const Node& pod, SettingList& settings) {
  PodWalker(task, pod, settings).Walk();
}

}  // namespace tronc
