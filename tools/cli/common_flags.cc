#include "tools/cli/common_flags.h"

#include "absl/strings/match.h"
#include "compiler/driver/project_state.h"
#include "compiler/targets/target.h"
#include "schema/base/text.h"
#include "schema/io/file_system.h"
#include "schema/tron/command.h"
#include "tools/host/console.h"

namespace tronc {

std::vector<Flag> CommonFlags::PlatformFlags() {
  return {
      {"-d,-y,--soa-dir,--yelpsoa-config-root", &given.soa_dir, "DIR",
       "The tree, with a directory for each service (default: .)"},
      {"--system-config", &given.system_config, "FILE",
       "Settings that all jobs share: a file, or a directory of *.json"},
      {"--spark-config", &given.spark_config, "FILE", "PaaSTA's Spark site file, spark.yaml"},
      {"--set", &given.overrides, "KEY=VALUE", "Override a key of the system config"},
      {"--state,--nodes", &given.node_files, "FILE",
       "A snapshot from kubectl get: Nodes, NodePools, policies and pods"},
      {"--images", &given.images, "FILE", "The platforms of each image, from tronc images"},
      {"-j,--jobs", &given.threads, "N", "The number of threads (default: one per core)"},
  };
}

std::vector<Flag> CommonFlags::PlatformFlagsWithoutTree() {
  std::vector<Flag> flags = PlatformFlags();
  Flag& soa_dir = flags.front();
  soa_dir.help = "The tree whose .tronc.ini to read (default: .)";
  soa_dir.no_effect = [this] {
    return Disk().Kind(given.soa_dir) == FileKind::kDirectory
               ? ""
               : Quote(given.soa_dir) + " is not a directory, so it has no .tronc.ini";
  };
  flags.push_back(
      Flag{"-c,--cluster", &given.cluster, "NAME", "What {cluster} means in a path"}.NoEffect(
          [this] {
            return ProjectState(Resolve()).varies() ? "" : "this command reads no tron file";
          }));
  return flags;
}

Flag CommonFlags::ClusterFlag() {
  return {"-c,--cluster", &given.cluster, "NAME",
          "The cluster: read each service's tron-NAME.yaml"};
}

std::vector<Flag> CommonFlags::TreeFlags(string_view arguments) {
  return std::vector<Flag>{
             {arguments, &selection.selectors, "",
              "service, service.job or service.job.action; * is a wildcard"},
             {"-s,--service", &selection.services, "NAME", "A service to select"},
             ClusterFlag(),
         } +
         PlatformFlags();
}

Inputs CommonFlags::Resolve() const {
  Inputs inputs = given;
  if (inputs.soa_dir.empty()) inputs.soa_dir = ".";
  if (inputs.system_config.empty()) inputs.system_config = Environment("PAASTA_SYSTEM_CONFIG_DIR");
  if (inputs.spark_config.empty()) inputs.spark_config = Environment("SPARK_RUN_CONFIG_PATH");
  inputs.progress = MakeProgress();
  return inputs;
}

std::vector<Flag> operator+(std::vector<Flag> first, const std::vector<Flag>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

absl::StatusOr<absl::Time> ParseTimeFlag(string_view flag, const std::string& text) {
  if (const std::optional<absl::Time> time = ParseRunTime(text)) return *time;
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " must be a time such as 2026-03-01T09:30:00Z, not ", Quote(text)));
}

absl::Status ReadTimeFlag(string_view flag, const std::string& text,
                          std::optional<std::chrono::sys_seconds>& time) {
  if (text.empty()) return absl::OkStatus();
  const absl::StatusOr<absl::Time> parsed = ParseTimeFlag(flag, text);
  if (parsed.ok()) time.emplace(std::chrono::seconds(absl::ToUnixSeconds(*parsed)));
  return parsed.status();
}

absl::StatusOr<std::map<std::string, std::string>> ReadPairs(string_view flag,
                                                             std::span<const std::string> pairs) {
  std::map<std::string, std::string> values;
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos)
      return absl::InvalidArgumentError(absl::StrCat(flag, " takes NAME=VALUE, not ", Quote(pair)));
    const std::string name = pair.substr(0, equals);
    const std::string value = pair.substr(equals + 1);
    // It is most often an unset shell variable. A variable or a label may well be empty.
    if (flag == "--with" && value.empty() && !absl::StrContains(name, '.'))
      return absl::InvalidArgumentError(
          absl::StrCat(flag, " ", name, " is empty; give it a value, or leave it out"));
    if (values.try_emplace(name, value).first->second != value)
      return absl::InvalidArgumentError(absl::StrCat(flag, " gives ", Quote(name), " two values"));
  }
  return values;
}

Flag WithFlag(std::vector<std::string>& pairs) {
  return {"--with", &pairs, "KEY=VALUE", "Override a key of the selected actions, as in mem=9000"};
}

Flag FormatFlag(std::string& format) {
  return {"--format",
          &format,
          "",
          "How to print the findings (default: text)",
          {"text", "json", "github", "sarif", "junit"}};
}

const Target* GivenTarget(const std::string& name) { return ChooseTarget(name).value_or(nullptr); }

Flag EmitFlag(std::string& target, string_view help) {
  std::vector<std::string> names;
  for (const Target* target : AllTargets()) names.emplace_back(target->name);
  return {"--emit", &target, "", help, names};
}

}  // namespace tronc
