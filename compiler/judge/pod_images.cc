#include "compiler/judge/pod_images.h"

#include <algorithm>

#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

bool IsBuiltFor(const ImageFacts& facts, const Fit& fit, string_view architecture) {
  if (fit.operating_systems.empty()) return facts.RunsOn("linux", architecture);
  return std::ranges::any_of(fit.operating_systems,
                             [&](string_view os) { return facts.RunsOn(os, architecture); });
}

void CheckImagePlatform(const PodImage& image, const ImageFacts& facts, const Fit& fit,
                        string_view others, Findings& findings) {
  const std::vector<std::string> lacking = LackingArchitectures(facts, fit);
  if (MayMeetOtherArchitecture(facts, fit))
    findings.Skip(Rule::kImagePlatform, "the architecture of some nodes is not known");
  if (lacking.empty()) return;

  const bool certain =
      lacking.size() == ReachableArchitectures(fit).size() && !fit.any_architecture;
  const std::string whose =
      image.container.empty()
          ? absl::StrCat(others.empty() ? "its" : "their", " image ", image.reference.text())
          : absl::StrCat("the image ", image.reference.text(), " of its container ",
                         Quote(image.container));
  Finding& finding =
      findings
          .Report(Rule::kImagePlatform, image.reference.origin(),
                  others.empty() ? "" : absl::StrCat("has ", others, " that "),
                  certain ? "can land only on " : "may land on ", JoinWords(lacking),
                  " nodes, but ", whose, " is built ",
                  facts.platforms.empty() ? "for no platform"
                                          : "only for " + JoinWords(facts.platforms))
          .AboutSubject()
          .Help("build the image for ", JoinWords(lacking), " too, or ",
                certain ? "run it on nodes that it is built for"
                        : absl::StrCat("keep it off those nodes by selecting ", kArchLabel));
  finding.unproven = !certain;
}

void SkipImageRules(string_view why, Findings& findings) {
  findings.Skip(Rule::kImagePlatform, why);
  findings.Skip(Rule::kImageMissing, why);
}

}  // namespace

std::vector<PodImage> ImagesOfPod(const Node& pod) {
  std::vector<PodImage> images;
  for (const string_view list : {"containers", "initContainers"}) {
    for (const Node& container : pod["spec"][list].items()) {
      const bool pulled = container["imagePullPolicy"].text() != "Never";
      images.push_back({pulled && container["image"].is_string() ? container["image"] : Node(),
                        container["name"].text()});
    }
  }
  if (images.size() == 1) images.front().container = "";
  return images;
}

bool AreKnown(std::span<const PodImage> images, const ImageCatalog& catalog) {
  return std::ranges::all_of(images, [&](const PodImage& image) {
    return !image.reference.empty() && catalog.Find(image.reference.text()) != nullptr;
  });
}

std::set<std::string> ReachableArchitectures(const Fit& fit) {
  std::set<std::string> reachable = fit.architectures;
  reachable.insert(fit.allowed_architectures.begin(), fit.allowed_architectures.end());
  return reachable;
}

std::vector<std::string> LackingArchitectures(const ImageFacts& facts, const Fit& fit) {
  std::vector<std::string> lacking;
  for (const string_view architecture : ReachableArchitectures(fit)) {
    if (!IsBuiltFor(facts, fit, architecture)) lacking.emplace_back(architecture);
  }
  return lacking;
}

bool MayMeetOtherArchitecture(const ImageFacts& facts, const Fit& fit) {
  return fit.any_architecture &&
         !(IsBuiltFor(facts, fit, "amd64") && IsBuiltFor(facts, fit, "arm64"));
}

void CheckPodImages(std::span<const PodImage> images, const Fit* fit, const ImageCatalog& catalog,
                    Findings& findings, string_view others) {
  if (!catalog.given) return;
  for (const PodImage& image : images) {
    const ImageFacts* facts = catalog.Find(image.reference.text());
    if (image.reference.empty()) {
      SkipImageRules("a container has no image to pull", findings);
    } else if (facts == nullptr) {
      SkipImageRules("not in the images file", findings);
    } else if (facts->missing) {
      findings
          .Report(Rule::kImageMissing, image.reference.origin(), "needs the image ",
                  image.reference.text(), ", which is not in its registry")
          .AboutSubject()
          .Help("correct the name, or push the image and run `tronc images` again");
    } else if (fit == nullptr) {
      findings.Skip(Rule::kImagePlatform, "a setting that it needs has a fault");
    } else if (fit->verdict != Verdict::kImpossible) {
      CheckImagePlatform(image, *facts, *fit, others, findings);
    }
  }
}

}  // namespace tronc
