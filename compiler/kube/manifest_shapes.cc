#include "compiler/kube/manifest_shapes.h"

#include <limits>
#include <map>

#include "absl/strings/str_split.h"

namespace tronc {
namespace manifest_shapes {
namespace {

// Keys of one shape, separated by spaces.
struct FieldGroup {
  string_view keys;
  Shape shape;
};

// Go reads null as a zero value, so every shape here allows it. Which fields are required is left
// to the rules, for the same reason.
Shape Struct(std::initializer_list<FieldGroup> groups) {
  std::vector<Field> fields;
  for (const FieldGroup& group : groups) {
    for (const string_view key : absl::StrSplit(group.keys, ' '))
      fields.push_back({key, group.shape});
  }
  return shapes::Object(std::move(fields)).OrNull();
}

Shape Text() { return shapes::String().OrNull(); }
Shape Switch() { return shapes::Bool().OrNull(); }
Shape Int64() { return shapes::Int().OrNull(); }
Shape Int32() {
  using Range = std::numeric_limits<int32_t>;
  return Int64().AtLeast(Range::min()).AtMost(Range::max());
}
Shape Amount() { return Text() | shapes::Number(); }
Shape Many(Shape item) { return shapes::ListOf(std::move(item)).OrNull(); }
Shape Keyed(Shape value) { return shapes::MapOf(std::move(value)).OrNull(); }
Shape Unread() { return Struct({}).Open(); }

Shape Metadata() {
  return Struct({
      {"name generateName namespace selfLink uid resourceVersion", Text()},
      {"creationTimestamp deletionTimestamp", Text()},
      {"generation deletionGracePeriodSeconds", Int64()},
      {"labels annotations", Keyed(Text())},
      {"finalizers", Many(Text())},
      {"ownerReferences managedFields", Many(Unread())},
  });
}

Shape Expressions() { return Many(Struct({{"key operator", Text()}, {"values", Many(Text())}})); }

Shape LabelSelector() {
  return Struct({{"matchLabels", Keyed(Text())}, {"matchExpressions", Expressions()}});
}

Shape Affinity() {
  const Shape term = Struct({{"matchExpressions matchFields", Expressions()}});
  const Shape node = Struct({
      {"requiredDuringSchedulingIgnoredDuringExecution",
       Struct({{"nodeSelectorTerms", Many(term)}})},
      {"preferredDuringSchedulingIgnoredDuringExecution",
       Many(Struct({{"weight", Int32()}, {"preference", term}}))},
  });
  const Shape pod_term = Struct({
      {"labelSelector namespaceSelector", LabelSelector()},
      {"namespaces matchLabelKeys mismatchLabelKeys", Many(Text())},
      {"topologyKey", Text()},
  });
  const Shape pod = Struct({
      {"requiredDuringSchedulingIgnoredDuringExecution", Many(pod_term)},
      {"preferredDuringSchedulingIgnoredDuringExecution",
       Many(Struct({{"weight", Int32()}, {"podAffinityTerm", pod_term}}))},
  });
  return Struct({{"nodeAffinity", node}, {"podAffinity podAntiAffinity", pod}});
}

Shape SpreadConstraint() {
  return Struct({
      {"topologyKey whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy", Text()},
      {"maxSkew minDomains", Int32()},
      {"labelSelector", LabelSelector()},
      {"matchLabelKeys", Many(Text())},
  });
}

Shape FieldReference() { return Struct({{"apiVersion fieldPath", Text()}}); }
Shape ResourceReference() {
  return Struct({{"containerName resource", Text()}, {"divisor", Amount()}});
}

Shape Variable() {
  const Shape from = Struct({
      {"fieldRef", FieldReference()},
      {"resourceFieldRef", ResourceReference()},
      {"configMapKeyRef secretKeyRef", Struct({{"name key", Text()}, {"optional", Switch()}})},
      {"fileKeyRef", Unread()},
  });
  return Struct({{"name value", Text()}, {"valueFrom", from}});
}

Shape Resources() {
  return Struct(
      {{"limits requests", Keyed(Amount())}, {"claims", Many(Struct({{"name request", Text()}}))}});
}

Shape ContainerSecurity() {
  return Struct({
      {"privileged runAsNonRoot readOnlyRootFilesystem allowPrivilegeEscalation", Switch()},
      {"runAsUser runAsGroup", Int64()},
      {"procMount", Text()},
      {"capabilities", Struct({{"add drop", Many(Text())}})},
      {"seLinuxOptions windowsOptions seccompProfile appArmorProfile", Unread()},
  });
}

Shape PodSecurity() {
  return Struct({
      {"runAsUser runAsGroup fsGroup", Int64()},
      {"runAsNonRoot", Switch()},
      {"supplementalGroups", Many(Int64())},
      {"supplementalGroupsPolicy fsGroupChangePolicy seLinuxChangePolicy", Text()},
      {"sysctls", Many(Struct({{"name value", Text()}}))},
      {"seLinuxOptions windowsOptions seccompProfile appArmorProfile", Unread()},
  });
}

Shape Container() {
  const FieldGroup port{"port", Text() | shapes::Int()};
  const FieldGroup exec{"exec", Struct({{"command", Many(Text())}})};
  const FieldGroup tcp{"tcpSocket", Struct({port, {"host", Text()}})};
  const FieldGroup http{"httpGet",
                        Struct({port,
                                {"path host scheme protocol", Text()},
                                {"httpHeaders", Many(Struct({{"name value", Text()}}))}})};
  const Shape probe = Struct({
      exec,
      tcp,
      http,
      {"grpc", Struct({{"port", Int32()}, {"service mode", Text()}})},
      {"initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold",
       Int32()},
      {"terminationGracePeriodSeconds", Int64()},
  });
  const Shape hook = Struct({exec, tcp, http, {"sleep", Struct({{"seconds", Int64()}})}});
  const Shape source = Struct({{"name", Text()}, {"optional", Switch()}});
  const Shape mount = Struct({
      {"name mountPath subPath subPathExpr mountPropagation recursiveReadOnly", Text()},
      {"bindMountOptions", Many(Text())},
      {"readOnly", Switch()},
  });
  return Struct({
      {"name image imagePullPolicy workingDir restartPolicy", Text()},
      {"terminationMessagePath terminationMessagePolicy", Text()},
      {"command args", Many(Text())},
      {"stdin stdinOnce tty", Switch()},
      {"ports",
       Many(Struct({{"name protocol hostIP", Text()}, {"hostPort containerPort", Int32()}}))},
      {"env", Many(Variable())},
      {"envFrom", Many(Struct({{"prefix", Text()}, {"configMapRef secretRef", source}}))},
      {"resources", Resources()},
      {"volumeMounts", Many(mount)},
      {"securityContext", ContainerSecurity()},
      {"resizePolicy restartPolicyRules volumeDevices", Many(Unread())},
      {"livenessProbe readinessProbe startupProbe", probe},
      {"lifecycle", Struct({{"postStart preStop", hook}, {"stopSignal", Text()}})},
  });
}

Shape Template(Shape spec) { return Struct({{"metadata", Metadata()}, {"spec", std::move(spec)}}); }

Shape ClaimSpec() {
  return Struct({
      {"accessModes", Many(Text())},
      {"selector", LabelSelector()},
      {"resources", Struct({{"limits requests", Keyed(Amount())}})},
      {"volumeName storageClassName volumeMode volumeAttributesClassName", Text()},
      {"dataSource", Struct({{"apiGroup kind name", Text()}})},
      {"dataSourceRef", Struct({{"apiGroup kind name namespace", Text()}})},
  });
}

Shape Volume() {
  const FieldGroup files{"items", Many(Struct({{"path", Text()},
                                               {"mode", Int32()},
                                               {"user", Int64()},
                                               {"fieldRef", FieldReference()},
                                               {"resourceFieldRef", ResourceReference()}}))};
  const FieldGroup items{
      "items", Many(Struct({{"key path", Text()}, {"mode", Int32()}, {"user", Int64()}}))};
  const FieldGroup optional{"optional", Switch()};
  const FieldGroup mode{"defaultMode", Int32()};
  const FieldGroup user{"defaultUser", Int64()};
  const Shape projection = Struct({
      {"secret configMap", Struct({{"name", Text()}, items, optional})},
      {"serviceAccountToken",
       Struct({{"audience path", Text()}, {"expirationSeconds user", Int64()}})},
      {"downwardAPI", Struct({files})},
      {"clusterTrustBundle podCertificate", Unread()},
  });
  return Struct({
      {"name", Text()},
      {"hostPath", Struct({{"path type", Text()}})},
      {"emptyDir", Struct({{"medium", Text()}, {"sizeLimit", Amount()}, {"mode", Int32()}})},
      {"secret", Struct({{"secretName", Text()}, items, optional, mode, user})},
      {"configMap", Struct({{"name", Text()}, items, optional, mode, user})},
      {"persistentVolumeClaim", Struct({{"claimName", Text()}, {"readOnly", Switch()}})},
      {"projected", Struct({{"sources", Many(projection)}, mode, user})},
      {"downwardAPI", Struct({files, mode, user})},
      {"ephemeral", Struct({{"volumeClaimTemplate", Template(ClaimSpec())}})},
      {"nfs", Struct({{"server path", Text()}, {"readOnly", Switch()}})},
      {"image", Struct({{"reference pullPolicy", Text()}})},
      {"csi", Struct({{"driver fsType", Text()},
                      {"readOnly", Switch()},
                      {"volumeAttributes", Keyed(Text())},
                      {"nodePublishSecretRef", Struct({{"name", Text()}})}})},
      {"awsElasticBlockStore azureDisk azureFile cephfs cinder fc "
       "flexVolume flocker gcePersistentDisk gitRepo glusterfs iscsi "
       "photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume",
       Unread()},
  });
}

Shape PodSpec() {
  return Struct({
      {"containers initContainers", Many(Container())},
      {"volumes", Many(Volume())},
      {"restartPolicy dnsPolicy serviceAccountName serviceAccount nodeName hostname subdomain "
       "hostnameOverride schedulerName priorityClassName runtimeClassName preemptionPolicy",
       Text()},
      {"automountServiceAccountToken hostNetwork hostPID hostIPC hostUsers shareProcessNamespace "
       "enableServiceLinks setHostnameAsFQDN",
       Switch()},
      {"terminationGracePeriodSeconds activeDeadlineSeconds", Int64()},
      {"priority", Int32()},
      {"nodeSelector", Keyed(Text())},
      {"affinity", Affinity()},
      {"tolerations",
       Many(Struct({{"key operator value effect", Text()}, {"tolerationSeconds", Int64()}}))},
      {"topologySpreadConstraints", Many(SpreadConstraint())},
      {"securityContext", PodSecurity()},
      {"resources", Resources()},
      {"overhead", Keyed(Amount())},
      {"imagePullSecrets schedulingGates", Many(Struct({{"name", Text()}}))},
      {"ephemeralContainers hostAliases readinessGates evictionResponders", Many(Unread())},
      {"resourceClaims",
       Many(Struct({{"name resourceClaimName resourceClaimTemplateName", Text()}}))},
      {"dnsConfig os workloadRef schedulingGroup", Unread()},
  });
}

Shape Manifest(Shape spec) {
  return Struct({{"apiVersion kind", Text()},
                 {"metadata", Metadata()},
                 {"spec", std::move(spec)},
                 {"status", Unread()}});
}

Shape JobSpec(const FieldGroup& selector, const FieldGroup& pod) {
  const Shape failure = Struct({
      {"action", Text()},
      {"onExitCodes", Struct({{"containerName operator", Text()}, {"values", Many(Int32())}})},
      {"onPodConditions", Many(Struct({{"type status", Text()}}))},
  });
  const Shape success = Struct({{"succeededIndexes", Text()}, {"succeededCount", Int32()}});
  return Struct({
      selector,
      pod,
      {"parallelism completions backoffLimit backoffLimitPerIndex maxFailedIndexes "
       "ttlSecondsAfterFinished",
       Int32()},
      {"activeDeadlineSeconds", Int64()},
      {"manualSelector suspend", Switch()},
      {"completionMode podReplacementPolicy managedBy", Text()},
      {"podFailurePolicy", Struct({{"rules", Many(failure)}})},
      {"scheduling", Unread()},
      {"successPolicy", Struct({{"rules", Many(success)}})},
  });
}

Shape CronJobSpec(const Shape& job) {
  return Struct({
      {"schedule timeZone concurrencyPolicy", Text()},
      {"startingDeadlineSeconds", Int64()},
      {"successfulJobsHistoryLimit failedJobsHistoryLimit", Int32()},
      {"suspend", Switch()},
      {"jobTemplate", Template(job)},
  });
}

std::map<string_view, Shape> ShapesByKind() {
  const Shape spec = PodSpec();
  const FieldGroup pod{"template", Template(spec)};
  const FieldGroup selector{"selector", LabelSelector()};
  const FieldGroup rollout{"minReadySeconds revisionHistoryLimit", Int32()};
  const Shape strategy = Struct({{"type", Text()}, {"rollingUpdate", Unread()}});
  const Shape job = JobSpec(selector, pod);
  const Shape daemons = Struct({selector, pod, rollout, {"updateStrategy", strategy}});
  const Shape deployment = Struct({selector,
                                   pod,
                                   rollout,
                                   {"replicas progressDeadlineSeconds", Int32()},
                                   {"strategy", strategy},
                                   {"paused", Switch()}});
  const Shape stateful = Struct({
      selector,
      pod,
      rollout,
      {"replicas", Int32()},
      {"serviceName podManagementPolicy", Text()},
      {"updateStrategy", strategy},
      {"volumeClaimTemplates", Many(Manifest(ClaimSpec()))},
      {"persistentVolumeClaimRetentionPolicy ordinals", Unread()},
  });
  return {
      {"", Struct({{"apiVersion kind", Text()}, {"metadata", Metadata()}}).Open()},
      {"Pod", Manifest(spec)},
      {"Job", Manifest(job)},
      {"CronJob", Manifest(CronJobSpec(job))},
      {"DaemonSet", Manifest(daemons)},
      {"Deployment", Manifest(deployment)},
      {"StatefulSet", Manifest(stateful)},
  };
}

}  // namespace
}  // namespace manifest_shapes

const Shape& ManifestShape(string_view workload_kind) {
  static const std::map<string_view, Shape> kShapes = manifest_shapes::ShapesByKind();
  return kShapes.at(workload_kind);
}

}  // namespace tronc
