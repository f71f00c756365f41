#include "tools/host/out_dir.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "compiler/driver/project_state.h"
#include "schema/base/arena.h"
#include "schema/base/hash.h"
#include "schema/io/file_system.h"
#include "schema/io/writer.h"
#include "tools/host/cluster_dirs.h"
#include "tools/host/console.h"
#include "tools/host/directory_lock.h"
#include "tools/host/file_batch.h"
#include "tools/host/json_stamps.h"
#include "tools/host/kustomization.h"
#include "tools/host/ownership.h"

namespace tronc {
namespace {

std::string FileName(const Document& document, Format format) {
  // Names may be as long as a file's, and the ending needs room too.
  constexpr size_t kLongestStem = 240;
  std::string stem = document.name;
  if (!document.kind.empty()) stem = absl::StrCat(absl::AsciiStrToLower(document.kind), "-", stem);
  if (!document.other_namespace.empty()) absl::StrAppend(&stem, "_", document.other_namespace);
  if (stem.size() > kLongestStem) stem = stem.substr(0, kLongestStem - 32) + Md5Hex(stem);
  return stem + (format == Format::kJson ? ".json" : ".yaml");
}

// The other names under which a file holds the same job: as the other kind of schedule, in the
// other format, or both.
std::vector<std::string> TwinNames(string_view name) {
  name.remove_suffix(string_view(".yaml").size());
  std::vector<std::string> stems = {std::string(name)};
  if (absl::ConsumePrefix(&name, "cronjob-")) {
    stems.push_back(absl::StrCat("cronworkflow-", name));
  } else if (absl::ConsumePrefix(&name, "cronworkflow-")) {
    stems.push_back(absl::StrCat("cronjob-", name));
  }
  std::vector<std::string> names;
  for (const std::string& stem : stems) names.insert(names.end(), {stem + ".yaml", stem + ".json"});
  return names;
}

// For a directory that exists and is locked.
class DirectoryWriter {
 public:
  DirectoryWriter(OutDir out, const Result& result, Spool& texts, const CompileOptions& options)
      : out_(std::move(out)),
        result_(result),
        texts_(texts),
        options_(options),
        json_stamps_(out_.path),
        ownership_(result, options.selection, json_stamps_),
        listed_(ReadKustomization(out_.path)) {}

  absl::Status Plan() {
    const absl::Status status = NameDocuments();
    return status.ok() ? SurveyDirectory() : status;
  }

  absl::Status AddFiles(FileBatch& batch) {
    for (const auto& [name, document] : documents_) {
      const Stamp stamp{document->subject, document->service, result_.cluster};
      const std::string text(texts_.TextOf(*document));
      if (!texts_.status().ok()) return texts_.status();
      const std::string stamped = AddStamp(stamp, name, text);
      const bool json = options_.format == Format::kJson;
      if (json) json_stamps_.Set(name, string_view(stamped).substr(0, stamped.find('\n')));
      absl::Status status = batch.Add(PathOf(name), json ? text : stamped);
      if (!status.ok()) return status;
      kept_.insert(name);
    }
    for (const std::string& name : outdated_) json_stamps_.Remove(name);
    absl::Status status;
    if (json_stamps_.changed()) status = batch.Add(PathOf(JsonStamps::kFile), json_stamps_.Text());
    if (!out_.kustomize) return status;
    const std::string path = PathOf(kNameReferences);
    const bool exists = Disk().Kind(path) != FileKind::kMissing;
    // One that has been edited is the user's, and goes on serving.
    if (!exists || ownership_.OwnerOf(path) != Owner::kUser) {
      const std::optional<std::string> text = NameReferencesText(kept_);
      if (text) status.Update(batch.Add(path, *text));
      if (!text && exists) outdated_.emplace_back(kNameReferences);
    }
    status.Update(batch.Add(PathOf(kKustomization), KustomizationText(kept_)));
    return status;
  }

  absl::Status RemoveOutdated() const {
    for (const std::string& name : outdated_) {
      std::error_code error;
      std::filesystem::remove(PathOf(name), error);
      if (error)
        return absl::UnavailableError("cannot remove " + PathOf(name) + ": " + error.message());
      if (!out_.kustomize && listed_.contains(name))
        PrintNote(PathOf(kKustomization) + " is not tronc's, and still lists " + name +
                  ", which is gone");
    }
    for (const std::string& note : notes_) PrintNote(note);
    return absl::OkStatus();
  }

 private:
  using Owner = Ownership::Owner;

  std::string PathOf(string_view name) const { return JoinPath(out_.path, name); }

