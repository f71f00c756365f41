#include "tools/host/ownership.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "schema/base/rule.h"
#include "schema/io/reader.h"
#include "schema/io/yaml_reader.h"
#include "system_config/profile.h"

namespace tronc {
namespace {

constexpr ReadOptions kOutputReading{.limits = kManifestLimits, .dialect = Dialect::kKubectl};

const Node& FindNested(const Node& value, string_view key) {
  if (const Entry* entry = value.Find(key)) return entry->value;
  for (const Entry& entry : value.entries()) {
    if (const Node& found = FindNested(entry.value, key); !found.absent()) return found;
  }
  for (const Node& item : value.items()) {
    if (const Node& found = FindNested(item, key); !found.absent()) return found;
  }
  return kAbsent;
}

bool IsTronfig(const Node& content) { return content.size() == 1 && content["jobs"].is_map(); }

bool HoldsSameObject(const Node& content, const Document& document) {
  if (document.kind.empty()) return IsTronfig(content);
  const SourceFile text("", document.text);
  Arena arena;
  Findings none;
  const Node object = ReadYaml(text, kOutputReading, arena, none).items().front();
  return content["kind"] == object["kind"] &&
         content["metadata"]["name"] == object["metadata"]["name"] &&
         content["metadata"]["namespace"] == object["metadata"]["namespace"];
}

}  // namespace

// A file of the directory. Most are known by their stamp, so it is parsed only on demand.
class Ownership::File {
 public:
  File(const std::string& path, const JsonStamps& json_stamps)
      : path_(path), text_(Disk().Read(path, kOutputReading.limits.bytes).value_or("")) {
    const std::string name = std::filesystem::path(path).filename().string();
    const std::string kept = json_stamps.Of(name);
    stamp_ = ReadStamp(name, kept + text_);
    never_stamped_ = name.ends_with(".json") && kept.empty();
  }

  // Before 0.3.0 JSON had no stamps, so only what it holds tells whose it is.
  bool never_stamped() const { return never_stamped_; }

  const std::string& text() const { return text_; }
  const std::optional<Stamp>& stamp() const { return stamp_; }

  const Node& content() {
    if (documents_.absent() && !text_.empty())
      documents_ = Reader(Disk(), sources_, arena_, faults_).ReadDocuments(path_, kOutputReading);
    return documents_.size() == 1 ? documents_.items()[0] : kAbsent;
  }

 private:
  const std::string& path_;
  std::string text_;
  std::optional<Stamp> stamp_;
  bool never_stamped_ = false;
  Sources sources_;
  Arena arena_;
  Findings faults_;
  Node documents_;
};

bool IsSharedFile(string_view name) {
  return absl::StartsWith(name, "serviceaccount-") || absl::StartsWith(name, "role-") ||
         absl::StartsWith(name, "rolebinding-") ||
         absl::StartsWith(name, "cronworkflow-tronc-clear-events.");
}

Ownership::Ownership(const Result& result, const Selection& selection,
                     const JsonStamps& json_stamps)
    : result_(result),
      json_stamps_(json_stamps),
      selectors_(ReadSelectors(selection).value_or(std::vector<Selector>())) {
  for (const Document& document : result.documents) {
    if (document.kind == "CronJob" || document.kind == "CronWorkflow")
      scheduled_.insert(document.subject);
  }
  for (const Diagnostic& diagnostic : result.diagnostics) {
    if (diagnostic.rule != Describe(Rule::kMisnamedFile).id) continue;
    for (const Subject& subject : diagnostic.subjects) unread_services_.insert(subject.service);
  }
}

// Where no stamp names the cluster, the pods' label does.
bool Ownership::IsOfThisCluster(File& file) const {
  if (const std::optional<Stamp>& stamp = file.stamp(); stamp && !stamp->cluster.empty())
    return stamp->cluster == Printable(result_.cluster);
  const Node label = FindNested(file.content(), kPaastaProfile.labels.cluster)
                         .Or(FindNested(file.content(), kKubernetesProfile.labels.cluster));
  return label.absent() || label.text() == result_.compute_cluster;
}

bool Ownership::Covers(File& file, const Stamp& stamp) const {
  const FileSelection selection(selectors_, stamp.service, "");
  if (selection.whole()) return true;
  if (stamp.subject == stamp.service) {
    return selection.any() &&
           std::ranges::all_of(file.content()["jobs"].entries(),
                               [&](const Entry& job) { return selection.HasJob(job.key.text()); });
  }
  const auto [job, action] = std::pair<string_view, string_view>(
      absl::StrSplit(absl::StripPrefix(stamp.subject, stamp.service + "."), '.'));
  return selection.HasAction(job, action.empty() ? "*" : action);
}

Ownership::Owner Ownership::OwnerOf(const std::string& path) const {
  File file(path, json_stamps_);
  const std::optional<Stamp>& stamp = file.stamp();
  if (!stamp) return Owner::kUser;
  if (unread_services_.contains(stamp->service)) return Owner::kOtherRun;
  const bool covered = scheduled_.contains(stamp->subject) || Covers(file, *stamp);
  return IsOfThisCluster(file) && covered ? Owner::kThisRun : Owner::kOtherRun;
}

absl::Status Ownership::MayReplace(const std::string& path, const Document& document) const {
  const auto refuse = [&](const auto&... why) {
    return absl::FailedPreconditionError(absl::StrCat("cannot replace ", path, ": ", why...));
  };
  File file(path, json_stamps_);
  if (!file.stamp() && !file.never_stamped())
    return refuse("tronc did not write it, or it has been edited since; move it away");
  if (file.never_stamped() && !HoldsSameObject(file.content(), document))
    return refuse("it holds something other than ", document.subject, "; move it away");

  const bool shared = IsSharedFile(std::filesystem::path(path).filename().string());
  if (!IsOfThisCluster(file) && !(shared && absl::EndsWith(file.text(), document.text)))
    return refuse("it is for another cluster; give each cluster its own --out-dir");

  const Stamp stamp = file.stamp().value_or(Stamp{document.subject, document.service});
  const bool same_object = !document.kind.empty() && stamp.subject == document.subject;
  if (shared || same_object || Covers(file, stamp)) return absl::OkStatus();
  return refuse("it holds jobs that are not selected; select all of ", stamp.subject);
}

}  // namespace tronc
