#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/report/report.h"
#include "compiler/report/suppressions.h"
#include "compiler/workspace/settings.h"
#include "schema/base/finding.h"

namespace tronc {

// What a command asks of its findings.
struct TriagePolicy {
  Stages stages;            // Those whose rules the command wants to hear of.
  bool policy = false;      // What only `validate` minds counts.
  bool output = false;      // What would make the output wrong is an error, whatever the user says.
  bool for_tron = false;    // Tron launches the pods.
  bool own_output = false;  // It is not meant to equal PaaSTA's and Tron's. See Finding::Loses.
  bool pending_warns = false;  // That a pod fits no node is the answer, and no failure.
  bool strict = false;
  bool show_secrets = false;
  std::vector<Rule> warn;  // Warnings in this run, whatever the settings say.
};

// Turns findings into diagnostics: decides how much each matters to this command, applies the
// user's severities and comments, and tells a fault that many subjects share once.
class Triage {
 public:
  Triage(const Settings& settings, std::string tree, TriagePolicy policy)
      : settings_(settings), tree_(std::move(tree)), policy_(std::move(policy)) {}

  // The findings must outlive this.
  void Add(const Findings& findings);
  void AddUnusedSuppressions(std::span<const SourceFile* const> files);
  // Whether it would have reported any breach of the rule in the findings added so far.
  bool Checked(Rule rule) const;

  // Sorted by place.
  Report Finish(int threads) &&;

 private:
  struct Group {
    const Finding* finding;
    Severity severity;
    std::vector<const Subject*> subjects;
    bool one_repair = true;  // A slip in a template may need another in each of its users.
  };
  using Key = std::tuple<string_view, uint32_t, Rule, string_view>;

  bool Counts(Rule rule) const;
  std::optional<Severity> ChosenSeverity(const Finding& finding) const;
  std::optional<Severity> Judge(const Finding& finding);
  Suppressions& SuppressionsOf(const SourceFile& file);
  bool IsEcho(const Group& group) const;
  std::string PathInTree(Origin origin) const;
  Diagnostic Present(const Group& group) const;

  const Settings& settings_;
  std::string tree_;
  TriagePolicy policy_;
  std::map<Key, Group> groups_;
  std::map<const SourceFile*, Suppressions> suppressions_;
  std::set<std::pair<Rule, string_view>> skipped_;
  Findings about_comments_;
};

// Identifies a fault wherever its line moves to. `message` lacks the subject and the file's path.
std::string Fingerprint(string_view rule, string_view tree_path, string_view message);

}  // namespace tronc
