#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/soa/config.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"
#include "schema/kube/pod_patch.h"
#include "schema/kube/taint.h"
#include "schema/tron/duration.h"
#include "schema/tron/selectors.h"
#include "schema/tron/volume_shapes.h"

namespace tronc {
namespace {

using namespace shapes;

bool IsMadeOf(string_view text, string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c);
  });
}

bool IsIamRole(string_view text) {
  if (!absl::ConsumePrefix(&text, "arn:aws:iam::")) return false;
  const string_view account = text.substr(0, text.find(':'));
  text.remove_prefix(account.size());
  return ParseDigits(account) && absl::ConsumePrefix(&text, ":role/") && IsMadeOf(text, "+=,.@_-");
}

bool IsFileMode(string_view text) {
  const size_t zeros = std::min(text.find_first_not_of('0'), text.size());
  return !text.empty() && text.size() - zeros <= 4 &&
         text.find_first_not_of("01234567") == string_view::npos;
}

constexpr Pattern kEnvName{
    "^[a-zA-Z_][a-zA-Z0-9_]*$",
    [](string_view text) { return IsMadeOf(text, "_") && !absl::ascii_isdigit(text[0]); },
    "letters, digits and _, with no digit first"};
constexpr Pattern kSsmSource{"^[a-zA-Z0-9._/-]+$",
                             [](string_view text) { return IsMadeOf(text, "._/-"); },
                             "letters, digits and ._/-"};
constexpr Pattern kKeyName{
    R"(^[a-zA-Z0-9_.-]+\n?$)",
    [](string_view text) { return IsMadeOf(absl::StripSuffix(text, "\n"), "_.-"); },
    "letters, digits and _.-"};
constexpr Pattern kIamRole{"^arn:aws:iam::[0-9]+:role/[a-zA-Z0-9+=,.@_-]+$", IsIamRole,
                           "an ARN such as arn:aws:iam::123456789012:role/reader"};
constexpr Pattern kFileMode{"^0*[0-7]{1,4}$", IsFileMode, "an octal mode such as \"0400\""};

constexpr Executors kPodExecutors = {Executor::kKubernetes, Executor::kSpark};
constexpr KeyTraits kInPod{.shown = Shown::kInPod};
constexpr KeyTraits kBesidePod{.executors = kPodExecutors};
constexpr KeyTraits kForPods = kBesidePod.In(Shown::kInPod);
constexpr KeyTraits kPlacesPods = kForPods.Placing();
constexpr KeyTraits kCheckedForPods{
    .executors = kPodExecutors, .unchecked_elsewhere = true, .shown = Shown::kInPod};
constexpr KeyTraits kForSpark{.executors = {Executor::kSpark}};

KeyTraits ForPods(Feature feature) {
  return {.executors = kPodExecutors, .feature = feature, .shown = Shown::kInPod};
}
KeyTraits ForPods(Caveat caveat) { return {.executors = kPodExecutors, .caveat = caveat}; }

Shape Duration() { return String().Matching(kDuration).RefusedByTron(); }
Shape Mebibytes(double above) { return Number().Above(above).In(Shape::Unit::kMebibytes); }
Shape DeviceCount() { return Int().AtLeast(0).AtMost(1e9); }

Shape Capability() {
  return OneOf({"AUDIT_CONTROL",  "AUDIT_READ",      "AUDIT_WRITE",      "BLOCK_SUSPEND",
                "CHOWN",          "DAC_OVERRIDE",    "DAC_READ_SEARCH",  "FOWNER",
                "FSETID",         "IPC_LOCK",        "IPC_OWNER",        "KILL",
                "LEASE",          "LINUX_IMMUTABLE", "MAC_ADMIN",        "MAC_OVERRIDE",
                "MKNOD",          "NET_ADMIN",       "NET_BIND_SERVICE", "NET_BROADCAST",
                "NET_RAW",        "SETFCAP",         "SETGID",           "SETPCAP",
                "SETUID",         "SYSLOG",          "SYS_ADMIN",        "SYS_BOOT",
                "SYS_CHROOT",     "SYS_MODULE",      "SYS_NICE",         "SYS_PACCT",
                "SYS_PTRACE",     "SYS_RAWIO",       "SYS_RESOURCE",     "SYS_TIME",
                "SYS_TTY_CONFIG", "WAKE_ALARM"})
      .RefusedByTron();
}

Shape SsmSecret() {
  return Object(
      {Required("source", String().Matching(kSsmSource), "The SSM parameter to read."),
       Required("secret_name", String().Matching(kEnvName), "The environment variable to set.")});
}

Shape EnvReference() {
  return Object({{"secret", String().Matching(kDnsSubdomain), "A Secret in the pod's namespace."},
                 {"config_map", String().Matching(kDnsSubdomain),
                  "A ConfigMap in the pod's namespace. Not with `secret`."},
                 Required("key", String(), "The key that holds the value.")});
}

