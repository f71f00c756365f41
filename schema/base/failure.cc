#include "schema/base/failure.h"

#include <array>

#include "absl/strings/cord.h"

namespace tronc {
namespace {

constexpr absl::string_view kKindPayload = "tronc/failure";

absl::Cord IdOfFailure(Failure kind) {
  constexpr auto kIds = std::to_array<absl::string_view>(
      {"usage", "input", "no-match", "no-run", "limit", "conflict", "output", "internal"});
  return absl::Cord(kIds[static_cast<size_t>(kind)]);
}

}  // namespace

absl::Status As(Failure kind, absl::Status status) {
  status.SetPayload(kKindPayload, IdOfFailure(kind));
  return status;
}

std::string FailureId(const absl::Status& status) {
  const Failure usual = absl::IsInvalidArgument(status) ? Failure::kUsage : Failure::kInput;
  return std::string(status.GetPayload(kKindPayload).value_or(IdOfFailure(usual)));
}

}  // namespace tronc
