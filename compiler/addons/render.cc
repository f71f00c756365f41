#include "compiler/addons/render.h"

#include <algorithm>
#include <array>

#include "compiler/addons/addons.h"
#include "compiler/pod/pod.h"
#include "compiler/report/triage.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

struct Addon {
  string_view name;
  string_view key;  // Under `addons` in the system config.
  void (*render)(const Rendering&);
};

constexpr std::array<Addon, 3> kAddons = {{
    {"device-plugins", "device_plugins", RenderDevicePlugins},
    {"taint-policy", "taint_policy", RenderTaintPolicy},
    {"node-agents", "node_agents", RenderNodeAgents},
}};

// What the add-on lacks, if anything.
string_view Obstacle(const Addon& addon, const Node& settings, const ClusterContext& context) {
  if (addon.render != RenderNodeAgents) return "";
  if (settings["image"].absent()) return "addons.node_agents.image in the system config";
  return context.snapshot().nodes.empty() ? "Nodes from --state" : "";
}

Document WriteAddon(const AddonObject& object, Format format) {
  Document document{.kind = std::string(object.node["kind"].text()),
                    .name = std::string(object.node["metadata"]["name"].text())};
  if (format == Format::kJson) {
    AppendJson(object.node, document.text);
    document.text += '\n';
    return document;
  }
  const auto comment = [&](string_view path, const Node& value) {
    return path.empty() ? object.comment : DescribeOrigin(path, value);
  };
  AppendCommentedYaml(object.node, comment, document.text);
  return document;
}

}  // namespace

std::vector<std::string> AddonNames() {
  std::vector<std::string> names;
  names.reserve(kAddons.size());
  for (const Addon& addon : kAddons) names.emplace_back(addon.name);
  return names;
}

Result RenderAddons(const ClusterContext& context, const std::vector<std::string>& names,
                    Format format) {
  Arena arena;
  Findings findings;
  std::vector<AddonObject> objects;
  for (const Addon& addon : kAddons) {
    const Node& settings = context.system().addons[addon.key];
    const bool named = std::ranges::count(names, addon.name) > 0;
    if ((!named && !names.empty()) || settings["enabled"].is_false() || !context.intact()) continue;
    const string_view lack = Obstacle(addon, settings, context);
    if (lack.empty()) {
      addon.render({context.system(), context.snapshot(), settings, arena, findings, objects});
    } else if (named) {
      return {.failure = absl::StrCat("the add-on ", addon.name, " needs ", lack)};
    } else if (!settings.absent()) {
      findings
          .Report(Rule::kIgnoredKey, context.system().addons.KeyOrigin(addon.key), addon.name,
                  " is not rendered")
          .Help("it needs ", lack);
    }
  }
  Result result;
  SetReport(context.Diagnose(findings, {.output = true}), result);
  if (!result.passed) return result;
  for (const AddonObject& object : objects) result.documents.push_back(WriteAddon(object, format));
  return result;
}

}  // namespace tronc
