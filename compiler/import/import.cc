#include "compiler/import/import.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "compiler/driver/compile.h"
#include "compiler/explain/manifests.h"
#include "compiler/import/cron_jobs.h"
#include "compiler/import/shared_text.h"
#include "compiler/init/init.h"
#include "compiler/kube/workload_rules.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

// The disk as it will be once these files are written.
class DiskWithFiles : public Disk {
 public:
  explicit DiskWithFiles(const std::map<std::string, std::string>& files) : added_(files) {}

  absl::StatusOr<std::string> Read(const std::string& path, size_t limit) const override {
    return added_.Kind(path) == FileKind::kFile ? added_.Read(path, limit)
                                                : Disk::Read(path, limit);
  }
  absl::StatusOr<SharedText> ReadStream(const std::string& path,
                                        const Limits& limits) const override {
    return added_.Kind(path) == FileKind::kFile ? added_.ReadStream(path, limits)
                                                : Disk::ReadStream(path, limits);
  }
  FileKind Kind(const std::string& path) const override {
    const FileKind kind = Disk::Kind(path);
    return kind == FileKind::kMissing ? added_.Kind(path) : kind;
  }
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::string& path) const override {
    absl::StatusOr<std::vector<DirectoryEntry>> entries = Disk::List(path);
    if (!entries.ok())
      return added_.Kind(path) == FileKind::kDirectory ? added_.List(path) : entries;
    for (const DirectoryEntry& entry : added_.List(path).value_or(std::vector<DirectoryEntry>())) {
      if (Disk::Kind(JoinPath(path, entry.name)) == FileKind::kMissing) entries->push_back(entry);
    }
    std::ranges::sort(*entries, {}, &DirectoryEntry::name);
    return entries;
  }

 private:
  MemoryFiles added_;
};

struct Candidate {
  std::string title;  // namespace/name
  std::string service;
  std::string job;
  Node cron_job;
  Node keys;
  std::string fault;  // Why it is left out.
};

// A job's name starts with a letter, and has no dot.
std::string JobNameOf(string_view name) {
  return absl::StrCat(name.empty() || absl::ascii_isdigit(name[0]) ? "job_" : "",
                      absl::StrReplaceAll(name, {{".", "_"}}));
}

Node ReadCompiled(const std::string& text, Sources& sources, Arena& arena) {
  Findings none;
  const Node parsed =
      Reader(MemoryFiles({{"job.json", text}}), sources, arena, none)
          .ReadDocuments("job.json", {.limits = kManifestLimits, .dialect = Dialect::kKubectl});
  return CleanCronJob(parsed.size() == 1 ? parsed.items()[0] : Node(), arena);
}

void CompareCompiled(Candidate& one, const std::string& compiled) {
  Sources sources;
  Arena arena;
  if (const auto path = FindDifference(ReadCompiled(compiled, sources, arena), one.cron_job, arena))
    one.fault = *path + " would differ";
}

class Importer {
 public:
  explicit Importer(Inputs inputs) : inputs_(std::move(inputs)) {}

  absl::StatusOr<Import> Run(std::span<const std::string> paths) && {
    absl::Status status = OpenTree();
    if (status.ok()) status = ReadCronJobs(paths);
    if (!status.ok()) return status;
    if (!result_.readable) return std::move(result_);

    status = CompileCandidates([this](Candidate& one, const std::string& compiled) {
      one.keys =
          WithPatches(one.keys, ReadCompiled(compiled, sources_, arena_), one.cron_job, arena_);
    });
    if (!status.ok()) return status;
    // What the jobs share depends on which they are, so the text that is written is the one proved.
    for (size_t left = 0; left != CountSound();) {
      left = CountSound();
      if (status = CompileCandidates(CompareCompiled); !status.ok()) return status;
    }
    result_.imported = CountSound();
    if (result_.imported > 0) result_.files = Files();
    for (const Candidate& one : candidates_) {
      if (!one.fault.empty()) result_.left_out.push_back(absl::StrCat(one.title, ": ", one.fault));
    }
    return std::move(result_);
  }

 private:
  std::string PathOf(string_view name) const { return JoinPath(NormalPath(inputs_.soa_dir), name); }
  ProjectState Tree() const {
    return ProjectState(inputs_, std::make_shared<DiskWithFiles>(Files()));
  }
  size_t CountSound() const { return std::ranges::count(candidates_, "", &Candidate::fault); }

  absl::Status OpenTree() {
    const std::set<std::string> clusters =
        Tree().FindClusters({}).value_or(std::set<std::string>());
    if (clusters.empty() && inputs_.system_config.empty() &&
        Disk().Kind(PathOf(kSettingsFile)) == FileKind::kMissing) {
      const absl::StatusOr<NewTree> tree = PlanNewTree(Disk(), {});
      if (!tree.ok()) return tree.status();
      for (const auto& [name, text] : tree->files) {
        if (!absl::StrContains(name, '/') && Disk().Kind(PathOf(name)) == FileKind::kMissing)
          new_tree_[PathOf(name)] = text;
      }
    }
    const ProjectState tree = Tree();
    if (tree.inputs().cluster.empty() && clusters.size() > 1) {
      return absl::InvalidArgumentError("the tree has the clusters " +
                                        JoinWords(std::vector(clusters.begin(), clusters.end())) +
                                        "; say which these jobs are for with --cluster");
    }
    file_name_ = tree.inputs().cluster.empty() ? std::string(kSharedTronFile)
                                               : TronFileName(tree.inputs().cluster);
    const ProjectState::Loaded context = tree.LoadNamed();
    if (!context.ok()) return context.status();
    context_ = *context;
    if (context_->system().plain()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "import needs a tree whose system config has `profile: kubernetes`; name an empty "
        "directory with -d");
  }

