#include "compiler/audit/tree_images.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "compiler/checks/checks.h"
#include "compiler/driver/pipeline.h"
#include "compiler/explain/manifests.h"
#include "compiler/judge/pod_images.h"
#include "compiler/kube/image_reference.h"
#include "compiler/kube/workload_rules.h"
#include "compiler/pod/pod.h"

namespace tronc {
namespace {

// By digest, or by a tag with a commit in it. A short commit could be a date or a build number, so
// it counts only in PaaSTA's own form of tag.
bool IsPinnedImage(string_view reference) {
  constexpr size_t kWholeCommit = 40;
  constexpr size_t kShortCommit = 6;
  if (absl::StrContains(reference, '@')) return true;
  const size_t colon = reference.find(':', reference.rfind('/') + 1);
  if (colon == string_view::npos) return false;
  string_view previous;
  for (const string_view part :
       absl::StrSplit(reference.substr(colon + 1), absl::ByAnyChar("-_."))) {
    const size_t least = std::exchange(previous, part) == "paasta" ? kShortCommit : kWholeCommit;
    if (part.size() >= least && std::ranges::all_of(part, absl::ascii_isxdigit)) return true;
  }
  return false;
}

void AddImagesOf(const CompiledAction& action, TreeImages& images) {
  if (!action.pod.has_value()) return;
  const Task& task = action.task;
  for (const JudgedPod& pod : action.pods) {
    for (const PodImage& image : pod.images) {
      if (image.reference.empty()) continue;
      const bool bare = image.reference == task.image && LacksRegistry(task);
      (bare ? images.without_registry : images.to_ask).emplace(image.reference.text());
    }
  }
  if (MainContainer(action.pod)["image"].empty())
    images.imageless_actions.insert(task.action->subject.Id());
}

void Finish(const Report& report, const ImageCatalog& earlier, TreeImages& images) {
  std::ranges::copy_if(report.diagnostics, std::back_inserter(images.faults),
                       [](const Diagnostic& one) { return one.severity == Severity::kError; });
  // What was missing may have been pushed since, however it is pinned.
  for (const auto& [reference, facts] : earlier.entries) {
    if (IsPinnedImage(reference) && !facts.missing) {
      images.kept.entries.emplace(reference, facts);
      images.to_ask.erase(reference);
      images.without_registry.erase(reference);
    } else if (!images.without_registry.contains(reference)) {
      images.to_ask.insert(reference);
    }
  }
}

}  // namespace

absl::StatusOr<TreeImages> ListImages(const ProjectState& project, const Selection& selection) {
  Pipeline pipeline(
      project, {.target = &kPodTarget, .stages = {Stage::kReading, Stage::kInput, Stage::kUnread}});
  if (absl::Status status = pipeline.Select(selection, Clusters::kEvery); !status.ok())
    return status;
  TreeImages images;
  std::mutex mutex;
  pipeline.Run([&](size_t, const Build& build) {
    const std::scoped_lock lock(mutex);
    for (const CompiledJob& job : build.jobs) {
      for (const CompiledAction& action : job.actions) AddImagesOf(action, images);
    }
  });
  const absl::StatusOr<Report> report = pipeline.Finish(/*strict=*/false);
  if (!report.ok()) return report.status();
  // Every cluster has the same file.
  Finish(*report, pipeline.first_cluster().context->images(), images);
  return images;
}

absl::StatusOr<TreeImages> ListImagesOfManifests(const ProjectState& project,
                                                 std::span<const std::string> paths) {
  const ProjectState::Loaded context = project.LoadNamed();
  if (!context.ok()) return context.status();
  Sources sources;
  Arena arena;
  Findings findings;
  const absl::StatusOr<std::vector<Manifest>> manifests =
      ReadManifests(paths, project.files(), sources, arena, findings);
  if (!manifests.ok()) return manifests.status();
  TreeImages images;
  for (const Manifest& manifest : *manifests) {
    for (const PodImage& image : ImagesOfPod(PodTemplateOf(manifest.object))) {
      if (kImageReference.matches(image.reference.text()))
        images.to_ask.emplace(image.reference.text());
    }
  }
  Finish(
      (*context)->Diagnose(findings, {.stages = {Stage::kReading, Stage::kInput, Stage::kUnread}}),
      (*context)->images(), images);
  return images;
}

}  // namespace tronc
