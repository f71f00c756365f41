// The API server's rules for containers: names, environment, resources, ports and privileges.
#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "compiler/kube/api_rules.h"
#include "schema/kube/names.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

bool IsVariableName(string_view name) {
  return !AnyByte(name, [](Bytes b) { return (b < ' ') | (b > '~') | (b == '='); });
}

bool IsDataKey(string_view key) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.", c); };
  return !key.empty() && key.size() <= 253 && key != "." && !absl::StartsWith(key, "..") &&
         std::ranges::all_of(key, allowed);
}

constexpr Pattern kVariableName{"", IsVariableName, "printable ASCII without ="};
constexpr Pattern kDataKey{"", IsDataKey, "1 to 253 letters, digits and -_."};

void CheckVariable(const Node& variable, Refusals& refusals) {
  const Node& name = variable["name"];
  if (name.empty()) refusals.Require(variable, "name", "a variable");
  refusals.Match(name, kVariableName, "variable name");
  const Node& from = variable["valueFrom"];
  if (!from.is_map()) return;
  if (!variable["value"].empty() || std::ranges::count_if(from.entries(), [](const Entry& source) {
                                      return !source.value.is_null();
                                    }) != 1) {
    refusals.Add(from.origin(), "a variable without exactly one source")
        .Help("give either value, or valueFrom with one reference");
  }
  if (const Node& reference = from["secretKeyRef"].Or(from["configMapKeyRef"]);
      reference.is_map()) {
    refusals.Require(reference, "name", "a reference");
    refusals.Require(reference, "key", "a reference");
    refusals.MatchIfSet(reference["name"], kDnsSubdomain, "Secret or ConfigMap name");
    refusals.MatchIfSet(reference["key"], kDataKey, "key");
  }
  if (const Node& path = from["fieldRef"]["fieldPath"]; !absl::StrContains(path.text(), "['")) {
    refusals.Choose(path,
                    {"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
                     "spec.host", "spec.serviceAccountName", "status.hostIP", "status.hostIPs",
                     "status.podIP", "status.podIPs"},
                    "field path");
  }
}

bool IsBasicResource(string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage";
}

bool IsDevice(string_view name) {
  return absl::StrContains(name, '/') && !absl::StrContains(name, "kubernetes.io/");
}

void CheckWholePages(const Entry& amount, Quantity bytes, Refusals& refusals) {
  const string_view size = amount.key.text().substr(kHugePagesPrefix.size());
  const Quantity page = Quantity::Parse(size).value_or(Quantity());
  if (page <= Quantity() || !page.is_whole()) {
    refusals.Add(amount.key.origin(), "the page size ", Quote(size))
        .Help("use hugepages-2Mi or hugepages-1Gi");
  } else if (!bytes.RoundedUp().IsMultipleOf(page)) {
    refusals
        .Add(amount.value.origin(), "an amount of ", amount.key.text(),
             " that is not a whole number of pages")
        .Help("the amount is in bytes, not pages; use a multiple of ", size);
  }
}

void CheckHugePagesHaveCompany(const Node& resources, Refusals& refusals) {
  const Node* pages = nullptr;
  for (const string_view kind : {"requests", "limits"}) {
    for (const Entry& amount : resources[kind].entries()) {
      if (amount.key.text() == "cpu" || amount.key.text() == "memory") return;
      if (IsHugePages(amount.key.text())) pages = &amount.key;
    }
  }
  if (pages != nullptr)
    refusals.Add(pages->origin(), "huge pages without cpu or memory")
        .Help("ask for one of them too");
}