Shape SecretVolume() {
  const auto mode = [] { return String().Matching(kFileMode).RefusedByTron(); };
  Shape item = Object({Required("key", String(), "Must equal `secret_name`."),
                       Required("path", String(), "The file's name."),
                       {"mode", mode(), "The file's permissions, in octal and in quotes.",
                        "`default_mode`"}})
                   .RefusedByTron();
  return Object({Required("container_path", String(), "Where it is mounted."),
                 Required("secret_name", String(), "The service's secret, or a shared one."),
                 {"default_mode", mode(), "The files' permissions, in octal and in quotes.",
                  "`\"0644\"`"},
                 {"items", ListOf(std::move(item)).AtMost(1), "Renames the file."}})
      .Open();
}

Shape Preference() {
  return Object({Required("weight", Int().AtLeast(1).AtMost(100),
                          "How strongly the scheduler prefers these nodes."),
                 Required("preferences", SelectorsShape(),
                          "The nodes to prefer, written as in `node_selectors`.")});
}

Shape CryptoKeys() {
  const auto keys = [] { return ListOf(String().Matching(kKeyName)).Unique(); };
  return Object({{"encrypt", keys()}, {"decrypt", keys()}});
}

}  // namespace

// NOLINTNEXTLINE(readability-function-size): a table, with a row for each key.
const Table<ActionConfig, KeyTraits>& ActionTable() {
  using A = ActionConfig;
  using Keys = Table<A, KeyTraits>;
  static const Keys kTable = {
      {&A::command, "command", String(),
       "Run by `/bin/sh -c`. Variables such as `{shortdate-1}` are filled in; write `{{` for a "
       "literal brace.",
       kRequired},
      {&A::executor, "executor", OneOf({"paasta", "ssh", "spark"}),
       "`paasta` runs a plain pod, `spark` a Spark driver's pod, and `ssh` no pod.",
       DefaultTo("paasta"), KeyTraits().Placing()},
      {&A::node, "node", String().Matching(kIdentifier), "A node or node pool of `MASTER.yaml`.",
       "the job's"},
      {&A::prerequisites, "requires", Strings(), "Actions of the job that must succeed first."},
      {&A::retries, "retries", Int().AtLeast(0), "Further attempts after a failure.", DefaultTo(0)},
      {&A::retries_delay, "retries_delay", Duration(), "The wait before each retry.", kNoDefault,
       Needs(Feature::kRetryDelay)},
      {&A::expected_runtime, "expected_runtime", Duration(), "A longer run raises an alert.",
       kNoDefault, Needs(Feature::kAlerts)},
      {&A::max_runtime, "max_runtime", String().Matching(kDurationInAnyUnit),
       "A deadline in Jobs, CronJobs and Argo. Tron uses it only for Spark.", kNoDefault,
       ForPods(Caveat::kTronIgnores)},
      {&A::triggered_by, "triggered_by", Strings().Unique(), "Events of other jobs to wait for.",
       kNoDefault, Needs(Feature::kTriggers)},
      {&A::trigger_downstreams, "trigger_downstreams", Bool() | MapOf(String()),
       "Events to publish on success.", kNoDefault, Needs(Feature::kTriggers)},
      {&A::trigger_timeout, "trigger_timeout", Duration(), "How long to wait for events."},
      {&A::on_upstream_rerun, "on_upstream_rerun", OneOf({"rerun"}).RefusedByTron(),
       "What to do when an event comes again."},
      {&A::idempotent, "idempotent", Bool(), "Whether it is safe to run twice.", DefaultTo(false)},

      {&A::service, "service", String(), "The service whose image and secrets to use.",
       "the directory's name", kInPod},
      {&A::image, "image", String().Matching(kImageReference),
       "The container image, in full. With it, no `deploy_group` is needed.", "the job's",
       ForPods(Feature::kImage).Inherited()},
      {&A::deploy_group, "deploy_group", String(), "Chooses the image in `deployments.json`.",
       "the job's", kInPod.Inherited()},
      {&A::docker_url, "docker_url", String(), "Replaces the image of a deployed action.",
       kNoDefault, ForPods(Caveat::kPaastaRefuses)},
      {&A::secret_namespace, "namespace", String(),
       "The prefix of the names of the action's Secrets. It is not the Kubernetes namespace.",
       DefaultTo("tron"), ForPods(Caveat::kPaastaRefuses)},
      {&A::cost_owner, "cost_owner", String().Matching(kCostOwner),
       "The value of the pod's cost owner label.", "the job's", kBesidePod.Inherited()},
      {&A::cpus, "cpus", Number().Above(0).In(Shape::Unit::kCores), "CPU cores.", DefaultTo(1),
       kPlacesPods},
      {&A::mem, "mem", Mebibytes(32), "Memory in MiB.", DefaultTo(4096), kPlacesPods},
      {&A::disk, "disk", Mebibytes(0),
       "Ephemeral storage in MiB. The `kubernetes` profile has no default.", DefaultTo(4096),
       kPlacesPods},
      {&A::env, "env", MapOf((String() | EnvReference()).TextUnlessKeyed()).WithKeys(kEnvName),
       "Environment variables. `SECRET(name)` and `SHARED_SECRET(name)` refer to secrets, and a "
       "mapping to a key of a Secret or ConfigMap.",
       kNoDefault, kForPods},
      {&A::ssm_secrets, "ssm_secrets", ListOf(SsmSecret()).Unique(), "Variables from AWS SSM.",
       kNoDefault, kBesidePod},
      {&A::extra_volumes, "extra_volumes", ListOf(HostVolumeShape()).Unique(),
       "Paths of the node to mount.", kNoDefault, kCheckedForPods},
      {&A::uses_bulkdata, "uses_bulkdata", Bool(), "Mounts `/nail/bulkdata`.", DefaultTo(false),
       kForPods},
      {&A::secret_volumes, "secret_volumes", ListOf(SecretVolume()).Unique(),
       "Secrets to mount as files.", kNoDefault, kInPod},
      {&A::projected_sa_volumes, "projected_sa_volumes", ListOf(TokenVolumeShape()).Unique(),
       "Service account tokens to mount as files.", kNoDefault, kCheckedForPods},
      {&A::cap_add, "cap_add", ListOf(Capability()), "Linux capabilities to keep.", kNoDefault,
       kCheckedForPods},
      {&A::iam_role, "iam_role", String().Matching(kIamRole),
       "The AWS IAM role to run as. It decides the pod's service account.", kNoDefault, kForPods},
      {nullptr, "iam_role_provider", OneOf({"aws"}), "", DefaultTo("aws"), kForPods},
      {&A::service_account_name, "service_account_name", String(),
       "The pod's service account. Not with `iam_role`.", kNoDefault, kInPod},

      {&A::pool, "pool", String(),
       "The pool of nodes to run in. For Spark, it is the executors' pool.", "the system config's",
       kPlacesPods},
      {&A::node_selectors, "node_selectors", SelectorsShape(),
       "For each label, a value, a list of values, or a list of operators.", kNoDefault,
       kPlacesPods},
      {&A::node_selectors_preferred, "node_selectors_preferred", ListOf(Preference()),
       "Nodes to prefer.", kNoDefault, ForPods(Feature::kPreferences)},
      {&A::deploy_whitelist, "deploy_whitelist", Tuple({String(), Strings()}).OrNull(),
       "`[label, [value, ...]]`: the only places to run.", kNoDefault, kPlacesPods},
      {&A::deploy_blacklist, "deploy_blacklist", ListOf(Tuple({String(), String()})).OrNull(),
       "`[[label, value], ...]`: places to avoid.", kNoDefault, kPlacesPods},
      {&A::tolerations, "tolerations", ListOf(TolerationShape()),
       "Tolerations to add to those for the pool's taints.", kNoDefault,
       ForPods(Feature::kTolerations).Placing()},
      {&A::gpus, "gpus", DeviceCount(), "NVIDIA GPUs, as the limit `nvidia.com/gpu`.", kNoDefault,
       kPlacesPods},
      {&A::neuron_devices, "neuron_devices", DeviceCount(),
       "AWS Neuron devices, as the limit `aws.amazon.com/neuron`.", kNoDefault, kPlacesPods},
      {&A::neuron_cores, "neuron_cores", DeviceCount(),
       "AWS Neuron cores, as the limit `aws.amazon.com/neuroncore`. Not with `neuron_devices`.",
       kNoDefault, kPlacesPods},
      {&A::extended_resources, "extended_resources",
       MapOf(DeviceCount() | String()).WithKeys(kLabelKey),
       "Further limits, such as MIG slices, `vpc.amazonaws.com/efa: 1` or `hugepages-2Mi: 1Gi`.",
       kNoDefault, kPlacesPods},
      {&A::shm_size, "shm_size", Mebibytes(0),
       "The size of `/dev/shm` in MiB. What it holds counts against `mem`.", kNoDefault,
       ForPods(Feature::kSharedMemory)},
      {&A::pod, "pod", PodPatchShape(), kPodPatchDescription, kNoDefault,
       ForPods(Feature::kPodPatch)},

      Keys::Ignored("name", String().Matching(kIdentifier)),
      Keys::Ignored("cluster", String()),
      Keys::Ignored("constraints", ListOf(ListOf(Any())).Unique(), "use `node_selectors`"),
      Keys::Ignored("extra_constraints", ListOf(ListOf(Any())).Unique(), "use `node_selectors`"),
      Keys::Ignored("boto_keys", Strings(), "use `iam_role`"),
      Keys::Ignored("crypto_keys", CryptoKeys()),
      {&A::spark_args, "spark_args", SparkArgsShape(), "Spark settings, which go into the command.",
       kNoDefault, kForSpark},
      {&A::mrjob, "mrjob", Bool(), "Writes the Spark settings as mrjob's options.",
       DefaultTo(false), kForSpark},
      {&A::force_spark_resource_configs, "force_spark_resource_configs", Bool(),
       "Keeps the Spark site file from resizing the executors.", DefaultTo(false), kForSpark},
      Keys::Ignored("aws_credentials", String(), "use `iam_role`"),
  };
  return kTable;
}

}  // namespace tronc
