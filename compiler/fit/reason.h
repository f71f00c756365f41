#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>

namespace tronc {

// Why a pod cannot run somewhere, or may not. It owns its text, and is compared as data.
struct Reason {
  enum class Kind : uint8_t {
#define TRONC_REASON(name, words, repair) name,
#include "compiler/fit/reasons.def"
#undef TRONC_REASON
  };

  Kind kind{};
  std::string source;  // `the pool "gpu"`, `the NodePool "gpu"`.
  std::string what;    // A resource, a label, a claim.
  std::string amount;

  auto operator<=>(const Reason&) const = default;
};

// `parts`, if there are any, are what the reason is about.
std::string Describe(const Reason& reason, std::span<const Reason> parts = {});
std::string DescribeRepair(const Reason& reason, std::span<const Reason> parts = {});

}  // namespace tronc