  absl::Status NameDocuments() {
    for (const Document& document : result_.documents) {
      const auto [first, is_new] =
          documents_.emplace(FileName(document, options_.format), &document);
      if (is_new) continue;
      return absl::FailedPreconditionError(absl::StrCat(first->second->subject, " and ",
                                                        document.subject, " both need the file ",
                                                        PathOf(first->first), "; rename one"));
    }
    return absl::OkStatus();
  }

  absl::Status SurveyDirectory() {
    const absl::StatusOr<std::vector<DirectoryEntry>> entries = Disk().List(out_.path);
    if (!entries.ok()) return entries.status();
    if (absl::Status status = SurveyKustomization(); !status.ok()) return status;
    std::vector<std::string> shared;
    for (const DirectoryEntry& entry : *entries) {
      if (absl::Status status = Survey(entry.name, shared); !status.ok()) return status;
    }
    // What another run wrote may need them.
    if (kept_.empty()) outdated_.insert(outdated_.end(), shared.begin(), shared.end());
    if (!kept_.empty()) kept_.insert(shared.begin(), shared.end());
    return absl::OkStatus();
  }

  // tronc's own is kept up to date even without the flag, or the cluster would miss a job.
  absl::Status SurveyKustomization() {
    const std::string path = PathOf(kKustomization);
    if (Disk().Kind(path) == FileKind::kMissing) return absl::OkStatus();
    if (ownership_.OwnerOf(path) != Owner::kUser) {
      out_.kustomize = out_.kustomize || (options_.runs.empty() && options_.target != "tronfig");
    } else if (out_.kustomize) {
      return absl::FailedPreconditionError(
          "cannot replace " + path +
          ": tronc did not write it, or it has been edited since; move it away");
    }
    return absl::OkStatus();
  }

  absl::Status MayReplace(const std::string& name, Document document) {
    document.text = std::string(texts_.TextOf(document));
    return texts_.status().ok() ? ownership_.MayReplace(PathOf(name), document) : texts_.status();
  }

  // To leave it beside the new file would schedule the job twice.
  absl::Status Supersede(const std::string& name, const Document& document) {
    outdated_.push_back(name);
    if (!document.kind.empty() && !name.starts_with(absl::AsciiStrToLower(document.kind) + "-")) {
      notes_.push_back(absl::StrCat(document.subject, " is now a ", document.kind,
                                    "; unless the cluster is pruned, delete the ",
                                    name.substr(0, name.find('-')), " ", document.name,
                                    " there, or it runs twice"));
    }
    return MayReplace(name, document);
  }

  absl::Status Survey(const std::string& name, std::vector<std::string>& shared) {
    if (FileBatch::IsLeftover(name)) outdated_.push_back(name);
    const bool is_manifest = name.ends_with(".yaml") || name.ends_with(".json");
    if (!is_manifest || name == kKustomization) return absl::OkStatus();
    if (const auto needed = documents_.find(name); needed != documents_.end())
      return MayReplace(name, *needed->second);
    for (const std::string& twin : TwinNames(name)) {
      const auto newer = documents_.find(twin);
      if (newer != documents_.end() && !newer->second->kind.empty())
        return Supersede(name, *newer->second);
    }
    if (!out_.prune && !out_.kustomize && out_.target_is_chosen) return absl::OkStatus();
    return SurveyOther(name, shared);
  }

  // A file that the run writes nothing in place of.
  absl::Status SurveyOther(const std::string& name, std::vector<std::string>& shared) {
    const std::string path = PathOf(name);
    const Owner owner = ownership_.OwnerOf(path);
    // A schedule in JSON need have no stamp.
    const bool is_ours =
        owner != Owner::kUser || (name.starts_with("cron") && name.ends_with(".json"));
    if (is_ours && !out_.target_is_chosen && options_.runs.empty() && !name.starts_with("pod-") &&
        !IsSharedFile(name)) {
      return absl::FailedPreconditionError(
          path +
          " is of another target, and without --emit tronc writes Pods, which run at once; "
          "say which you want with --emit");
    }
    // An edited file stays listed, because the cluster would otherwise lose its job.
    if (owner == Owner::kUser && !listed_.contains(name)) return absl::OkStatus();
    // tronc writes no links.
    if (out_.prune && owner == Owner::kThisRun && FollowLinks(path) == path) {
      (IsSharedFile(name) ? shared : outdated_).push_back(name);
      return absl::OkStatus();
    }
    if (out_.prune && out_.kustomize && owner == Owner::kUser)
      notes_.push_back(path + " has been edited, so it is neither pruned nor taken off the list");
    kept_.insert(name);
    return absl::OkStatus();
  }

