#include "compiler/fit/reason.h"

#include <array>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

struct Wording {
  string_view words;
  string_view repair;
};

constexpr auto kWordings = std::to_array<Wording>({
#define TRONC_REASON(name, words, repair) {words, repair},
#include "compiler/fit/reasons.def"
#undef TRONC_REASON
});

std::string FillIn(string_view Wording::*column, const Reason& reason, const std::string& what) {
  return absl::Substitute(kWordings[static_cast<size_t>(reason.kind)].*column, reason.source, what,
                          reason.amount, Quote(what));
}

}  // namespace

std::string Describe(const Reason& reason, std::span<const Reason> parts) {
  std::vector<std::string> words;
  for (const Reason& part : parts) words.push_back(Describe(part));
  return FillIn(&Wording::words, reason, parts.empty() ? reason.what : JoinWords(words));
}

std::string DescribeRepair(const Reason& reason, std::span<const Reason> parts) {
  std::vector<std::string> ways;
  for (const Reason& part : parts) ways.push_back(DescribeRepair(part));
  ways.push_back(FillIn(&Wording::repair, reason, reason.what));
  std::erase(ways, "");
  return absl::StrJoin(ways, ", or ");
}

}  // namespace tronc
