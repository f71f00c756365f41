#include "compiler/kube/sound_specs.h"

#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "tests/unit/documents.h"

namespace tronc {
namespace {

constexpr const char* kSoundPod = R"(
metadata: {labels: {app: web}, annotations: {note: a}}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 10
  hostPID: false
  shareProcessNamespace: true
  nodeSelector: {zone: west}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
  initContainers: [{name: first, image: setup, env: [{name: EARLY}]}]
  containers:
  - {name: main, image: app, env: [{name: MODE}], resources: {limits: {cpu: 2}}, volumeMounts: [{name: data, mountPath: /d}]}
  volumes: [{name: data, emptyDir: {}}]
)";

TEST(SoundSpecs, HideNoFaultOfAPodThatIsNearlyTheSame) {
  Documents documents;
  SoundSpecs specs;
  const auto count_faults = [&](const std::string& text) {
    Findings findings;
    Refusals refusals(findings);
    specs.Check(documents.Yaml(text), refusals);
    return findings.size();
  };
  ASSERT_EQ(count_faults(kSoundPod), 0);
  const std::vector<std::pair<string_view, string_view>> faults = {
      {"app: web", "app: w b"},
      {"note: a", "no te: a"},
      {"Never", "Nexer"},
      {"Seconds: 10", "Seconds: 0"},
      {"PID: false", "PID: true"},
      {"west", "we t"},
      {"maxSkew: 1", "maxSkew: 0"},
      {"EARLY", "EA=LY"},
      {"MODE", "MO=E"},
      {"image: app", "image: ' app'"},
      {"image: app", "image: ''"},
      {"cpu: 2", "cpu: -2"},
      {"{name: data, m", "{name: date, m"}};
  for (const auto& fault : faults) {
    const std::string pod = absl::StrReplaceAll(kSoundPod, {fault});
    EXPECT_EQ(count_faults(pod), 1) << fault.second;
    EXPECT_EQ(count_faults(pod), 1) << fault.second << ", again";
  }
}

}  // namespace
}  // namespace tronc
