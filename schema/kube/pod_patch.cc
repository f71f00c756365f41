#include "schema/kube/pod_patch.h"

namespace tronc {
namespace {

using namespace shapes;

// In a patch, null removes a value.
Shape PatchOf(std::vector<Field> fields) {
  for (Field& field : fields) field.shape = std::move(field.shape).OrNull();
  return Object(std::move(fields)).Open();
}

Shape Patches() { return ListOf(MapOf(Any())); }

Shape ContainerPatch() {
  return PatchOf({
      {"name", String(), "The action's own container is named `main`."},
      {"image", String()},
      {"imagePullPolicy", String()},
      {"workingDir", String()},
      {"command", Strings()},
      {"args", Strings()},
      {"env", Patches()},
      {"envFrom", Patches()},
      {"resources", PatchOf({{"requests", MapOf(Any())}, {"limits", MapOf(Any())}})},
      {"securityContext", MapOf(Any())},
      {"volumeMounts", ListOf(PatchOf({{"name", String()},
                                       {"mountPath", String()},
                                       {"subPath", String()},
                                       {"readOnly", Bool()}}))},
  });
}

Shape VolumePatch() {
  return PatchOf({
      {"name", String()},
      {"persistentVolumeClaim", PatchOf({{"claimName", String()}, {"readOnly", Bool()}})},
      {"configMap", PatchOf({{"name", String()}})},
      {"secret", PatchOf({{"secretName", String()}})},
      {"emptyDir", MapOf(Any())},
  });
}

}  // namespace

Shape ObjectPatchShape() { return Object({{"metadata", MapOf(Any())}, {"spec", MapOf(Any())}}); }

Shape PodPatchShape() {
  const auto texts = [] { return MapOf(String().OrNull()).OrNull(); };
  Shape spec = PatchOf({
      {"containers", ListOf(ContainerPatch()), "Merged by name."},
      {"initContainers", ListOf(ContainerPatch()),
       "Merged by name. One with `restartPolicy: Always` is a sidecar."},
      {"volumes", ListOf(VolumePatch()), "Merged by name."},
      {"imagePullSecrets", ListOf(PatchOf({{"name", String()}}))},
      {"priorityClassName", String()},
      {"serviceAccountName", String()},
      {"runtimeClassName", String()},
      {"schedulerName", String()},
      {"dnsPolicy", String()},
      {"terminationGracePeriodSeconds", Int()},
      {"securityContext", MapOf(Any())},
      {"nodeSelector", texts()},
      {"affinity", MapOf(Any()), "Holds together with the pod's."},
      {"tolerations", Patches(), "Added to the pod's."},
      {"topologySpreadConstraints", Patches(), "Merged by topologyKey."},
  });
  // The name and the namespace belong to the target, which may make many pods of one template.
  Shape metadata = Object({{"labels", texts()},
                           {"annotations", texts()},
                           {"finalizers", Strings().OrNull()},
                           {"ownerReferences", Patches().OrNull()}});
  return Object({{"metadata", std::move(metadata)}, {"spec", std::move(spec)}});
}

}  // namespace tronc
