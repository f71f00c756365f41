// Compiles and validates Tron and PaaSTA job configs in-process. Nothing here prints, reads the
// environment or writes a file.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tronc/diagnostic.h"

namespace tronc {

// What is left empty comes from the tree's `.tronc.ini`, and then from the defaults. In the
// paths of the system config, the snapshots and the Spark site file, `{cluster}` is the cluster.
struct Inputs {
  std::string soa_dir = ".";
  std::string cluster;
  std::string system_config;            // A directory, or one JSON or YAML file.
  std::vector<std::string> overrides;   // KEY=VALUE, for top-level keys of the system config.
  std::vector<std::string> node_files;  // Snapshots of the cluster, as `kubectl get` prints them.
  int threads = 0;
  // If set, every path is looked up here, and the disk is not read.
  std::optional<std::map<std::string, std::string>> files;
  // Called from any thread after each tron file, with the numbers done and to do in all.
  std::function<void(size_t, size_t)> progress;
  std::string spark_config;  // The Spark site file. Empty: spark.yaml by the system config, if any.
  std::string images;        // What `tronc images` printed. One file serves every cluster.
};

// Everything, if all three are empty.
struct Selection {
  std::vector<std::string> selectors;  // service, service.job or service.job.action; `*` globs.
  std::vector<std::string> services;
  std::vector<std::string> files;  // Selects all that reads these, even deleted ones.
};

enum class Format { kYaml, kJson };

struct CompileOptions {
  Selection selection;
  // pod, job, workflow, cronjob, argo, auto or tronfig. Empty: from `.tronc.ini`, or else pod.
  std::string target;
  Format format = Format::kYaml;
  bool annotate = false;
  std::string image;
  // From an image's name to the reference that replaces it, in whichever container it stands.
  std::map<std::string, std::string> images;
  std::string kube_namespace;  // Empty: from `.tronc.ini`, the system config, or else `tron`.
  std::optional<int64_t> run_number;  // `run_time` in minutes since 1970, if not set.
  std::optional<std::chrono::sys_seconds> run_time;  // Now, if not set.
  std::string run_suffix;                            // Random, if empty.
  bool service_accounts = false;
  bool keep_going = false;  // Returns the documents that have no error, even if others do.
  bool strict = false;      // Warnings fail too.
  // DATE or FIRST..LAST: each scheduled run of those days, in place of `run_number` and `run_time`.
  // An empty `run_suffix` then stays empty.
  std::string runs;
  std::string start_at;  // For a workflow: only this action, and those that follow it.
  // For output that is too large to hold. If set, it is given each text as soon as that is written,
  // on any thread, and the document has what it returns in place of the text.
  std::function<size_t(const std::string& text)> keep_text;
  // What only the launcher knows: last_success, cleanup_job_status, and keys of command_context.
  std::map<std::string, std::string> variables;
  std::vector<std::string> warn;  // The ids of rules that are only warnings in this call.
  // The last layer of each selected action, as in {"mem", "9000"} and {"env.MODE", "full"}.
  std::map<std::string, std::string> with;
};

struct ValidateOptions {
  Selection selection;
  std::string target;  // If set, a pass means that Compile would pass. Empty: from `.tronc.ini`.
  bool strict = false;
  // The path of a baseline, whose faults are not reported. Empty: none, whatever `.tronc.ini` says.
  std::optional<std::string> baseline;
  // The path of a baseline that is to accept every present fault, in place of `baseline`. It need
  // not exist. What it accepts outside the selection is kept.
  std::string rewrite_baseline;
};

struct CheckOptions {
  std::vector<std::string> files;          // Kubernetes manifests, in YAML or JSON.
  std::string kube_namespace = "default";  // Of the objects that name none.
  bool strict = false;
};

struct ExplainOptions {
  Selection selection;
  std::string target;                           // Whose pods to judge. Empty: from `.tronc.ini`.
  std::map<std::string, std::string> with;      // As in CompileOptions.
  std::optional<std::chrono::sys_seconds> now;  // The next runs are those after this time.
};

// Where one kind of pod can run, and why. The sentences are for people, and may be reworded.
struct Reach {
  std::string subject;  // An action's id, or a manifest's "Job/report".
  std::string role;     // Empty for the subject's own pod, or else "executors".
  Verdict verdict = Verdict::kUnknown;
  std::vector<std::string> nodes;    // Those of the snapshot that it fits.
  std::vector<std::string> sources;  // The pools and NodePools that have or can start such a node.
  std::vector<std::string> zones;
  std::vector<std::string> rejections;  // Why other nodes will not do.
  std::vector<std::string> doubts;      // Why the verdict is unknown.

  // Only from Explain.
  std::string pool;
  std::vector<std::string> needs;
  std::vector<std::string> next_runs;  // RFC 3339, in the job's time zone.
};

// A Kubernetes object, or one service's tronfig.
struct Document {
  std::string kind;  // Empty for a tronfig.
  std::string name;
  std::string subject;  // The service, job or action that it stands for.
  std::string text;
  std::string service;          // The directory of its tron file.
  std::string other_namespace;  // Its namespace, if that is not the one in the options.
  size_t kept_as = 0;           // From `keep_text` in the options.
};

struct Result {
  bool passed = false;
  std::string failure;  // Why the work could not be done at all. Usually empty.
  std::vector<Diagnostic> diagnostics;
  std::vector<Document> documents;

  size_t baselined = 0;  // Diagnostics that the baseline held back.
  // From Compile: the cluster of the tron files, and the one where their pods run.
  std::string cluster;
  std::string compute_cluster;
  std::string baseline;  // From Validate with `rewrite_baseline`: the new text of that file.

  Summary summary;
  bool strict = false;  // Warnings fail too, by the options or by `.tronc.ini`.
  // What the baseline accepts, and the run found to be gone. These have no location.
  std::vector<Diagnostic> outdated;
  // From Compile: what to know before submitting the documents. None of it is a fault.
  std::vector<std::string> notes;
  std::string failure_kind;    // With `failure`: a stable id, such as "no-run".
  std::vector<Reach> reaches;  // From Check and Explain, for all that has a pod.
};

class ProjectState;

// A tree with its system config and nodes. Those two are read once, and the tree on each call.
// Copies are cheap, and any number of threads may use one at a time.
class Project {
 public:
  // A fault in the inputs is reported by each later call.
  static Project Load(Inputs inputs);

  Result Compile(const CompileOptions& options = {}) const;
  Result Validate(const ValidateOptions& options = {}) const;
  Result Check(const CheckOptions& options) const;
  Result Explain(const ExplainOptions& options = {}) const;

 private:
  Project() = default;

  std::shared_ptr<const ProjectState> project_;
};

// The text of a baseline file that accepts these diagnostics.
std::string MakeBaseline(const std::vector<Diagnostic>& diagnostics);

const char* Version();

}  // namespace tronc