  OutDir out_;
  const Result& result_;
  Spool& texts_;
  const CompileOptions& options_;
  JsonStamps json_stamps_;
  const Ownership ownership_;
  const std::set<std::string> listed_;  // By the kustomization.yaml that is there.
  std::vector<std::string> notes_;
  std::map<std::string, const Document*> documents_;  // By file name.
  std::set<std::string> kept_;                        // What the new kustomization.yaml lists.
  std::vector<std::string> outdated_;
};

// An empty result for each cluster that has files in the output, and no longer any in the tree.
std::vector<Result> GoneClusters(const OutDir& out, std::span<const Result> results) {
  std::vector<Result> gone;
  for (const std::string& cluster : FindWrittenClusters(out.path)) {
    if (std::ranges::count(results, cluster, &Result::cluster) > 0) continue;
    // Every run reports the misnamed files, whose jobs only seem to be gone.
    gone.push_back({.diagnostics = results.front().diagnostics,
                    .cluster = cluster,
                    .compute_cluster = cluster});
  }
  return gone;
}

// Writes several directories as one: all are locked and checked before any file changes.
class OutputWriter {
 public:
  OutputWriter(const OutDir& out, Spool& texts, const CompileOptions& options)
      : out_(out), texts_(texts), options_(options) {}

  absl::Status Add(const Result& result) {
    if (out_.path.find(kClusterHole) != std::string::npos && !IsPlainFileName(result.cluster)) {
      return absl::InvalidArgumentError("the cluster " + Quote(result.cluster) +
                                        " cannot stand for {cluster} in --out-dir; rename it");
    }
    OutDir own = out_;
    own.path = FillCluster(out_.path, result.cluster);
    if (absl::Status status = Create(own.path); !status.ok()) return status;
    const auto [first, is_new] = clusters_.emplace(Disk().Identity(own.path), result.cluster);
    if (!is_new) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the clusters ", first->second, " and ", result.cluster,
          " would overwrite each other in ", first->first, "; give each a directory of its own"));
    }
    planned_.emplace_back(std::move(own), &result);
    return absl::OkStatus();
  }

  absl::Status Write() {
    // In the order of their real paths, so that two runs cannot wait for each other.
    std::vector<Descriptor> locks;
    for (const auto& [path, cluster] : clusters_) {
      absl::StatusOr<Descriptor> lock = LockDirectory(FillCluster(out_.path, cluster));
      if (!lock.ok()) return lock.status();
      locks.push_back(*std::move(lock));
    }
    for (const auto& [own, result] : planned_)
      writers_.emplace_back(own, *result, texts_, options_);
    absl::Status status = ForEach([](DirectoryWriter& writer) { return writer.Plan(); });
    if (status.ok()) status = ReplaceFiles();
    if (!status.ok()) return status;
    return ForEach([](DirectoryWriter& writer) { return writer.RemoveOutdated(); });
  }

  // Only those that it made, and that are still empty.
  void RemoveNewDirectories() {
    for (; !created_.empty(); created_.pop_back()) rmdir(created_.back().c_str());
  }

 private:
  absl::Status Create(const std::string& path) {
    std::filesystem::path reached;
    std::error_code error;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      if (!std::filesystem::exists(reached /= part, error)) created_.push_back(reached);
    }
    std::filesystem::create_directories(path, error);
    if (error) return absl::UnavailableError("cannot create " + path + ": " + error.message());
    return absl::OkStatus();
  }

  absl::Status ForEach(absl::FunctionRef<absl::Status(DirectoryWriter&)> step) {
    for (DirectoryWriter& writer : writers_) {
      if (absl::Status status = step(writer); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status ReplaceFiles() {
    FileBatch batch;
    const absl::Status status =
        ForEach([&](DirectoryWriter& writer) { return writer.AddFiles(batch); });
    return status.ok() ? batch.Commit() : status;
  }

  const OutDir& out_;
  Spool& texts_;
  const CompileOptions& options_;
  std::map<std::string, std::string> clusters_;  // By the real path of their directories.
  std::vector<std::pair<OutDir, const Result*>> planned_;
  std::deque<DirectoryWriter> writers_;
  std::vector<std::filesystem::path> created_;
};

}  // namespace

absl::Status WriteOutDir(const OutDir& out, std::span<const Result> results, Spool& texts,
                         const CompileOptions& options) {
  const std::vector<Result> gone =
      out.all_clusters && out.prune ? GoneClusters(out, results) : std::vector<Result>();
  OutputWriter writer(out, texts, options);
  absl::Status status;
  for (const std::span<const Result> some : {results, std::span(gone)}) {
    for (const Result& result : some) {
      if (status.ok()) status = writer.Add(result);
    }
  }
  if (status.ok()) status = writer.Write();
  if (!status.ok()) writer.RemoveNewDirectories();
  return status;
}

}  // namespace tronc
