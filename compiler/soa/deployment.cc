#include "compiler/soa/deployment.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

Node ExpandDeployGroup(const Service& service, const Action& action, Arena& arena,
                       Findings& findings) {
  const Node& group = action.deploy_group;
  if (group.text().find_first_of("{}") == string_view::npos) return group;
  const Node expanded =
      arena.Text(absl::StrReplaceAll(group.text(), {{"{cluster}", service.compute_cluster},
                                                    {"{service}", action.service.text()},
                                                    {"{instance}", action.instance.text()}}));
  if (expanded.text().find_first_of("{}") != string_view::npos) {
    findings
        .Report(Rule::kInvalidValue, group.origin(), "the deploy_group ", Quote(group.text()),
                " has an unknown placeholder")
        .Help("use {cluster}, {service} or {instance}");
    return Node::Invalid(group.origin());
  }
  findings
      .Report(Rule::kDeployGroupPlaceholder, group.origin(), "PaaSTA looks the image up under ",
              Quote(group.text()), " without filling in the placeholder")
      .Help("write the deploy group out in full");
  return expanded.At(group.origin());
}

Deployment FindDeployment(const Service& service, const Action& action,
                          const ResolveContext& context) {
  using namespace shapes;
  static const Shape kFile =
      Object({{"v2", Object({{"deployments", MapOf(Any())}}).Open()}}).Open();
  static const Shape kGroup = Object({Required("docker_image", String()),
                                      Required("git_sha", Any()),
                                      {"image_version", (String() | Number()).OrNull()}})
                                  .Open();
  Findings& findings = context.findings;
  Deployment deployment{
      .file = context.files.Read(action.service.text(), "deployments.json", kFile, findings)};
  if (const Node& file = deployment.file;
      action.deploy_group.is_string() && (file.is_map() || file.is_null()) && file["v2"].absent()) {
    findings.Report(Rule::kMissingKey, {file.origin().file}, "deployments.json lacks the key v2")
        .Help("generate the file again: images are read from v2.deployments");
    return {.file = Node::Invalid(file.origin())};
  }
  const Entry* entry = deployment.file["v2"]["deployments"].Find(action.deploy_group.text());
  if (entry == nullptr || !action.deploy_group.is_string()) return deployment;

  const Node group = Conform(*entry, kGroup, context.arena, findings);
  deployment.image_name = group.invalid() ? group : group["docker_image"];
  deployment.image_version = group["image_version"];
  const Node metadata = action.service == service.name
                            ? service.metadata
                            : ReadServiceMetadata(context.files, action.service.text(), findings);
  deployment.registry = metadata["docker_registry"].Or(context.system.docker_registry);
  return deployment;
}

// The names, sorted, because every action of the tree looks for its service among them.
Node DecodeAuthenticating(const Node& written, Arena& arena, Findings& findings) {
  static const Shape kFile = shapes::Object({{"services", shapes::Strings()}}).Open();
  if (!written.has_value()) return written;
  const Node path(written.origin().file->path(), {written.origin().file});
  const Node services = Conform({path, written}, kFile, arena, findings)["services"];
  std::vector<Node> names(services.items().begin(), services.items().end());
  std::ranges::sort(names, {}, &Node::text);
  return arena.List(names);
}

bool Authenticates(const Action& action, const ResolveContext& context) {
  if (!context.system.token_settings.has_value()) return false;
  const Node names =
      context.files.Read("", "authenticating.yaml", DecodeAuthenticating, context.findings);
  return std::ranges::binary_search(names.items(), action.service.text(), {}, &Node::text);
}

void FindSharedSecretVolumes(const ResolveContext& context, Action& action) {
  for (const Node& volume : action.secret_volumes.items()) {
    const Node& name = volume["secret_name"];
    if (!context.files.HasSecret(kSharedOwner, name.text())) continue;
    action.shared_secret_volumes.push_back(name.text());
    if (!context.files.HasSecret(action.service.text(), name.text())) continue;
    context.findings
        .Report(Rule::kShadowedSecret, name.origin(), "the shared secret ", Quote(name.text()),
                " is mounted instead of the service's own secret of that name")
        .Help("rename the service's secret")
        .Loses();
  }
}

}  // namespace

Node ReadServiceMetadata(ServiceFiles& files, string_view service, Findings& findings) {
  using namespace shapes;
  static const Shape kFile =
      Object({{"docker_registry", String().OrNull()}, {"cost_owner", String().OrNull()}}).Open();
  return files.Read(service, "service.yaml", kFile, findings);
}

void ResolveDeployment(const Service& service, const ResolveContext& context, Action& action) {
  action.expanded_deploy_group =
      ExpandDeployGroup(service, action, context.arena, context.findings);
  FindSharedSecretVolumes(context, action);
  if (action.runs_on == Executor::kSsh) return;
  if (action.image.absent()) action.deployment = FindDeployment(service, action, context);
  action.authenticates = Authenticates(action, context);
}

}  // namespace tronc
