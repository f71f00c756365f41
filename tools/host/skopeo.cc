#include "tools/host/skopeo.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "schema/base/text.h"
#include "schema/io/json_reader.h"
#include "tools/host/process.h"

namespace tronc {
namespace {

string_view RepositoryOf(string_view reference) {
  reference = reference.substr(0, reference.find('@'));
  return reference.substr(0, reference.find(':', reference.rfind('/') + 1));
}

// skopeo refuses a tag beside a digest. A container runtime ignores it.
std::string WithoutIdleTag(const std::string& reference) {
  const size_t at = reference.find('@');
  if (at == std::string::npos) return reference;
  return absl::StrCat(RepositoryOf(reference), reference.substr(at));
}

// Its last line reads: time="..." level=fatal msg="..."
std::string LastComplaint(string_view errors) {
  constexpr string_view kMessage = " msg=\"";
  errors = absl::StripAsciiWhitespace(errors);
  errors.remove_prefix(errors.rfind('\n') + 1);
  if (const size_t start = errors.find(kMessage); start != string_view::npos)
    errors = absl::StripSuffix(errors.substr(start + kMessage.size()), "\"");
  if (errors.empty()) return "skopeo failed, and did not say why";
  return absl::StrReplaceAll(errors, {{"\\\"", "\""}, {"\\n", " "}, {"\\\\", "\\"}});
}

// Only its words tell why skopeo failed. The registry's follow "reading manifest TAG in NAME: ",
// and those of any mirrors come earlier.
absl::Status SkopeoFailure(string_view errors) {
  const std::string complaint = LastComplaint(errors);
  string_view reason = complaint;
  if (const size_t end = reason.find("\": ");
      absl::StartsWith(reason, "Error parsing image name") && end != string_view::npos) {
    reason.remove_prefix(end + 3);
  }
  if (const size_t end = reason.find(": ", reason.rfind("reading manifest "));
      end != string_view::npos) {
    reason.remove_prefix(end + 2);
    // Harbor and Red Hat's registry have no code for it.
    const bool in_prose = absl::StartsWith(reason, "unknown: ") &&
                          absl::EndsWith(absl::AsciiStrToLower(reason), "not found");
    if (in_prose || absl::StartsWith(reason, "manifest unknown") ||
        absl::StartsWith(reason, "name unknown")) {
      return absl::NotFoundError(reason);
    }
  }
  for (const string_view words :
       {"unauthorized", "authentication required", "denied", "invalid username/password"}) {
    if (absl::StrContains(reason, words)) return absl::UnauthenticatedError(reason);
  }
  return absl::UnknownError(reason);
}

// Build tools put provenance and bills of materials in the index, beside the images.
bool IsAttestation(const Node& entry) {
  return entry["annotations"]["vnd.docker.reference.type"].text() == "attestation-manifest" ||
         entry["platform"]["architecture"].text() == "unknown" ||
         (entry["artifactType"].has_value() && !entry["platform"].has_value());
}

class ImageInspector {
 public:
  explicit ImageInspector(absl::Duration limit) : limit_(limit), deadline_(absl::Now() + limit) {}

  absl::StatusOr<ImageFacts> Inspect(const std::string& reference) && {
    const absl::StatusOr<Node> manifest = Ask("--raw", reference);
    if (absl::IsNotFound(manifest.status())) return ImageFacts{.missing = true};
    if (!manifest.ok()) return manifest.status();
    if (absl::Status status = AddManifest(reference, *manifest); !status.ok()) return status;
    return ImageFacts{.platforms = {platforms_.begin(), platforms_.end()}};
  }

 private:
  absl::StatusOr<Node> Ask(const std::string& flag, const std::string& reference) {
    absl::StatusOr<ProcessResult> result =
        RunProcess({.program = "skopeo", .arguments = {"inspect", flag, "docker://" + reference}},
                   deadline_ - absl::Now());
    if (absl::IsDeadlineExceeded(result.status()))
      return absl::DeadlineExceededError("no answer within " + absl::FormatDuration(limit_));
    if (!result.ok()) return result.status();
    if (!result->succeeded) return SkopeoFailure(result->errors);
    Findings faults;
    const Node answer =
        ReadJson(sources_.Add("skopeo", std::move(result->output)), {}, arena_, faults);
    if (!answer.is_map()) return absl::UnknownError("skopeo's answer is not a JSON object");
    return answer;
  }

  // Takes an index entry's `platform` or an image's config, which have these keys in common.
  absl::Status AddPlatform(const Node& holder) {
    const string_view variant = holder["variant"].text();
    std::string platform = absl::StrCat(holder["os"].text(), "/", holder["architecture"].text(),
                                        variant.empty() ? "" : "/", variant);
    if (!IsImagePlatform(platform)) return absl::UnknownError("it does not name its platform");
    platforms_.insert(std::move(platform));
    return absl::OkStatus();
  }

  absl::Status AddManifest(const std::string& reference, const Node& manifest) {
    if (!manifest["manifests"].is_list()) {
      const absl::StatusOr<Node> config = Ask("--config", reference);
      return config.ok() ? AddPlatform(*config) : config.status();
    }
    for (const Node& entry : manifest["manifests"].items()) {
      if (IsAttestation(entry)) continue;
      absl::Status status = entry["platform"].has_value() ? AddPlatform(entry["platform"])
                                                          : AddUnlabelled(reference, entry);
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  // An index need not say what an entry is for. The deadline bounds how deep this goes.
  absl::Status AddUnlabelled(const std::string& index, const Node& entry) {
    const std::string reference = absl::StrCat(RepositoryOf(index), "@", entry["digest"].text());
    const absl::StatusOr<Node> manifest = Ask("--raw", reference);
    return manifest.ok() ? AddManifest(reference, *manifest) : manifest.status();
  }

  absl::Duration limit_;
  absl::Time deadline_;
  Sources sources_;
  Arena arena_;
  std::set<std::string> platforms_;
};

}  // namespace

absl::StatusOr<ImageFacts> InspectImage(const std::string& reference, absl::Duration limit) {
  // A program's argument would end at a NUL, and so name another image.
  if (Printable(reference) != reference) return absl::UnknownError("it is not an image's name");
  return ImageInspector(limit).Inspect(WithoutIdleTag(reference));
}

}  // namespace tronc
