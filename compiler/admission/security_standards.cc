#include "compiler/admission/security_standards.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "compiler/admission/plugins.h"

namespace tronc {
namespace {

constexpr auto kBaselineCapabilities = std::to_array<string_view>(
    {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
     "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"});

constexpr auto kRestrictedVolumes =
    std::to_array<string_view>({"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral",
                                "image", "persistentVolumeClaim", "projected", "secret"});

// With the minor version from which each is allowed.
using Allowed = std::pair<string_view, int64_t>;

constexpr auto kSeLinuxTypes = std::to_array<Allowed>({{"", 0},
                                                       {"container_t", 0},
                                                       {"container_init_t", 0},
                                                       {"container_kvm_t", 0},
                                                       {"container_engine_t", 31}});

constexpr auto kSafeSysctls = std::to_array<Allowed>({
    {"kernel.shm_rmid_forced", 0},
    {"net.ipv4.ip_local_port_range", 0},
    {"net.ipv4.tcp_syncookies", 0},
    {"net.ipv4.ping_group_range", 0},
    {"net.ipv4.ip_unprivileged_port_start", 0},
    {"net.ipv4.ip_local_reserved_ports", 27},
    {"net.ipv4.tcp_fin_timeout", 29},
    {"net.ipv4.tcp_keepalive_time", 29},
    {"net.ipv4.tcp_keepalive_intvl", 29},
    {"net.ipv4.tcp_keepalive_probes", 29},
    {"net.ipv4.tcp_rmem", 32},
    {"net.ipv4.tcp_wmem", 32},
    {"net.ipv4.tcp_slow_start_after_idle", 37},
    {"net.ipv4.tcp_notsent_lowat", 37},
});

class SecurityAudit {
 public:
  SecurityAudit(const Node& spec, int64_t minor)
      : spec_(spec),
        pod_context_(spec["securityContext"]),
        containers_(AllContainers(spec)),
        minor_(minor) {}

  std::vector<SecurityBreach> Take() && { return std::move(breaches_); }

  void CheckBaseline(const Node& metadata) {
    for (const string_view key : {"hostNetwork", "hostPID", "hostIPC"})
      ForbidIf(spec_[key].is_true(), spec_[key], key);
    for (const Node& volume : spec_["volumes"].items())
      ForbidIf(volume["hostPath"].is_map(), volume["hostPath"]["path"], "a hostPath volume",
               "mount a PersistentVolumeClaim, a Secret or an emptyDir instead");
    for (const Node& sysctl : pod_context_["sysctls"].items())
      ForbidIf(!Allows(kSafeSysctls, sysctl["name"]), sysctl["name"],
               absl::StrCat("the sysctl ", sysctl["name"].text()));
    for (const auto& [key, value] : metadata["annotations"].entries()) {
      const bool confined = value.empty() || value.text() == "runtime/default" ||
                            absl::StartsWith(value.text(), "localhost/");
      ForbidIf(absl::StartsWith(key.text(), "container.apparmor.security.beta.kubernetes.io/") &&
                   !confined,
               value, "this AppArmor profile");
    }
    CheckBaselineContext(pod_context_);
    for (const Node& container : containers_) {
      CheckBaselineContext(container["securityContext"]);
      CheckHosts(container);
    }
  }

  void CheckRestricted() {
    for (const Node& volume : spec_["volumes"].items()) {
      for (const auto& [kind, source] : volume.entries()) {
        const bool allowed = std::ranges::count(kRestrictedVolumes, kind.text()) > 0 ||
                             kind.text() == "hostPath" || source.is_null();
        ForbidIf(!allowed, kind, absl::StrCat("a volume of type ", kind.text()),
                 "mount it through a PersistentVolumeClaim");
      }
    }
    if (!has_own_users()) CheckUser(pod_context_);
    for (const Node& container : containers_) {
      const Node& context = container["securityContext"];
      CheckProcMount(context);
      if (!has_own_users()) CheckUser(context);
      ForbidIf(
          !has_own_users() && !context["runAsNonRoot"].Or(pod_context_["runAsNonRoot"]).is_bool(),
          container["name"], "a container that may run as root", "set runAsNonRoot: true");
      if (minor_ < 25 || spec_["os"]["name"].text() != "windows") CheckLinuxRestrictions(container);
    }
  }

 private:
  // Root in a user namespace is not the node's.
  bool has_own_users() const { return minor_ >= 35 && spec_["hostUsers"].is_false(); }

  void ForbidIf(bool breached, const Node& value, string_view what, string_view repair = "") {
    if (breached && std::ranges::count(breaches_, what, &SecurityBreach::what) == 0)
      breaches_.push_back({value.origin(), std::string(what), repair});
  }

