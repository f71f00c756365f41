// The public interface, in which a failure is a string.
#include "compiler/driver/compile.h"
#include "compiler/driver/validate.h"
#include "compiler/report/baseline.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

Result OrFailure(absl::StatusOr<Result> result) {
  if (!result.ok()) return {.failure = std::string(result.status().message())};
  return *std::move(result);
}

}  // namespace

Project Project::Load(Inputs inputs) {
  Project project;
  project.project_ = std::make_shared<const ProjectState>(std::move(inputs));
  // Read now what can be. The project keeps a failure for each later call.
  if (!project.project_->needs_cluster()) project.project_->LoadNamed().IgnoreError();
  return project;
}

Result Project::Compile(const CompileOptions& options) const {
  absl::StatusOr<std::vector<Result>> results = tronc::Compile(*project_, options, Clusters::kOne);
  return results.ok() ? std::move(results->front()) : OrFailure(results.status());
}

Result Project::Validate(const ValidateOptions& options) const {
  return OrFailure(tronc::Validate(*project_, options));
}

std::string MakeBaseline(const std::vector<Diagnostic>& diagnostics) {
  return Baseline::Of(diagnostics).ToJson();
}

const char* Version() { return TRONC_VERSION; }

}  // namespace tronc