  absl::Status ReadCronJobs(std::span<const std::string> paths) {
    Findings findings;
    const absl::StatusOr<std::vector<Manifest>> manifests =
        ReadManifests(paths, Disk(), sources_, arena_, findings);
    if (!manifests.ok()) return manifests.status();
    std::set<Subject> wanted = {{}};
    for (const Manifest& manifest : *manifests) {
      if (WorkloadKind(manifest.object) != "CronJob") {
        ++result_.other_kinds[manifest.kind];
        continue;
      }
      if (!manifest.valid) wanted.insert(manifest.subject);
      AddCandidate(manifest);
    }
    findings.RemoveIf([&](const Finding& one) { return !wanted.contains(one.subject); });
    result_.diagnostics = context_->Diagnose(findings, {.output = true}).diagnostics;
    result_.readable = std::ranges::none_of(result_.diagnostics, [](const Diagnostic& one) {
      return one.severity == Severity::kError && one.subjects.empty();
    });
    if (result_.readable && candidates_.empty())
      return absl::NotFoundError("the input holds no CronJob");
    return absl::OkStatus();
  }

  void AddCandidate(const Manifest& manifest) {
    const Node cron_job = CleanCronJob(manifest.object, arena_);
    const std::string service(cron_job["metadata"]["namespace"].UnlessEmpty().Or("default").text());
    Candidate one{absl::StrCat(service, "/", manifest.name), service, JobNameOf(manifest.name),
                  cron_job, KeysOfCronJob(cron_job, arena_)};
    if (!manifest.valid) {
      one.fault = "the API server would refuse it";
    } else if (!titles_.insert(one.title).second) {
      one.fault = "the input has it twice, and the first is taken";
    }
    // Either file would be laid over the other.
    for (const std::string& name : {file_name_, std::string(kSharedTronFile)}) {
      const std::string path = PathOf(JoinPath(service, name));
      if (one.fault.empty() && Disk().Kind(path) != FileKind::kMissing)
        one.fault = path + " is already there";
    }
    candidates_.push_back(std::move(one));
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::vector<Entry>> services;
    for (const Candidate& one : candidates_) {
      if (one.fault.empty()) services[one.service].push_back({one.job, one.keys});
    }
    std::map<std::string, std::string> files = new_tree_;
    for (const auto& [service, jobs] : services)
      files[PathOf(JoinPath(service, file_name_))] = TronFileText(jobs);
    return files;
  }

  // The whole tree, because a job that it has already may have the same name.
  absl::Status CompileCandidates(absl::FunctionRef<void(Candidate&, const std::string&)> use) {
    if (CountSound() == 0) return absl::OkStatus();
    // A CronJob that fits no node is imported as it is, and `validate` says so.
    const absl::StatusOr<std::vector<Result>> results =
        Compile(Tree(),
                {.target = "cronjob",
                 .format = Format::kJson,
                 .keep_going = true,
                 .warn = {"unschedulable", "image-missing", "image-platform", "missing-reference"}},
                Clusters::kOne);
    if (!results.ok()) return results.status();
    std::map<string_view, const Document*> documents;
    for (const Document& document : results->front().documents)
      documents[document.subject] = &document;
    for (Candidate& one : candidates_) {
      if (!one.fault.empty()) continue;
      const auto found = documents.find(absl::StrCat(one.service, ".", one.job));
      if (found == documents.end()) {
        one.fault = WhyRefused({one.service, one.job}, results->front());
      } else {
        use(one, found->second->text);
      }
    }
    return absl::OkStatus();
  }

  static std::string WhyRefused(const Subject& job, const Result& result) {
    const auto is_related = [&](const Subject& other) {
      return job.Contains(other) || other.Contains(job);
    };
    for (const Diagnostic& one : result.diagnostics) {
      if (one.severity == Severity::kError &&
          (one.subjects.empty() || std::ranges::any_of(one.subjects, is_related)))
        return absl::StrCat(one.message, " [", one.rule, "]");
    }
    return "it has a warning, and the tree's settings are strict";
  }

  const Inputs inputs_;
  Sources sources_;
  Arena arena_;
  std::shared_ptr<const ClusterContext> context_;
  std::string file_name_;
  std::map<std::string, std::string> new_tree_;
  std::vector<Candidate> candidates_;
  std::set<std::string> titles_;
  Import result_;
};

}  // namespace

absl::StatusOr<Import> ImportCronJobs(const Inputs& inputs, std::span<const std::string> paths) {
  return Importer(inputs).Run(paths);
}

}  // namespace tronc