void CheckAmount(const Entry& amount, Refusals& refusals) {
  const auto& [name, value] = amount;
  if (!IsBasicResource(name.text()) &&
      refusals.Match(name, kLabelKey, "resource name") == nullptr &&
      (absl::StrContains(name.text(), '/') ? absl::StartsWith(name.text(), "requests.")
                                           : !IsHugePages(name.text()))) {
    refusals.Add(name.origin(), "the resource ", Quote(name.text()))
        .Help("use cpu, memory, ephemeral-storage, or a name with a domain such as nvidia.com/gpu");
  }
  if (!value.has_value()) return;
  const std::optional<Quantity> quantity = Quantity::FromNode(value);
  if (!quantity) {
    refusals.Add(value.origin(), "the quantity ", Quote(PythonText(value)))
        .Help("use a number with an optional m, k, M, G, Ki, Mi or Gi, such as 512Mi");
  } else if (*quantity < Quantity()) {
    refusals.Add(value.origin(), "a negative amount of ", name.text()).Help("use 0 or more");
  } else if (IsDevice(name.text()) && !quantity->is_whole()) {
    refusals.Add(value.origin(), "a fraction of ", name.text()).Help("use a whole number");
  } else if (IsHugePages(name.text())) {
    CheckWholePages(amount, *quantity, refusals);
  }
}

void CheckPrivileges(const Node& context, Refusals& refusals) {
  if (context["allowPrivilegeEscalation"].is_false() &&
      (context["privileged"].is_true() ||
       context["capabilities"]["add"].Contains("CAP_SYS_ADMIN"))) {
    refusals
        .Add(context.KeyOrigin("allowPrivilegeEscalation"),
             "allowPrivilegeEscalation: false with privileged or CAP_SYS_ADMIN")
        .Help("remove one of the two");
  }
}

void CheckContainer(const Node& container, Refusals& refusals) {
  refusals.Require(container, "name", "a container");
  refusals.MatchIfSet(container["name"], kDnsLabel, "container name");
  refusals.Choose(container["imagePullPolicy"], {"Always", "IfNotPresent", "Never"}, "pull policy");
  CheckImageAndVariables(container, refusals);
  for (const Node& port : container["ports"].items()) {
    refusals.Require(port, "containerPort", "a port");
    refusals.Bound(port["containerPort"], 1, 65535, "port");
    refusals.Bound(port["hostPort"], 0, 65535, "port");
    refusals.Choose(port["protocol"], {"TCP", "UDP", "SCTP"}, "protocol");
  }
  CheckResources(container["resources"], refusals);
  CheckPrivileges(container["securityContext"], refusals);
}

}  // namespace

void CheckImageAndVariables(const Node& container, Refusals& refusals) {
  refusals.Require(container, "image", "a container");
  for (const Node& variable : container["env"].items()) CheckVariable(variable, refusals);
}

void CheckResources(const Node& resources, Refusals& refusals) {
  CheckHugePagesHaveCompany(resources, refusals);
  for (const Entry& limit : resources["limits"].entries()) CheckAmount(limit, refusals);
  for (const Entry& request : resources["requests"].entries()) {
    CheckAmount(request, refusals);
    const string_view name = request.key.text();
    const Node& written = resources["limits"][name];
    const std::optional<Quantity> asked = Quantity::FromNode(request.value);
    const std::optional<Quantity> limit = Quantity::FromNode(written);
    if (!asked || (!limit && !written.absent())) continue;
    if ((IsDevice(name) || IsHugePages(name)) && asked != limit) {
      refusals.Add(request.value.origin(), "a request for ", name, " without an equal limit")
          .Help("set the limit and remove the request, which defaults to it");
    } else if (limit && *asked > *limit) {
      refusals.Add(request.value.origin(), "a request for ", name, " above its limit")
          .Related(written.origin(), "the limit")
          .Help("lower the request, or raise the limit");
    }
  }
}

void CheckContainers(const Node& spec, Refusals& refusals) {
  refusals.Require(spec, "containers", "a pod");
  const bool several = spec["initContainers"].size() + spec["containers"].size() > 1;
  absl::flat_hash_set<string_view> names;
  for (const string_view key : {"initContainers", "containers"}) {
    for (const Node& container : spec[key].items()) {
      CheckContainer(container, refusals);
      CheckProbes(container, key == "initContainers", spec, refusals);
      if (const Node& name = container["name"]; several && !names.insert(name.text()).second) {
        refusals.Add(name.origin(), "two containers named ", Quote(name.text())).Help("rename one");
      }
    }
  }
}

}  // namespace tronc
