#include <atomic>

#include "absl/strings/ascii.h"
#include "compiler/audit/tree_images.h"
#include "schema/base/parallel.h"
#include "schema/base/text.h"
#include "schema/io/limits.h"
#include "tools/cli/common_flags.h"
#include "tools/host/skopeo.h"
#include "tools/render/diagnostics.h"

namespace tronc {
namespace {

// The time goes in waiting, so the number of cores is no guide.
constexpr int kImagesAtOnce = 8;

struct ImagesFlags {
  CommonFlags common;
  std::vector<std::string> manifests;
  int timeout_seconds = 60;
};

using ImageAnswers = std::map<std::string, absl::StatusOr<ImageFacts>>;

// The shell empties the file that this command is to fill, and the one in `.tronc.ini` has to be
// written a first time.
bool HasNoImagesYet(const FileSystem& disk, const std::string& path, bool from_settings) {
  const absl::StatusOr<SharedText> text = disk.ReadStream(path, kConfigLimits);
  if (!text.ok()) return from_settings && absl::IsNotFound(text.status());
  return absl::StripAsciiWhitespace(**text).empty();
}

ImageAnswers AskRegistries(const std::set<std::string>& references, int threads,
                           absl::Duration limit) {
  ImageAnswers answers;
  std::vector<ImageAnswers::iterator> slots;
  slots.reserve(references.size());
  for (const std::string& reference : references)
    slots.push_back(answers.try_emplace(reference).first);
  const auto progress = MakeProgress("images");
  std::atomic<size_t> done = 0;
  ParallelFor(slots.size(), threads > 0 ? threads : kImagesAtOnce, [&](size_t index) {
    slots[index]->second = InspectImage(slots[index]->first, limit);
    if (progress) progress(++done, slots.size());
  });
  return answers;
}

string_view RemedyForImage(const absl::Status& status) {
  if (absl::IsUnauthenticated(status)) return "; check the name, or log in with `skopeo login`";
  if (absl::IsDeadlineExceeded(status)) return "; try again, or raise --timeout";
  return "";
}

Exit PrintImages(TreeImages images, const ImageAnswers& answers) {
  size_t left_out = 0;
  const auto leave_out = [&](string_view reference, string_view why, string_view remedy) {
    Trouble(absl::StrCat("left out ", reference, ": ", why, remedy));
    ++left_out;
  };
  ImageCatalog& catalog = images.kept;
  for (const auto& [reference, facts] : answers) {
    if (facts.ok()) {
      catalog.entries.emplace(reference, *facts);
    } else {
      leave_out(reference, facts.status().message(), RemedyForImage(facts.status()));
    }
  }
  for (const std::string& reference : images.without_registry) {
    leave_out(reference, "no docker_registry is set",
              "; set it in the system config or in service.yaml");
  }
  if (const std::set<std::string>& actions = images.imageless_actions; !actions.empty()) {
    PrintNote(absl::StrCat(JoinWords({actions.begin(), actions.end()}, "and", 3),
                           actions.size() == 1 ? " has" : " have", " no image to ask about"));
  }
  Print(catalog.ToJson());
  return left_out > 0 ? Exit::kTrouble : ExitFor(images.faults.empty());
}

Exit RunImages(const ImagesFlags& flags) {
  if (flags.timeout_seconds < 1) return Trouble("--timeout must be 1 or more");
  const auto disk = MakeDiskWithReplay();
  ProjectState project(flags.common.Resolve(), disk);
  if (const std::string& path = project.inputs().images;
      !path.empty() && HasNoImagesYet(*disk, path, flags.common.given.images.empty())) {
    project.UseImages("");
  }
  const Selection& selection = flags.common.selection;
  if (!flags.manifests.empty() && !(selection.selectors.empty() && selection.services.empty()))
    return Trouble("--manifest takes the place of the tree's jobs; drop the selectors");
  absl::StatusOr<TreeImages> images = flags.manifests.empty()
                                          ? ListImages(project, selection)
                                          : ListImagesOfManifests(project, flags.manifests);
  if (!images.ok()) return Trouble(images.status());
  PrintAside(images->faults);
  const ImageAnswers answers =
      AskRegistries(images->to_ask, project.inputs().threads, absl::Seconds(flags.timeout_seconds));
  for (const auto& [reference, facts] : answers) {
    if (!absl::IsUnavailable(facts.status())) continue;
    return Trouble(absl::StrCat(facts.status().message(),
                                "; install it, with `apt install skopeo`, `dnf install skopeo` or "
                                "`brew install skopeo`"));
  }
  return PrintImages(*std::move(images), answers);
}

}  // namespace

Command ImagesCommand() {
  const auto flags = std::make_shared<ImagesFlags>();
  std::vector<Flag> common = flags->common.TreeFlags();
  for (Flag& flag : common) {
    if (flag.names == "--images")
      flag.help = "An earlier result; its pinned images are not asked about again";
    if (flag.names == "-j,--jobs") flag.help = "Images to ask about at once (default: 8)";
  }
  const std::vector<Flag> own = {
      {"--manifest", &flags->manifests, "FILE",
       "Ask about the images of these workloads instead; - is standard input"},
      {"--timeout", &flags->timeout_seconds, "SECONDS",
       "How long to wait for each image (default: 60)"}};
  return {.name = "images",
          .summary = "Ask the registries which platforms each image is built for",
          .example = "tronc images > images.json\ntronc validate --images images.json",
          .flags = common + own,
          .run = [flags] { return RunImages(*flags); }};
}

}  // namespace tronc
