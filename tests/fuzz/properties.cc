#include "tests/fuzz/properties.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/targets/target.h"
#include "tests/unit/documents.h"

namespace tronc {
namespace {

using Faults = std::set<std::string>;

// One for each subject, and without the message, which counts the subjects.
Faults FaultsOf(const Result& result, string_view but_for_rule = "") {
  Faults faults;
  for (const Diagnostic& one : result.diagnostics) {
    if (one.rule == but_for_rule) continue;
    const std::string fault =
        absl::StrCat(one.severity == Severity::kError ? "error[" : "warning[", one.rule, "] at ",
                     one.location.file, ":", one.location.line, ":", one.location.column);
    faults.insert(fault);
    for (const Subject& subject : one.subjects)
      faults.insert(absl::StrCat(fault, " of ", subject.Id()));
  }
  return faults;
}

std::string FirstMissing(const Faults& expected, const Faults& actual) {
  const auto missing =
      std::ranges::find_if(expected, [&](const std::string& one) { return !actual.contains(one); });
  return missing == expected.end() ? "" : *missing;
}

Inputs WithFile(Inputs tree, const std::string& path, const std::optional<std::string>& text) {
  if (!tree.files) return tree;
  tree.files->erase(path);
  if (text) tree.files->emplace(path, *text);
  return tree;
}

std::string TextOf(const Inputs& tree, const std::string& path) {
  return tree.files && tree.files->contains(path) ? tree.files->at(path) : "";
}

Inputs WithRuleOff(const Inputs& tree, const Diagnostic& fault) {
  const std::string path = tree.soa_dir + "/.tronc.ini";
  const std::string text = TextOf(tree, path);
  if (absl::StrContains(text, fault.rule)) return tree;
  const char* section = absl::StrContains(text, "[rules]") ? "\n" : "\n[rules]\n";
  return WithFile(tree, path, absl::StrCat(text, section, fault.rule, " = off\n"));
}

// The tree as it is, if a comment on the fault's line would change what the file means.
Inputs WithComment(const Inputs& tree, const Diagnostic& fault) {
  const Location& place = fault.location;
  const std::string text = TextOf(tree, place.file);
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  const auto index = static_cast<size_t>(place.line - 1);
  if (!place.file.ends_with(".yaml") || index >= lines.size() ||
      absl::StrContains(lines[index], '#'))
    return tree;
  absl::StrAppend(&lines[index], " # tronc: ignore[", fault.rule, "]");
  const std::string commented = absl::StrJoin(lines, "\n");
  Documents docs;
  const Node meaning = docs.Yaml(text);
  if (!meaning.is_map() || docs.Yaml(commented) != meaning) return tree;
  return WithFile(tree, place.file, commented);
}

std::string FindLost(const std::string& rule, const Result& before, const Inputs& after) {
  const std::string lost =
      FirstMissing(FaultsOf(before, rule), FaultsOf(Project::Load(after).Validate()));
  return lost.empty() ? "" : absl::StrCat("suppressing ", rule, " hides ", lost);
}

}  // namespace

std::string FindFaultHiddenBy(const std::string& rule, const Inputs& tree, const Inputs& faulty) {
  return FindLost(rule, Project::Load(tree).Validate(), faulty);
}

std::string FindHiddenFault(const Inputs& tree) {
  const Result before = Project::Load(tree).Validate();
  std::set<std::string> tried;
  for (const Diagnostic& fault : before.diagnostics) {
    if (!tried.insert(fault.rule).second) continue;
    for (const Inputs& quieter : {WithRuleOff(tree, fault), WithComment(tree, fault)}) {
      std::string lost = FindLost(fault.rule, before, quieter);
      if (!lost.empty()) return lost;
    }
  }
  return "";
}

std::string FindLateRefusal(const Inputs& tree) {
  const Project project = Project::Load(tree);
  for (const Target* target : AllTargets()) {
    const std::string name(target->name);
    // Compiled first, and in spite of faults, so that a fuzzer reaches the writers too.
    CompileOptions options{
        .target = name,
        .run_time = std::chrono::sys_days(std::chrono::March / 8 / 2026) + std::chrono::hours(9),
        .run_suffix = "abc123",
        .keep_going = true};
    if (target->one_run) options.variables = {{"last_success", "2026-03-07T09:00:00Z"}};
    const Result compiled = project.Compile(options);
    const bool has_images =
        std::ranges::count(compiled.diagnostics, "no-image", &Diagnostic::rule) == 0;
    if (compiled.passed || !has_images || !project.Validate({.target = name}).passed) continue;
    return absl::StrCat("validate --emit ", name, " passes, and compile says: ", compiled.failure,
                        absl::StrJoin(FaultsOf(compiled), ", "));
  }
  return "";
}

std::string FindMissedFault(const Inputs& tree, const std::string& path,
                            const std::optional<std::string>& text) {
  const Project changed = Project::Load(WithFile(tree, path, text));
  Faults known = FaultsOf(Project::Load(tree).Validate());
  known.merge(FaultsOf(changed.Validate({.selection = {.files = {path}}})));
  const std::string missed = FirstMissing(FaultsOf(changed.Validate()), known);
  return missed.empty() ? "" : absl::StrCat("validating ", path, " misses ", missed);
}

std::string FindStaleAnswer(const Inputs& tree) {
  const auto ask = [](const Project& project, const std::string& target) {
    const Result result = target.empty() ? project.Validate()
                                         : project.Compile({.target = target,
                                                            .run_time = std::chrono::sys_seconds(),
                                                            .run_suffix = "abc123",
                                                            .keep_going = true});
    std::string text = result.failure;
    for (const Document& document : result.documents) text += document.text;
    for (const Diagnostic& one : result.diagnostics)
      absl::StrAppend(&text, one.fingerprint, one.message, absl::StrJoin(one.help, ""));
    return text;
  };
  const Project project = Project::Load(tree);
  for (const char* target : {"", "pod", "argo", "tronfig", "pod", ""}) {
    if (ask(project, target) != ask(Project::Load(tree), target))
      return absl::StrCat("a used project differs from a fresh one, for the target \"", target,
                          "\"");
  }
  return "";
}

}  // namespace tronc
