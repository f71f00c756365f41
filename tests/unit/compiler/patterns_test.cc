// An editor runs a Pattern's regex and tronc its predicate, so the two must accept the same texts.
// Only a predicate knows the greatest number, and the greatest length of a name with dots.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/str_cat.h"
#include "compiler/kube/manifest_shapes.h"
#include "compiler/soa/config.h"
#include "compiler/soa/master_shape.h"
#include "schema/kube/names.h"
#include "system_config/system_config.h"

namespace tronc {
namespace {

using Regexes = std::map<const Pattern*, RE2>;

void AddRegex(const Pattern* pattern, Regexes& regexes) {
  // A pattern that is in no published schema has no regex.
  if (pattern != nullptr && !pattern->regex.empty()) {
    regexes.try_emplace(pattern, std::string(pattern->regex));
  }
}

void AddRegexesOf(const Shape& shape, Regexes& regexes) {
  AddRegex(shape.pattern, regexes);
  AddRegex(shape.keys, regexes);
  if (shape.item) AddRegexesOf(*shape.item, regexes);
  if (shape.value) AddRegexesOf(*shape.value, regexes);
  for (const Shape& position : shape.positions) AddRegexesOf(position, regexes);
  for (const Field& field : shape.fields) AddRegexesOf(field.shape, regexes);
}

Regexes EveryRegex() {
  Regexes regexes;
  for (const Shape& shape :
       {OfferedJobShape(kKubernetesProfile), JobTable().shape(), ActionTable().shape(),
        MasterShape(), SystemConfigShape(), ManifestShape("CronJob")}) {
    AddRegexesOf(shape, regexes);
  }
  for (const Pattern* name :
       {&kDnsLabel, &kDnsSubdomain, &kLabelKey, &kLabelValue, &kAnnotationKey}) {
    AddRegex(name, regexes);
  }
  return regexes;
}

// Random text matches nothing, so the search starts from text that matches something.
std::vector<std::string> PatternExamples() {
  return {"",
          "a",
          "a.b",
          "a-b.c/D_e",
          "0400",
          "10m",
          "2 days",
          "0.5Gi",
          "a.io:50/b/c:1",
          "a@sha256:" + std::string(64, '0'),
          "1e3",
          "v1.35",
          "arn:aws:iam::123456789012:role/r",
          std::string(62, 'a')};
}

// Every text that one inserted, replaced or removed character makes of an ASCII text.
std::vector<std::string> OneEditFrom(const std::string& text, bool ascii_only) {
  std::vector<std::string> pieces = {""};
  for (const char c : string_view("aeisZE018-_./:+=@ \t\n")) pieces.emplace_back(1, c);
  if (!ascii_only) pieces.emplace_back("é");
  std::vector<std::string> edited;
  for (size_t at = 0; at <= text.size(); ++at) {
    for (const std::string& piece : pieces) {
      edited.push_back(std::string(text).insert(at, piece));
      edited.push_back(std::string(text).replace(at, 1, piece));
    }
  }
  return edited;
}

std::string FirstDisagreement(const Pattern& pattern, const RE2& regex, const std::string& near) {
  for (const std::string& text : OneEditFrom(near, /*ascii_only=*/false)) {
    if (RE2::PartialMatch(text, regex) != pattern.matches(text)) {
      return absl::StrCat("'", text, "' and ", pattern.regex);
    }
  }
  return "";
}

TEST(Patterns, EachHasAnExampleAndAgreesNearIt) {
  const Regexes regexes = EveryRegex();
  EXPECT_GE(regexes.size(), 15);
  for (const auto& [pattern, regex] : regexes) {
    EXPECT_TRUE(regex.ok()) << pattern->regex;
    EXPECT_TRUE(std::ranges::any_of(PatternExamples(), pattern->matches)) << pattern->regex;
    for (const std::string& text : PatternExamples()) {
      EXPECT_EQ(FirstDisagreement(*pattern, regex, text), "");
    }
  }
}

TEST(Patterns, RegexAgreesWithPredicate) {
  const Regexes regexes = EveryRegex();
  EXPECT_TRUE(rc::check([&] {
    const auto& [pattern, regex] = *std::next(
        regexes.begin(), *rc::gen::resize(100, rc::gen::inRange<int>(0, std::ssize(regexes))));
    std::vector<std::string> examples = PatternExamples();
    std::erase_if(examples, std::not_fn(pattern->matches));
    std::string text = *rc::gen::elementOf(examples);
    for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) {
      text = *rc::gen::elementOf(OneEditFrom(text, /*ascii_only=*/true));
    }
    RC_ASSERT(FirstDisagreement(*pattern, regex, text) == "");
  }));
}

}  // namespace
}  // namespace tronc