  bool Allows(std::span<const Allowed> allowed, const Node& name) const {
    return std::ranges::any_of(allowed, [&](const Allowed& one) {
      return one.first == name.text() && minor_ >= one.second;
    });
  }

  void CheckBaselineContext(const Node& context) {
    ForbidIf(context["privileged"].is_true(), context["privileged"], "a privileged container");
    ForbidIf(context["windowsOptions"]["hostProcess"].is_true(),
             context["windowsOptions"]["hostProcess"], "hostProcess");
    for (const Node& name : context["capabilities"]["add"].items())
      ForbidIf(std::ranges::count(kBaselineCapabilities, name.text()) == 0, name,
               absl::StrCat("the capability ", name.text()));
    for (const string_view key : {"seccompProfile", "appArmorProfile"})
      ForbidIf(context[key]["type"].text() == "Unconfined", context[key]["type"],
               absl::StrCat("an Unconfined ", key));
    const Node& labels = context["seLinuxOptions"];
    ForbidIf(!labels["user"].empty() || !labels["role"].empty() ||
                 !Allows(kSeLinuxTypes, labels["type"]),
             labels, "these seLinuxOptions");
    if (!has_own_users()) CheckProcMount(context);
  }

  void CheckProcMount(const Node& context) {
    ForbidIf(context["procMount"].has_value() && context["procMount"].text() != "Default",
             context["procMount"], "a procMount");
  }

  void CheckHosts(const Node& container) {
    for (const Node& port : container["ports"].items())
      ForbidIf(port["hostPort"].integer() != 0, port["hostPort"], "a hostPort");
    if (minor_ < 34) return;
    const Node& hooks = container["lifecycle"];
    for (const Node& handler : {container["livenessProbe"], container["readinessProbe"],
                                container["startupProbe"], hooks["postStart"], hooks["preStop"]}) {
      for (const string_view kind : {"httpGet", "tcpSocket"})
        ForbidIf(!handler[kind]["host"].empty(), handler[kind]["host"],
                 "a host in a probe or hook");
    }
  }

  void CheckUser(const Node& context) {
    ForbidIf(context["runAsNonRoot"].is_false(), context["runAsNonRoot"], "runAsNonRoot: false");
    ForbidIf(minor_ >= 23 && context["runAsUser"] == Node(0), context["runAsUser"], "runAsUser: 0");
  }

  void CheckLinuxRestrictions(const Node& container) {
    const Node& context = container["securityContext"];
    const Node& name = container["name"];
    ForbidIf(minor_ >= 19 && !context["seccompProfile"].Or(pod_context_["seccompProfile"]).is_map(),
             name, "a container without a seccomp profile",
             "set seccompProfile: {type: RuntimeDefault}");
    ForbidIf(minor_ >= 8 && !context["allowPrivilegeEscalation"].is_false(), name,
             "a container that may gain privileges",
             "set allowPrivilegeEscalation: false on each container");
    if (minor_ < 22) return;
    ForbidIf(!context["capabilities"]["drop"].Contains("ALL"), name,
             "a container that keeps capabilities",
             "set capabilities: {drop: [ALL]} on each container");
    for (const Node& added : context["capabilities"]["add"].items())
      ForbidIf(added.text() != "NET_BIND_SERVICE", added,
               absl::StrCat("the capability ", added.text()));
  }

  const Node& spec_;
  const Node& pod_context_;
  std::vector<Node> containers_;
  int64_t minor_;
  std::vector<SecurityBreach> breaches_;
};

}  // namespace

std::vector<SecurityBreach> FindSecurityBreaches(const Node& metadata, const Node& spec,
                                                 string_view level, int64_t minor) {
  if (level != "baseline" && level != "restricted") return {};
  SecurityAudit audit(spec, minor);
  audit.CheckBaseline(metadata);
  if (level == "restricted") audit.CheckRestricted();
  return std::move(audit).Take();
}

void ReportSecurityBreaches(Rule rule, string_view demand, const Node& level,
                            std::span<const SecurityBreach> breaches, Findings& findings) {
  if (breaches.empty()) return;
  const auto repair = [](const SecurityBreach& breach) {
    return breach.repair.empty() ? "remove it" : breach.repair;
  };
  const SecurityBreach& first = breaches.front();
  Finding& finding = findings
                         .Report(rule, first.origin, demand, " the Pod Security level ",
                                 level.text(), ", which refuses ", first.what)
                         .Related(level.origin(), "the level is set here")
                         .Help(repair(first));
  for (const SecurityBreach& breach : breaches.subspan(1))
    finding.Help("it also refuses ", breach.what, "; ", repair(breach));
}

}  // namespace tronc
